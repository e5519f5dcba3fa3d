//! Splits the raw text of a reply, as it streams, into reasoning, words and tool calls. The markers
//! are those of the Qwen family.

use std::hash::{BuildHasher, RandomState};

use serde::Deserialize;
use serde_json::value::RawValue;
use sideclaw_ports::{ModelEvent, OnModelEvent};
use sideclaw_protocol::chat::{Block, ToolCall};

pub const CALL_OPEN: &str = "<tool_call>";
pub const CALL_CLOSE: &str = "</tool_call>";
const THINK_OPEN: &str = "<think>";
const THINK_CLOSE: &str = "</think>";

/// What the next text belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// Reasoning can open only here.
    Start,
    Reasoning,
    Words,
    /// Words to the end, whatever markers they hold.
    OnlyWords,
    /// Calls are of no use in pieces, so everything from the first one waits for the end.
    Calls,
}

pub struct ReplyParser<'a> {
    part: Part,
    /// Text that could still turn out to be a marker, or white space at the end of a block.
    held: String,
    blocks: Vec<Block>,
    on_event: OnModelEvent<'a>,
}

#[derive(Deserialize)]
struct WrittenCall {
    name: String,
    arguments: Box<RawValue>,
}

impl<'a> ReplyParser<'a> {
    pub fn new(first: Part, on_event: OnModelEvent<'a>) -> Self {
        Self { part: first, held: String::new(), blocks: Vec::new(), on_event }
    }

    pub fn push(&mut self, text: &str) {
        self.held.push_str(text);
        while let Some(next) = self.advance() {
            self.part = next;
        }
    }

    pub fn finish(mut self) -> Vec<Block> {
        let held = std::mem::take(&mut self.held);
        match self.part {
            Part::Calls => self.add_calls(&held),
            _ => self.add(held.trim_end()),
        }
        self.blocks
    }

    /// Passes on what is certain. Returns the next part if this one has ended.
    fn advance(&mut self) -> Option<Part> {
        match self.part {
            Part::Start => match self.held.trim_start().strip_prefix(THINK_OPEN) {
                Some(rest) => {
                    self.held = rest.to_owned();
                    Some(Part::Reasoning)
                }
                None => (!THINK_OPEN.starts_with(self.held.trim_start())).then_some(Part::Words),
            },
            Part::Reasoning => self.pass_until(THINK_CLOSE).then_some(Part::Words),
            Part::Words => self.pass_until(CALL_OPEN).then_some(Part::Calls),
            Part::OnlyWords => {
                self.pass_before(self.held.len());
                None
            }
            Part::Calls => None,
        }
    }

    /// Returns whether the marker came.
    fn pass_until(&mut self, marker: &str) -> bool {
        if let Some(position) = self.held.find(marker) {
            let rest = self.held.split_off(position + marker.len());
            self.pass_before(position);
            self.held = rest;
            return true;
        }
        let begun = (1..marker.len()).rfind(|length| self.held.ends_with(&marker[..*length]));
        self.pass_before(self.held.len() - begun.unwrap_or(0));
        false
    }

    fn pass_before(&mut self, end: usize) {
        let certain: String = self.held.drain(..self.held[..end].trim_end().len()).collect();
        self.add(&certain);
    }

    fn add(&mut self, text: &str) {
        let reasoning = self.part == Part::Reasoning;
        let text = match (self.blocks.last_mut(), reasoning) {
            (Some(Block::Reasoning { text: block, .. }), true) | (Some(Block::Text { text: block }), false) => {
                block.push_str(text);
                text
            }
            _ if text.trim_start().is_empty() => return,
            _ => {
                let start = text.trim_start().to_owned();
                self.blocks.push(match reasoning {
                    true => Block::Reasoning { text: start, opaque: None },
                    false => Block::Text { text: start },
                });
                text.trim_start()
            }
        };
        if !text.is_empty() {
            (self.on_event)(if reasoning { ModelEvent::Reasoning } else { ModelEvent::Text }(text.to_owned()));
        }
    }

    /// `rest` follows an opening marker. The JSON decides where a call ends, as its strings can hold markers.
    fn add_calls(&mut self, mut rest: &str) {
        loop {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<WrittenCall>();
            let Some(Ok(WrittenCall { name, arguments })) = values.next() else {
                // It was cut off, or was never a call. Either way it must not run, and is not lost.
                return self.add(format!("\n\n{CALL_OPEN}{rest}").trim_end());
            };
            let id = format!("call_{:016x}", RandomState::new().hash_one(()));
            self.blocks.push(Block::ToolCall(ToolCall {
                id,
                name,
                arguments: arguments.get().to_owned(),
                opaque: None,
            }));
            let after = rest[values.byte_offset()..].trim_start();
            let after = after.strip_prefix(CALL_CLOSE).unwrap_or(after);
            let Some((words, next)) = after.split_once(CALL_OPEN) else { return self.add(after.trim_end()) };
            self.add(words.trim_end());
            rest = next;
        }
    }
}

#[cfg(test)]
mod tests;
