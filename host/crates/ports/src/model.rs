//! A chat model, wherever it runs.

use std::sync::Arc;

use async_trait::async_trait;
use sideclaw_protocol::Result;
use sideclaw_protocol::chat::{AssistantMessage, Block};
use sideclaw_protocol::event::Progress;
use sideclaw_protocol::tool::{Content, ToolSpec};

#[async_trait]
pub trait Model: Send + Sync {
    fn info(&self) -> &ModelInfo;

    /// Streams one reply and returns all of it. Dropping the future cancels the request. A failure
    /// is retried inside only while nothing has been streamed.
    async fn reply(&self, request: ModelRequest<'_>, on_event: OnModelEvent<'_>) -> Result<AssistantMessage>;
}

/// Finds the model that the settings name.
#[async_trait]
pub trait Models: Send + Sync {
    /// May take long, as when a local model is downloaded; `on_event` reports that.
    async fn default_model(&self, on_event: OnModelEvent<'_>) -> Result<Arc<dyn Model>>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelInfo {
    /// `provider/model`. A change of it starts a new epoch.
    pub id: String,
    pub context_tokens: u32,
    /// Too small to choose tools well: it gets a short prompt, few tools, and the page's text unasked.
    pub simple: bool,
    /// Whether it takes images.
    pub vision: bool,
}

pub type OnModelEvent<'a> = &'a (dyn Fn(ModelEvent) + Send + Sync);

#[derive(Clone, Debug, PartialEq)]
pub enum ModelEvent {
    Text(String),
    Reasoning(String),
    Progress(Progress),
    /// Something that the user should know and the chat should keep, such as a change of model.
    Info(String),
}

#[derive(Clone, Copy, Debug)]
pub struct ModelRequest<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    /// Starts with a user message. Each assistant message has some text or a call, and is followed
    /// by one result per call, in the calls' order. User messages can follow each other.
    pub messages: &'a [Message<'a>],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message<'a> {
    /// `note` is the host's, can be empty, and goes before the text.
    User {
        note: &'a str,
        text: &'a str,
    },
    /// Reasoning and opaque data go back to the provider only when `same_epoch` holds. Otherwise
    /// the call ids can also be in another provider's style.
    Assistant {
        blocks: &'a [Block],
        same_epoch: bool,
    },
    ToolResult {
        call_id: &'a str,
        tool: &'a str,
        content: &'a [Content],
        is_error: bool,
    },
}
