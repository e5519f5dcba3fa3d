//! A client that has many calls under way on one connection, and takes no events.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use sideclaw_home::Home;
use sideclaw_protocol::message::{ClientMessage, HostMessage, Outcome, Request, from_raw};
use sideclaw_protocol::{Method, Result, frame};
use tokio::sync::{mpsc, oneshot};

use crate::connection::lost;
use crate::{Connection, Reader, Writer, lifecycle};

/// `None` once the connection has ended.
type Waiting = Mutex<Option<HashMap<u64, oneshot::Sender<Outcome>>>>;

pub struct ConcurrentClient {
    /// Whole frames go through a queue, so a call that is dropped never leaves half of one on the socket.
    outbox: mpsc::UnboundedSender<Vec<u8>>,
    waiting: Arc<Waiting>,
    last_id: AtomicU64,
}

impl ConcurrentClient {
    pub async fn connect_or_start(home: &Home) -> Result<Self> {
        let (Connection { reader, writer }, _) = lifecycle::connect_or_start(home).await?;
        let (outbox, outgoing) = mpsc::unbounded_channel();
        let waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let client = Self { outbox, waiting: waiting.clone(), last_id: AtomicU64::new(0) };
        tokio::spawn(async move {
            tokio::select! {
                () = read(reader, &waiting) => {}
                () = write(writer, outgoing) => {}
            }
            waiting.lock().unwrap().take();
        });
        Ok(client)
    }

    pub fn is_open(&self) -> bool {
        self.waiting.lock().unwrap().is_some()
    }

    /// Dropping the future cancels the request in the daemon.
    pub async fn call<M: Method>(&self, params: &M) -> Result<M::Output> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        let (caller, answer) = oneshot::channel();
        self.waiting.lock().unwrap().as_mut().ok_or_else(lost)?.insert(id, caller);
        let _pending = Pending { client: self, id };
        self.post(&ClientMessage::Request(Request::new(id, params)?))?;
        from_raw(&answer.await.map_err(|_| lost())?.into_result()?)
    }

    fn post(&self, message: &ClientMessage) -> Result<()> {
        self.outbox.send(frame::encode(message)?).map_err(|_| lost())
    }
}

struct Pending<'a> {
    client: &'a ConcurrentClient,
    id: u64,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if take_caller(&self.client.waiting, self.id).is_some() {
            let _ = self.client.post(&ClientMessage::Cancel { id: self.id });
        }
    }
}

fn take_caller(waiting: &Waiting, id: u64) -> Option<oneshot::Sender<Outcome>> {
    waiting.lock().unwrap().as_mut()?.remove(&id)
}

async fn read(mut reader: Reader, waiting: &Waiting) {
    while let Ok(Some(body)) = reader.next().await {
        match frame::decode(&body) {
            Ok(HostMessage::Response(response)) => {
                if let Some(caller) = take_caller(waiting, response.id) {
                    let _ = caller.send(response.outcome);
                }
            }
            // Some call will never be answered, and nothing says which.
            Ok(HostMessage::Rejected(_)) | Err(_) => return,
            Ok(_) => {}
        }
    }
}

async fn write(mut writer: Writer, mut outgoing: mpsc::UnboundedReceiver<Vec<u8>>) {
    while let Some(frame) = outgoing.recv().await
        && writer.send_frames(&frame).await.is_ok()
    {}
}
