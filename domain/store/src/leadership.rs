//! One leader per duty across all workers, through advisory locks.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use sqlx::PgConnection;
use tokio::sync::Mutex;

use crate::{Pool, Result};

/// `None` once it has failed, which has freed all its locks.
type Session = Mutex<Option<PgConnection>>;

/// A process holds all its locks on one connection. Each chain has several duties, and a connection for each would
/// use up what Postgres allows.
pub struct Leaderships {
    pool: Pool,
    session: Mutex<Weak<Session>>,
}

/// Dropping it, or dying, passes the duty on.
pub struct Leadership {
    session: Arc<Session>,
    duty: String,
}

impl Leaderships {
    pub fn new(pool: Pool) -> Self {
        Self { pool, session: Mutex::default() }
    }

    /// Waits until the duty is free. A process asks for each duty in one place only.
    pub async fn acquire(&self, duty: &str) -> Result<Leadership> {
        let session = self.session().await?;
        // Polled: a statement that blocked for days would hold back vacuum.
        while !ask(&session, "select pg_try_advisory_lock(hashtextextended($1, 0))", duty).await? {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        Ok(Leadership { session, duty: duty.to_owned() })
    }

    async fn session(&self) -> Result<Arc<Session>> {
        let mut shared = self.session.lock().await;
        if let Some(session) = shared.upgrade()
            && session.lock().await.is_some()
        {
            return Ok(session);
        }
        let mut connection = self.pool.acquire().await?.detach();
        // A process that freezes loses the connection, and so its duties.
        sqlx::query("set idle_session_timeout = '10s'").execute(&mut connection).await?;
        let session = Arc::new(Mutex::new(Some(connection)));
        *shared = Arc::downgrade(&session);
        Ok(session)
    }
}

impl Leadership {
    /// Fails once the connection, and with it the lock, is gone.
    pub async fn confirm(&self) -> Result<()> {
        ask(&self.session, "select $1::text is not null", &self.duty).await.map(drop)
    }
}

impl Drop for Leadership {
    fn drop(&mut self) {
        let (session, duty) = (self.session.clone(), std::mem::take(&mut self.duty));
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                ask(&session, "select pg_advisory_unlock(hashtextextended($1, 0))", &duty).await
            });
        }
    }
}

async fn ask(session: &Session, question: &'static str, duty: &str) -> Result<bool> {
    let mut session = session.lock().await;
    let connection = session.as_mut().ok_or(sqlx::Error::PoolClosed)?;
    let answer = sqlx::query_scalar(question).bind(duty).fetch_one(connection).await;
    session.take_if(|_| answer.is_err());
    answer
}
