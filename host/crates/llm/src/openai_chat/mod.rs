//! OpenAI's Chat Completions API, as its many imitators speak it.

mod calls;
mod reply;
mod request;

use sideclaw_ports::ModelRequest;

use crate::adapter::{Adapter, Decoder, ExtraBody};

pub struct OpenaiChat;

impl Adapter for OpenaiChat {
    fn reply_path(&self) -> &'static str {
        "chat/completions"
    }

    fn models_path(&self) -> &'static str {
        "models"
    }

    fn key_header(&self) -> (&'static str, &'static str) {
        ("authorization", "Bearer ")
    }

    fn fixed_headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn encode(&self, model: &str, extra: &ExtraBody, request: ModelRequest<'_>) -> serde_json::Result<Vec<u8>> {
        request::encode(model, extra, request, false)
    }

    fn encode_alternating(
        &self,
        model: &str,
        extra: &ExtraBody,
        request: ModelRequest<'_>,
    ) -> serde_json::Result<Vec<u8>> {
        request::encode(model, extra, request, true)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<reply::Reply>::default()
    }
}
