//! Lays a request out for a model that is too small to be shown tools. It is asked either for one
//! call that the user's words have already chosen, or for words about material put before it.

use serde_json::{Value, json};
use sideclaw_ports::{Message, ModelRequest};
use sideclaw_protocol::llama::{Constraint, Prompt};

use crate::intent::Intent;
use crate::prompt::{call_schema, message, text_of, words_of};

/// More of a tool's result is slow to read, and only confuses it.
const MAX_RESULT_BYTES: usize = 4000;

const CALL_INSTRUCTION: &str = "Turn each request into a JSON tool call.";
/// Requests, with the path and the content that each should write.
const WRITING_EXAMPLES: &[(&str, &str, &str)] = &[
    ("Write good morning to day.txt", "day.txt", "good morning"),
    ("Create a file called plan.md with the text \"Call Mum at 5.\"", "plan.md", "Call Mum at 5."),
    ("Save the names of three colours in list.txt", "list.txt", "red\ngreen\nblue"),
];

/// `None` unless the newest message is the user's and asks for a tool that is on offer.
pub fn ask_for_call(request: ModelRequest<'_>) -> Option<Prompt> {
    let Some(Message::User { text, .. }) = request.messages.last() else { return None };
    let intent = Intent::of(text).filter(|intent| request.tools.iter().any(|tool| tool.name == intent.tool()))?;
    let mut messages = vec![message("system", CALL_INSTRUCTION)];
    if let Intent::Write { .. } = intent {
        for (example, path, content) in WRITING_EXAMPLES {
            let call = json!({"name": intent.tool(), "arguments": {"path": path, "content": content}});
            messages.extend([message("user", example), message("assistant", &call.to_string())]);
        }
    }
    messages.push(message("user", text));
    let schema = call_schema(intent.tool(), &intent.arguments());
    let constraint = Constraint { open: String::new(), schema, close: String::new() };
    Some(Prompt { messages, tools: Vec::new(), constraint: Some(constraint) })
}

/// Calls are left out, and each result takes the page's place before the question that led to it.
pub fn ask_for_words(request: ModelRequest<'_>) -> Prompt {
    let mut messages = vec![message("system", request.system)];
    let (mut question, mut question_start) = ("", messages.len());
    for original in request.messages {
        match *original {
            Message::User { note, text } => {
                (question, question_start) = (text, messages.len());
                messages.extend(question_about(note, text));
            }
            Message::Assistant { blocks, .. } => {
                let words = words_of(blocks);
                messages.extend((!words.is_empty()).then(|| message("assistant", &words)));
            }
            Message::ToolResult { content, is_error, .. } => {
                let result = text_of(content);
                let result = &result[..result.floor_char_boundary(MAX_RESULT_BYTES)];
                messages.truncate(question_start);
                messages.extend(match Intent::of(question) {
                    _ if is_error => report("That failed", result),
                    Some(Intent::Read { path: source } | Intent::Fetch { url: source }) => {
                        question_about(&format!("This is the text of {source}:\n{result}"), question)
                    }
                    Some(Intent::List) => question_about(&format!("These are my files:\n{result}"), question),
                    Some(Intent::Write { .. }) | None => report("Done", result),
                });
            }
        }
    }
    Prompt { messages, tools: Vec::new(), constraint: None }
}

/// With the material in the same turn, it answers even unrelated questions from the material.
fn question_about(material: &str, question: &str) -> Vec<Value> {
    let mut turns = Vec::new();
    if !material.is_empty() {
        turns.extend([message("user", material), message("assistant", "I have read it. What would you like to know?")]);
    }
    turns.push(message("user", question));
    turns
}

/// Shown the request again, it would explain how to do it, or claim that a failed call worked.
fn report(outcome: &str, result: &str) -> Vec<Value> {
    vec![message("user", &format!("Repeat this sentence exactly:\n{outcome}: {result}"))]
}
