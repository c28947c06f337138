//! Keeps subscribed lists up to date.

use std::time::Duration;

use crate::Worker;

const PAUSE: Duration = Duration::from_secs(5);

pub async fn refresh_forever(worker: &Worker) {
    loop {
        if countersign_capabilities::lists::refresh_one(&worker.services.pool).await != Ok(true) {
            tokio::time::sleep(worker.settings.pause(PAUSE)).await;
        }
    }
}
