//! Bodies that say whose turn it is on their connection: the peer's or the server's.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use axum::body::{Body, Bytes, HttpBody};
use hyper::body::{Frame, SizeHint};
use tokio::time::Instant;

use super::connections::Peer;

pub struct Watched {
    body: Body,
    peer: Arc<Peer>,
    way: Way,
}

enum Way {
    /// All of it is awaited from when its head came, so that a byte now and then buys no time.
    Request {
        head_at: Instant,
    },
    Response,
}

impl Watched {
    pub fn request(body: Body, peer: Arc<Peer>) -> Self {
        Self { body, peer, way: Way::Request { head_at: Instant::now() } }
    }

    pub fn response(body: Body, peer: Arc<Peer>) -> Self {
        Self { body, peer, way: Way::Response }
    }
}

impl HttpBody for Watched {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let polled = Pin::new(&mut self.body).poll_frame(context);
        match (&self.way, polled.is_ready()) {
            (Way::Request { head_at }, false) => self.peer.await_from(*head_at),
            // The next part is asked for only once the peer has read enough of this one.
            (Way::Response, true) => self.peer.await_from(Instant::now()),
            (Way::Request { .. }, true) | (Way::Response, false) => self.peer.stop_awaiting(),
        }
        polled
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        if matches!(self.way, Way::Response) {
            self.peer.await_from(Instant::now());
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::{FutureExt, StreamExt, channel::mpsc};

    use super::{super::connections::Place, *};

    #[tokio::test]
    async fn a_quiet_stream_is_not_held_against_the_peer_and_an_unread_part_is() {
        let (place, (sender, parts)) = (Place::take().await, mpsc::unbounded::<Result<Bytes, axum::Error>>());
        let mut stream =
            Body::new(Watched::response(Body::from_stream(parts), place.peer.clone())).into_data_stream();
        let mut is_awaited_after_a_poll = || {
            stream.next().now_or_never();
            place.peer.awaited_since().is_some()
        };
        assert!(!is_awaited_after_a_poll());
        sender.unbounded_send(Ok(Bytes::from("event"))).unwrap();
        assert_eq!([is_awaited_after_a_poll(), is_awaited_after_a_poll()], [true, false]);
    }
}
