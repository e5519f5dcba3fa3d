//! The envelopes between the daemon and its clients. Both sides can call the other: clients call
//! the daemon's methods, and the daemon calls a browser's.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::event::Event;
use crate::{Method, Problem, Result, frame};

/// JSON that is passed along unparsed until its handler knows the type.
pub type Raw = Box<RawValue>;

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ClientMessage {
    /// A browser introduces itself, first and again after every `Link::Up`.
    Hello(BrowserHello),
    Request(Request),
    Response(Response),
    /// The client no longer waits for this request of its own, so it is ended and not answered.
    Cancel {
        id: u64,
    },
    /// For the relay alone: the user asks to start the daemon after `sideclaw stop`.
    Start {},
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum HostMessage {
    /// Whether a daemon is behind this connection. It is always the first message.
    Link(Link),
    Request(Request),
    Response(Response),
    Event(Event),
    /// The last message could not be read, so there is no id to answer.
    Rejected(Problem),
    /// From the relay alone: a piece of a message's JSON text, when that is too long for a browser.
    Part {
        text: String,
        last: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Link {
    Up {
        version: String,
        pid: u32,
        /// When the daemon's binary was installed, in milliseconds since 1970.
        built: u64,
    },
    /// The user ran `sideclaw stop`. The relay waits for `Start`, or for a command to start the daemon.
    Stopped,
    /// The daemon could not start. The relay waits as it does after `Stopped`.
    Failed { problem: Problem },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct BrowserHello {
    /// Random, and kept by the extension, so a restarted service worker is known again.
    pub profile: String,
    /// The name that the user gave the profile, or else the browser's brand, such as "Chromium".
    pub label: String,
    pub version: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Request {
    pub id: u64,
    pub method: String,
    #[cfg_attr(test, ts(type = "unknown"))]
    pub params: Raw,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Response {
    pub id: u64,
    pub outcome: Outcome,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Ok(#[cfg_attr(test, ts(type = "unknown"))] Raw),
    Error(Problem),
}

impl Request {
    pub fn new<M: Method>(id: u64, params: &M) -> Result<Self> {
        Ok(Self { id, method: M::NAME.to_owned(), params: to_raw(params)? })
    }
}

impl Outcome {
    pub fn into_result(self) -> Result<Raw> {
        match self {
            Self::Ok(value) => Ok(value),
            Self::Error(problem) => Err(problem),
        }
    }
}

impl From<Result<Raw>> for Outcome {
    fn from(result: Result<Raw>) -> Self {
        result.map_or_else(Self::Error, Self::Ok)
    }
}

pub fn to_raw(value: &impl Serialize) -> Result<Raw> {
    serde_json::value::to_raw_value(value).map_err(Problem::internal)
}

pub fn from_raw<T: serde::de::DeserializeOwned>(raw: &RawValue) -> Result<T> {
    serde_json::from_str(raw.get()).map_err(frame::malformed)
}
