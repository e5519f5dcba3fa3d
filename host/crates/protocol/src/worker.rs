//! The envelope between the daemon and any worker. A worker serves one call at a time, and leaves
//! when its standard input ends.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Implemented by the request that a worker serves.
pub trait WorkerCall: Serialize + DeserializeOwned {
    /// Its program is `sideclaw-` and this name.
    const WORKER: &'static str;
    type Event: Serialize + DeserializeOwned;
    type Output: Serialize + DeserializeOwned;
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToWorker<Call> {
    Call(Call),
    /// The call still ends with `Done`. A cancel that comes after that means nothing.
    Cancel,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FromWorker<Event, Output> {
    Event(Event),
    Done(Result<Output>),
}
