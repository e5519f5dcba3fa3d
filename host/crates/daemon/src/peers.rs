//! The daemon's handles on its clients: sending them events, and calling a browser's primitives.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use sideclaw_ports::{Browser, Events};
use sideclaw_protocol::event::Event;
use sideclaw_protocol::message::{HostMessage, Raw, Request, Response};
use sideclaw_protocol::{Problem, ProblemKind, Result};
use tokio::sync::{mpsc, oneshot};

type Waiting = HashMap<u64, oneshot::Sender<Result<Raw>>>;

pub struct Peer {
    outbox: mpsc::UnboundedSender<HostMessage>,
    /// `None` once the connection has ended.
    waiting: Mutex<Option<Waiting>>,
    last_id: AtomicU64,
}

impl Peer {
    pub fn new(outbox: mpsc::UnboundedSender<HostMessage>) -> Arc<Self> {
        Arc::new(Self { outbox, waiting: Mutex::new(Some(HashMap::new())), last_id: AtomicU64::new(0) })
    }

    pub fn post(&self, message: HostMessage) -> bool {
        self.outbox.send(message).is_ok()
    }

    pub fn answered(&self, Response { id, outcome }: Response) {
        if let Some(caller) = self.waiting.lock().unwrap().as_mut().and_then(|waiting| waiting.remove(&id)) {
            let _ = caller.send(outcome.into_result());
        }
    }

    /// Fails every call, now and later.
    pub fn close(&self) {
        self.waiting.lock().unwrap().take();
    }
}

impl Events for Peer {
    fn send(&self, event: Event) -> bool {
        self.post(HostMessage::Event(event))
    }
}

#[async_trait]
impl Browser for Peer {
    async fn call_raw(&self, method: &'static str, params: Raw) -> Result<Raw> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        let (caller, answer) = oneshot::channel();
        match self.waiting.lock().unwrap().as_mut() {
            Some(waiting) => {
                waiting.retain(|_, caller| !caller.is_closed());
                waiting.insert(id, caller);
            }
            None => drop(caller),
        }
        self.post(HostMessage::Request(Request { id, method: method.to_owned(), params }));
        answer.await.map_err(|_| {
            Problem::new(ProblemKind::NoBrowser, "The browser disconnected.", "Open it again, or run `sideclaw open`.")
        })?
    }
}

#[derive(Default)]
pub struct AllBrowsers(Mutex<HashMap<u64, Arc<Peer>>>);

impl AllBrowsers {
    pub fn add(&self, connection: u64, peer: Arc<Peer>) {
        self.0.lock().unwrap().insert(connection, peer);
    }

    pub fn remove(&self, connection: u64) {
        self.0.lock().unwrap().remove(&connection);
    }
}

impl Events for AllBrowsers {
    fn send(&self, event: Event) -> bool {
        for peer in self.0.lock().unwrap().values() {
            peer.send(event.clone());
        }
        true
    }
}
