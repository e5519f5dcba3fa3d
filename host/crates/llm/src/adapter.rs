//! What differs between wire APIs. Adapters do no I/O.

use std::collections::BTreeMap;

use serde_json::Value;
use sideclaw_ports::{ModelRequest, OnModelEvent};
use sideclaw_protocol::chat::{AssistantMessage, Finish, ToolCall};
use sideclaw_protocol::settings::Api;

use crate::anthropic::Anthropic;
use crate::failure::{Failure, Fault};
use crate::openai_chat::OpenaiChat;

const MAX_BLOCKS: usize = 1000;

pub type ExtraBody = BTreeMap<String, Value>;

pub trait Adapter: Send + Sync {
    /// What follows the base URL in a request for a reply.
    fn reply_path(&self) -> &'static str;
    fn models_path(&self) -> &'static str;
    /// The header that carries the key, and what goes before the key in it.
    fn key_header(&self) -> (&'static str, &'static str);
    fn fixed_headers(&self) -> &'static [(&'static str, &'static str)];
    fn encode(&self, model: &str, extra: &ExtraBody, request: ModelRequest<'_>) -> serde_json::Result<Vec<u8>>;
    /// For servers that refuse a user's turn after a tool's result or another such turn.
    fn encode_alternating(
        &self,
        model: &str,
        extra: &ExtraBody,
        request: ModelRequest<'_>,
    ) -> serde_json::Result<Vec<u8>> {
        self.encode(model, extra, request)
    }
    fn decoder(&self) -> Box<dyn Decoder>;
}

/// Assembles one reply from the data of its stream's events.
pub trait Decoder: Send {
    fn read(&mut self, data: &str, on_event: OnModelEvent<'_>) -> Result<Flow, Failure>;
    /// `None` until the server has said why the reply ended. Call ids can be empty or repeated.
    fn finish(self: Box<Self>) -> Option<AssistantMessage>;
}

#[derive(PartialEq)]
pub enum Flow {
    More,
    Done,
}

pub fn adapter_for(api: Api) -> &'static dyn Adapter {
    match api {
        Api::OpenaiChat => &OpenaiChat,
        Api::Anthropic => &Anthropic,
    }
}

/// Checks that a reply with this many blocks may have one more.
pub fn within_limit(blocks: usize) -> Result<(), Failure> {
    if blocks < MAX_BLOCKS {
        return Ok(());
    }
    Err(Failure::new(Fault::Unreadable, format!("it has over {MAX_BLOCKS} calls or blocks")))
}

/// A call that takes no arguments streams none. One that was cut off before them stays invalid.
pub fn close_arguments(call: &mut ToolCall, finish: Finish) {
    if finish == Finish::Complete && call.arguments.trim().is_empty() {
        call.arguments = "{}".to_owned();
    }
}
