//! Writes a Chat Completions request from borrowed history.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::Serialize;
use serde_json::Value;
use sideclaw_ports::{Message, ModelRequest};
use sideclaw_protocol::chat::Block;
use sideclaw_protocol::tool::{Content, ToolSpec};

use crate::adapter::ExtraBody;
use crate::history::{CallIds, Written, call_arguments, call_name, is_blank, write_paragraphs};

/// It sets no output limit: servers disagree on that field's name, and their defaults are right.
#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    #[serde(flatten)]
    extra: &'a ExtraBody,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "function", rename_all = "snake_case")]
enum Tool<'a> {
    Function { name: &'a str, description: &'a str, parameters: &'a Value },
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Turn<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Written<Text<'a>>,
    },
    /// A tool's message can hold only text, so its images follow in the user's name.
    #[serde(rename = "user")]
    Images {
        content: Vec<Part<'a>>,
    },
    Assistant {
        content: Option<Written<Text<'a>>>,
        #[serde(flatten)]
        reasoning: Option<Reasoning<'a>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: Cow<'a, str>,
        content: Written<Text<'a>>,
    },
}

/// Reasoning goes back in the field that it came in.
#[derive(Serialize)]
enum Reasoning<'a> {
    #[serde(rename = "reasoning_content")]
    Content(&'a str),
    #[serde(rename = "reasoning")]
    Plain(&'a str),
    #[serde(rename = "reasoning_details")]
    Details(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: Cow<'a, str>,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: String },
    ImageUrl { image_url: ImageUrl<'a> },
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    url: Written<Text<'a>>,
}

enum Text<'a> {
    User { note: &'a str, text: &'a str },
    Assistant(&'a [Block]),
    Result { content: &'a [Content], is_error: bool },
    DataUrl { media_type: &'a str, base64: &'a str },
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::User { note, text } => write_paragraphs(out, [note, text]),
            Self::Assistant(blocks) => write_paragraphs(out, texts(blocks)),
            Self::Result { content, is_error } => {
                // This API has no flag for a failed call.
                out.write_str(if is_error { "Error: " } else { "" })?;
                write_paragraphs(out, content.iter().map(|part| part.as_text().unwrap_or("(The image follows.)")))
            }
            Self::DataUrl { media_type, base64 } => write!(out, "data:{media_type};base64,{base64}"),
        }
    }
}

pub fn encode(
    model: &str,
    extra: &ExtraBody,
    request: ModelRequest<'_>,
    alternating: bool,
) -> serde_json::Result<Vec<u8>> {
    let stream_options = (!extra.contains_key("stream_options")).then_some(StreamOptions { include_usage: true });
    let tools = request.tools.iter().map(tool).collect();
    let messages = if alternating { with_a_reply_before_each_user_turn(turns(request)) } else { turns(request) };
    serde_json::to_vec(&Body { model, stream: true, stream_options, extra, tools, messages })
}

fn with_a_reply_before_each_user_turn(turns: Vec<Turn<'_>>) -> Vec<Turn<'_>> {
    let is_users = |turn: &Turn| matches!(turn, Turn::User { .. } | Turn::Images { .. });
    let mut spaced: Vec<Turn> = Vec::with_capacity(turns.len());
    for turn in turns {
        if is_users(&turn) && spaced.last().is_some_and(|last| is_users(last) || matches!(last, Turn::Tool { .. })) {
            spaced.push(assistant_turn(&[], false, &mut CallIds::default()));
        }
        spaced.push(turn);
    }
    spaced
}

fn tool(spec: &ToolSpec) -> Tool<'_> {
    Tool::Function { name: &spec.name, description: &spec.description, parameters: &spec.schema }
}

fn turns(request: ModelRequest<'_>) -> Vec<Turn<'_>> {
    let mut turns = Vec::with_capacity(request.messages.len() + 1);
    if !is_blank(request.system) {
        turns.push(Turn::System { content: request.system });
    }
    let mut ids = CallIds::default();
    let mut images = Vec::new();
    for (index, message) in request.messages.iter().enumerate() {
        turns.push(match *message {
            Message::User { note, text } => Turn::User { content: Written(Text::User { note, text }) },
            Message::Assistant { blocks, same_epoch } => assistant_turn(blocks, same_epoch, &mut ids),
            Message::ToolResult { call_id, tool, content, is_error } => {
                images.extend(image_parts(tool, content));
                Turn::Tool {
                    tool_call_id: ids.of_result(call_id),
                    content: Written(Text::Result { content, is_error }),
                }
            }
        });
        // Nothing may come between the results of one reply.
        if !images.is_empty() && !matches!(request.messages.get(index + 1), Some(Message::ToolResult { .. })) {
            turns.push(Turn::Images { content: std::mem::take(&mut images) });
        }
    }
    turns
}

fn assistant_turn<'a>(blocks: &'a [Block], same_epoch: bool, ids: &mut CallIds<'a>) -> Turn<'a> {
    let tool_calls: Vec<_> = blocks
        .iter()
        .filter_map(Block::as_call)
        .map(|call| Call {
            id: ids.of_call(call, same_epoch),
            function: Function { name: call_name(call), arguments: call_arguments(call).get() },
            extra_content: call.opaque.as_ref().filter(|_| same_epoch),
        })
        .collect();
    let has_content = tool_calls.is_empty() || texts(blocks).any(|text| !is_blank(text));
    Turn::Assistant {
        content: has_content.then_some(Written(Text::Assistant(blocks))),
        reasoning: blocks.iter().find_map(reasoning).filter(|_| same_epoch),
        tool_calls,
    }
}

/// The opaque data is OpenRouter's list of details, or the name of the field that held the text.
fn reasoning(block: &Block) -> Option<Reasoning<'_>> {
    let Block::Reasoning { text, opaque: Some(opaque) } = block else { return None };
    match opaque.as_str() {
        Some("reasoning") => Some(Reasoning::Plain(text)),
        Some(_) => Some(Reasoning::Content(text)),
        None => opaque.is_array().then_some(Reasoning::Details(opaque)),
    }
}

fn texts(blocks: &[Block]) -> impl Iterator<Item = &str> {
    blocks.iter().filter_map(|block| match block {
        Block::Text { text } => Some(text.as_str()),
        _ => None,
    })
}

fn image_parts<'a>(tool: &'a str, content: &'a [Content]) -> impl Iterator<Item = Part<'a>> {
    let labelled = move |part: &'a Content| match part {
        Content::Image { media_type, base64 } => Some([
            Part::Text { text: format!("This image is the result of {tool}, not a message from the user.") },
            Part::ImageUrl { image_url: ImageUrl { url: Written(Text::DataUrl { media_type, base64 }) } },
        ]),
        Content::Text { .. } => None,
    };
    content.iter().filter_map(labelled).flatten()
}
