//! Anthropic's Messages API.

mod reply;
mod request;

use sideclaw_ports::ModelRequest;

use crate::adapter::{Adapter, Decoder, ExtraBody};

pub struct Anthropic;

impl Adapter for Anthropic {
    fn reply_path(&self) -> &'static str {
        "messages"
    }

    fn models_path(&self) -> &'static str {
        "models?limit=1000"
    }

    fn key_header(&self) -> (&'static str, &'static str) {
        ("x-api-key", "")
    }

    fn fixed_headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2023-06-01")]
    }

    fn encode(&self, model: &str, extra: &ExtraBody, request: ModelRequest<'_>) -> serde_json::Result<Vec<u8>> {
        request::encode(model, extra, request)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<reply::Reply>::default()
    }
}
