//! Makes any history fit to send, without copying it. One call that a server cannot read would
//! otherwise fail every later request of its chat.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt::{self, Display};
use std::sync::LazyLock;

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;
use sideclaw_ports::Message;
use sideclaw_protocol::chat::ToolCall;
use sideclaw_protocol::tool::Content;

/// Writes a value's text straight into the JSON output.
pub struct Written<T>(pub T);

impl<T: Display> Serialize for Written<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// Servers refuse empty text, so this stands in for it.
pub const NOTHING: &str = "(empty)";

pub fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// The texts that are not blank, a paragraph each.
pub fn write_paragraphs<'a>(out: &mut fmt::Formatter<'_>, texts: impl IntoIterator<Item = &'a str>) -> fmt::Result {
    let mut texts = texts.into_iter().filter(|text| !is_blank(text));
    out.write_str(texts.next().unwrap_or(NOTHING))?;
    texts.try_for_each(|text| write!(out, "\n\n{text}"))
}

/// Whether text is what servers allow as a tool's name.
fn is_identifier(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

pub fn call_name(call: &ToolCall) -> &str {
    if is_identifier(&call.name) { &call.name } else { "invalid_name" }
}

/// The arguments if they are a JSON object, or else `{}`. The call's result says what was wrong.
pub fn call_arguments(call: &ToolCall) -> &RawValue {
    let text = call.arguments.as_str();
    // A raw value lets half a surrogate pair through, which servers refuse.
    let escapes_are_whole = || !text.contains("\\u") || serde_json::from_str::<Value>(text).is_ok();
    match serde_json::from_str::<&RawValue>(text) {
        Ok(raw) if raw.get().starts_with('{') && escapes_are_whole() => raw,
        _ => serde_json::from_str("{}").expect("{} is JSON"),
    }
}

/// The ids that calls and results are sent under. Those of earlier epochs are numbered afresh,
/// since they can be in another provider's style; nine letters and digits suit every provider.
#[derive(Default)]
pub struct CallIds<'a> {
    count: usize,
    unanswered: VecDeque<Cow<'a, str>>,
}

impl<'a> CallIds<'a> {
    pub fn of_call(&mut self, call: &'a ToolCall, same_epoch: bool) -> Cow<'a, str> {
        let id = if same_epoch { Cow::from(&call.id) } else { format!("c{:08}", self.count).into() };
        self.count += 1;
        self.unanswered.push_back(id.clone());
        id
    }

    pub fn of_result(&mut self, call_id: &'a str) -> Cow<'a, str> {
        self.unanswered.pop_front().unwrap_or(call_id.into())
    }
}

/// The history as a new epoch would send it: without reasoning or signatures.
pub fn without_reasoning<'a>(messages: &[Message<'a>]) -> Vec<Message<'a>> {
    let strip = |message: &Message<'a>| match *message {
        Message::Assistant { blocks, .. } => Message::Assistant { blocks, same_epoch: false },
        _ => message.clone(),
    };
    messages.iter().map(strip).collect()
}

/// The history with a note in place of each result that holds an image.
pub fn without_images<'a>(messages: &[Message<'a>]) -> Vec<Message<'a>> {
    static NOTE: LazyLock<[Content; 1]> = LazyLock::new(|| {
        [Content::text("The result is an image that this model cannot take. Use a tool that gives text.")]
    });
    let strip = |message: &Message<'a>| match *message {
        Message::ToolResult { call_id, tool, content, .. } if content.iter().any(|part| part.as_text().is_none()) => {
            Message::ToolResult { call_id, tool, content: &*NOTE, is_error: true }
        }
        _ => message.clone(),
    };
    messages.iter().map(strip).collect()
}

#[cfg(test)]
mod tests;
