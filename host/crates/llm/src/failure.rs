//! Why a request failed, whether another try can help, and what to tell the user.

use std::fmt;
use std::time::Duration;

use serde_json::Value;
use sideclaw_protocol::{Problem, ProblemKind};

const MAX_QUOTED_CHARACTERS: usize = 400;

// Providers agree on no codes for these, so their wording is all there is to go by.
const NO_CREDIT: &[&str] =
    &["insufficient_quota", "insufficient balance", "insufficient credits", "credit balance", "billing_error"];
const CONTEXT_FULL: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "maximum prompt length",
    "input token count",
    "reduce the length of the messages",
    "too much media",
];
const WRONG_KEY: &[&str] = &["api key not valid", "valid api key", "incorrect api key"];
const UNKNOWN_MODEL: &[&str] = &["not_found", "not found", "not exist", "not a valid model", "invalid model"];
const IMAGES_REFUSED: &[&str] = &["image", "multimodal", "content must be a string"];
const TURN_ORDER: &[&str] = &["after role 'tool'", "roles must alternate"];
const STALE_REASONING: &[&str] = &["bound to a different conversation", "invalid `signature`"];

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub fault: Fault,
    /// The server's or the network's own words. They can hold the key.
    pub detail: String,
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Unreachable,
    Redirect,
    /// Something answers at the address, but not this API.
    WrongAddress,
    WrongKey,
    Forbidden,
    NoCredit,
    UnknownModel,
    ContextFull,
    /// Signed reasoning in the history is no longer accepted.
    StaleReasoning,
    /// The model reads only text, or not one of these images.
    ImagesRefused,
    /// The model's template wants a reply before each of the user's turns.
    TurnOrder,
    RateLimited,
    /// The server's own trouble, which may pass.
    Passing,
    Rejected,
    EndedEarly,
    Stalled,
    Unreadable,
}

/// The provider that a failure is about.
pub struct Subject<'a> {
    pub name: &'a str,
    pub base_url: &'a str,
    pub model: &'a str,
    pub key: Option<&'a str>,
}

impl Failure {
    pub fn new(fault: Fault, detail: impl Into<String>) -> Self {
        Self { fault, detail: detail.into(), retry_after: None }
    }

    /// An error that a server reported: with an HTTP status, or with none inside a 200 response.
    pub fn reported(status: Option<u16>, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // Google wraps its error in an array.
        let json = json.get(0).unwrap_or(&json);
        let text_at = |pointer| json.pointer(pointer).and_then(Value::as_str);
        let message =
            ["/error/message", "/error", "/error_message", "/message", "/detail"].into_iter().find_map(text_at);
        let message = message.unwrap_or(if body.trim_start().starts_with('<') { "" } else { body });
        // OpenRouter keeps the words of the provider behind it apart.
        let message = text_at("/error/metadata/raw").map_or(message.to_owned(), |raw| format!("{message}: {raw}"));
        let (code, kind) = (text_at("/error/code").unwrap_or_default(), text_at("/error/type").unwrap_or_default());
        let inner_status = json.pointer("/error/code").and_then(Value::as_u64).and_then(|code| code.try_into().ok());
        let words = format!("{code} {kind} {message}").to_lowercase();
        let detail = match status {
            Some(status) if message.trim().is_empty() => format!("HTTP {status}"),
            Some(status) => format!("HTTP {status}: {message}"),
            None => message,
        };
        Self::new(classify(status.or(inner_status), &words), detail)
    }

    pub fn may_pass(&self) -> bool {
        matches!(self.fault, Fault::Unreachable | Fault::RateLimited | Fault::Passing | Fault::EndedEarly)
    }

    pub fn explain(&self, subject: &Subject<'_>) -> Problem {
        use ProblemKind::{Auth, ContextFull, Provider, Unreachable};
        let Subject { name, base_url, model, key } = *subject;
        let retry = || match self.retry_after.filter(|wait| wait.as_secs() > 1) {
            Some(wait) => format!("Try again in {} seconds, or choose another provider.", wait.as_secs_f64().ceil()),
            None => "Try again in a moment, or choose another provider.".to_owned(),
        };
        let enter_key = format!("in the options, or with `sideclaw provider add {name} --key-stdin`.");
        let (kind, what, next_step) = match self.fault {
            Fault::Unreachable => (
                Unreachable,
                format!("cannot be reached at {base_url}"),
                "Check the address and your connection, and that the server is running.".to_owned(),
            ),
            Fault::Redirect => (
                Provider,
                "redirects to another address".to_owned(),
                "A key never follows a redirect. If you trust the new address, make it the base URL.".to_owned(),
            ),
            Fault::WrongAddress => (
                Provider,
                format!("does not answer like a model API at {base_url}"),
                if base_url.contains("/v1") {
                    "Check the base URL and the API type against the provider's documentation.".to_owned()
                } else {
                    format!("The base URL probably lacks /v1: try {base_url}/v1 instead.")
                },
            ),
            Fault::WrongKey if key.is_none() => {
                (Auth, format!("needs a key, and none is stored for {base_url}"), format!("Enter one {enter_key}"))
            }
            Fault::WrongKey => (Auth, "refused the key".to_owned(), format!("Enter a valid key {enter_key}")),
            Fault::Forbidden => {
                (Auth, "denied the request".to_owned(), "Check that the key may use this model.".to_owned())
            }
            Fault::NoCredit => (
                Auth,
                "says that the account has no credit left".to_owned(),
                "Add credit on the provider's site, or choose another provider.".to_owned(),
            ),
            Fault::UnknownModel => (
                Provider,
                format!("has no model named {model}"),
                format!("Choose one in the options, or from `sideclaw provider models {name}`."),
            ),
            Fault::ContextFull => (
                ContextFull,
                format!("says that this chat is too long for {model}"),
                "Start a new chat, or choose a model with a larger context.".to_owned(),
            ),
            Fault::Rejected | Fault::StaleReasoning | Fault::ImagesRefused | Fault::TurnOrder => (
                Provider,
                "rejected the request".to_owned(),
                "Check the provider's settings, or try a new chat or another model.".to_owned(),
            ),
            Fault::RateLimited => (Provider, "is limiting requests".to_owned(), retry()),
            Fault::Passing => (Provider, "reported an error".to_owned(), retry()),
            Fault::EndedEarly => (Provider, "ended its reply before finishing it".to_owned(), retry()),
            Fault::Stalled => (Provider, "stopped answering".to_owned(), retry()),
            Fault::Unreadable => (
                Provider,
                "sent a reply that cannot be read".to_owned(),
                "Check that the API type fits the server, then try again.".to_owned(),
            ),
        };
        let detail = quote(&self.detail, key);
        let detail = if detail.is_empty() { detail } else { format!(" ({detail})") };
        Problem::new(kind, format!("The provider \"{name}\" {what}{detail}."), next_step)
    }
}

/// Leaves out the detail, which only `explain` makes safe to show.
impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", self.fault)
    }
}

impl std::error::Error for Failure {}

fn classify(status: Option<u16>, words: &str) -> Fault {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    match status {
        Some(402) => Fault::NoCredit,
        _ if says(NO_CREDIT) => Fault::NoCredit,
        Some(401) => Fault::WrongKey,
        Some(429) => Fault::RateLimited,
        Some(413) => Fault::ContextFull,
        _ if says(CONTEXT_FULL) => Fault::ContextFull,
        _ if says(TURN_ORDER) => Fault::TurnOrder,
        Some(403) => Fault::Forbidden,
        // llama-server reports this as its own fault.
        Some(500) if says(&["image input is not supported"]) => Fault::ImagesRefused,
        Some(408 | 409 | 500..) => Fault::Passing,
        _ if says(WRONG_KEY) => Fault::WrongKey,
        _ if says(STALE_REASONING) => Fault::StaleReasoning,
        // Groq reports a model's malformed call as the client's error.
        _ if says(&["tool_use_failed"]) => Fault::Passing,
        // A wrong path to the list of models is no unknown model.
        _ if words.replace("/models", "").contains("model") && says(UNKNOWN_MODEL) => Fault::UnknownModel,
        _ if says(IMAGES_REFUSED) => Fault::ImagesRefused,
        Some(404) if says(&["no endpoints found"]) => Fault::Rejected,
        Some(404 | 405) => Fault::WrongAddress,
        // LM Studio answers a wrong path with 200.
        None if says(&["unexpected endpoint"]) => Fault::WrongAddress,
        None if !says(&["invalid_request_error"]) => Fault::Passing,
        _ => Fault::Rejected,
    }
}

/// Outside text as one short line, without the key or anything that could steer a terminal.
fn quote(detail: &str, key: Option<&str>) -> String {
    // Hiding a placeholder key such as "x" would garble the text.
    let detail = key.filter(|key| key.len() > 3).map_or(detail.to_owned(), |key| detail.replace(key, "[key]"));
    let words = detail.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = words.collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.trim_end_matches('.').to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn errors_are_told_apart_across_providers() {
        let said = |message: &str| json!({"error": {"message": message}});
        let typed = |kind: &str, message: &str| json!({"error": {"type": kind, "message": message}});
        for (status, body, fault) in [
            (Some(429), json!({"error": {"code": "insufficient_quota", "message": "Over."}}), Fault::NoCredit),
            (Some(400), said("Your credit balance is too low to access the API."), Fault::NoCredit),
            (None, json!({"error": {"code": 402, "message": "Pay."}}), Fault::NoCredit),
            (Some(429), said("Rate limit reached. Upgrade under billing."), Fault::RateLimited),
            (Some(400), json!([said("API key not valid. Please pass a valid API key.")]), Fault::WrongKey),
            (Some(400), json!({"code": "x", "error": "Incorrect API key provided"}), Fault::WrongKey),
            (Some(400), said("prompt is too long: 210000 tokens > 200000 maximum"), Fault::ContextFull),
            (Some(400), json!({"message": "This model's maximum context length is 4096"}), Fault::ContextFull),
            (Some(500), said("the request exceeds the available context size"), Fault::ContextFull),
            (Some(404), said("model 'qwen' not found"), Fault::UnknownModel),
            (Some(404), typed("not_found_error", "model: claude"), Fault::UnknownModel),
            (Some(404), json!({"detail": "Not Found"}), Fault::WrongAddress),
            (Some(404), typed("not_found_error", "Invalid URL (GET /models)"), Fault::WrongAddress),
            (Some(404), said("No endpoints found that support image input"), Fault::ImagesRefused),
            (Some(400), said("messages[3].content must be a string"), Fault::ImagesRefused),
            (Some(404), said("No endpoints found that support tool use"), Fault::Rejected),
            (Some(400), json!({"error": {"code": "tool_use_failed", "message": "Failed."}}), Fault::Passing),
            (None, typed("overloaded_error", "Overloaded"), Fault::Passing),
            (None, typed("invalid_request_error", "Bad."), Fault::Rejected),
        ] {
            assert_eq!(Failure::reported(status, &body.to_string()).fault, fault, "{body}");
        }
    }

    #[test]
    fn a_quote_is_one_short_line_without_the_key() {
        assert_eq!(quote("Bad key\r\n\u{1b}sk-12345.", Some("sk-12345")), "Bad key [key]");
        let padding = "é".repeat(MAX_QUOTED_CHARACTERS - 4);
        assert_eq!(quote(&format!("{padding}sk-12345"), Some("sk-12345")), format!("{padding}[key…"));
        assert_eq!(Failure::reported(Some(502), "<html>Bad gateway</html>").detail, "HTTP 502");
    }
}
