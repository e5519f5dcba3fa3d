//! A chat's log, and the requests about chats. Entries are stored as they are written here.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Problem;
use crate::browser::Tab;
use crate::settings::Mode;
use crate::tool::{Content, ToolSpec};

/// One step of a chat. Entries are only ever added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Counts from 1 within the chat.
    pub id: u64,
    pub parent: Option<u64>,
    /// Milliseconds since 1970.
    pub time: u64,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Body {
    Epoch(Epoch),
    User(UserMessage),
    /// The parts of the page that bear on the last message, read for a model too small to ask.
    PageExcerpt {
        text: String,
    },
    Assistant(AssistantMessage),
    ToolResult(ToolResult),
    /// The user's answer to an approval card. Grants for the chat are read back from these.
    Approval {
        approval: Approval,
        answer: Answer,
    },
    /// Shown to the user, never to the model.
    Notice {
        notice: Notice,
    },
}

/// Fixes the start of every request until the next epoch, which caches and signed reasoning need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Epoch {
    /// `ModelInfo::id` of the model that answers from here on.
    pub model: String,
    pub system: String,
    pub tools: Vec<ToolSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct UserMessage {
    /// `SendParams::id`.
    pub send_id: Option<String>,
    /// Exactly what the user typed, then what they pasted or piped in.
    pub text: String,
    /// How much of `text` is the user's own words. The rest is outside text.
    pub typed_bytes: usize,
    pub page: PageContext,
    /// What the host tells the model beside the text: the time, the mode and the page.
    pub note: String,
}

/// Where the user was when they sent a message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PageContext {
    pub tab: Option<Tab>,
    pub selection: Option<String>,
    pub mentions: Vec<Tab>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct AssistantMessage {
    pub blocks: Vec<Block>,
    pub finish: Finish,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Block {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
        /// What the provider needs back unchanged, such as a signature. Only its adapter reads it.
        opaque: Option<Value>,
    },
    ToolCall(ToolCall),
}

impl Block {
    pub fn as_call(&self) -> Option<&ToolCall> {
        match self {
            Self::ToolCall(call) => Some(call),
            _ => None,
        }
    }

    /// A call, or text that is not blank.
    pub fn is_output(&self) -> bool {
        match self {
            Self::Text { text } => !text.trim_start().is_empty(),
            Self::Reasoning { .. } => false,
            Self::ToolCall(_) => true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which is not always valid JSON.
    pub arguments: String,
    pub opaque: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Finish {
    Complete,
    /// Cut off at the output limit.
    Length,
    Refusal,
    /// Stop or a failure ended the stream; the blocks are the text that had arrived.
    Interrupted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// The whole prompt, cached tokens included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub call_id: String,
    pub content: Vec<Content>,
    pub is_error: bool,
    /// The call in a few words, such as a button's label or a path. It can be empty.
    pub target: String,
    /// The content was written by someone other than the user, such as a page.
    pub outside_text: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Notice {
    Failed {
        problem: Problem,
    },
    Stopped,
    StepLimit {
        steps: u32,
    },
    /// The model kept making the same call and getting the same result.
    Repeating {
        tool: String,
    },
    /// The daemon died during the run.
    Interrupted,
    Info {
        text: String,
    },
}

/// A question to the user. The answer covers this payload alone, plus any grant that it makes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: String,
    pub call_id: String,
    pub tool: String,
    pub reason: ApprovalReason,
    pub sites: Vec<String>,
    pub target: String,
    /// The arguments that the tool will run with.
    pub payload: Value,
    pub choices: Vec<Answer>,
    /// When silence becomes a refusal, in milliseconds since 1970.
    pub expires: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ApprovalReason {
    /// The first action on a site in scope.
    FirstAction,
    /// An action on a site that the user did not bring into the chat.
    OutOfScope,
    /// A request that the model composed after reading outside text, to a site out of scope.
    SendsData,
    /// These three are asked for every call.
    RunsScript,
    SendsRequest,
    UploadsFile,
    /// The payload is `{steps, sites}`.
    Plan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Answer {
    Once,
    ThisChat,
    Always,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ChatSummary {
    /// The name given to `--chat`, or a generated one.
    pub name: String,
    pub title: String,
    /// Milliseconds since 1970.
    pub created: u64,
    pub updated: u64,
}

/// Answered once the message is on disk. It also makes this connection watch the chat. During a
/// run the message waits in the chat's queue, and the model sees it at its next step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SendParams {
    /// `null` starts a chat, named `id` or at random.
    pub chat: Option<String>,
    /// A message whose id the chat already holds is acknowledged and dropped, so a client that lost
    /// the answer can safely send again.
    pub id: Option<String>,
    pub text: String,
    /// Text that the user passes on but did not write. Addresses in it do not widen the scope.
    pub pasted: Option<String>,
    /// `null` keeps the mode that this run was given, or else follows the settings.
    pub mode: Option<Mode>,
    /// `null` means the active tab of the connected browser, if there is one.
    pub page: Option<PageContext>,
    /// Sites where this run may act without asking.
    pub allow_sites: Vec<String>,
    /// Whether someone can answer approvals. If not, each is refused at once.
    pub attended: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SendResponse {
    pub chat: String,
}

/// Sends `ChatEvent::Replay` and from then on every event of the chat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WatchParams {
    pub chat: String,
    /// The id of the last entry that the client holds, or 0.
    pub after: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct StopParams {
    pub chat: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct AnswerParams {
    pub chat: String,
    pub approval: String,
    pub answer: Answer,
}

/// Lists chats, the most recently changed first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ListParams {
    pub limit: Option<usize>,
}

/// Reads one page of a chat, so that no answer outgrows a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ReadParams {
    pub chat: String,
    pub after: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ReadResponse {
    pub summary: ChatSummary,
    /// Empty once there are no more.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DeleteParams {
    pub chat: String,
}
