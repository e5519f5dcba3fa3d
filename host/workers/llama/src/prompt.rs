//! Turns messages into tokens. Only the template's own words can become control tokens.
//!
//! llama.cpp reads some markers, such as `<tool_call>`, as single tokens even when told to read
//! plain text. So a seam is put inside each marker that a message holds, and the rendered prompt is
//! tokenised from seam to seam.

use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use serde_json::{Value, json};
use sideclaw_protocol::llama::Prompt;
use sideclaw_protocol::{Problem, ProblemKind, Result};

use crate::template::Template;

/// A noncharacter: Unicode keeps these for a program's internal use.
const SEAM: char = '\u{FDD0}';

pub struct Prompter<'model> {
    model: &'model LlamaModel,
    template: Template,
    /// Each marker, plain and with its seam.
    markers: Vec<(String, String)>,
}

impl<'model> Prompter<'model> {
    pub fn new(model: &'model LlamaModel) -> Result<Self> {
        let source = model.chat_template(None).map_err(unusable)?.to_string().map_err(unusable)?;
        let vocabulary = model.vocab();
        let is_marker = |token: &LlamaToken| {
            vocabulary.attr(*token).intersects(LlamaTokenAttr::Control | LlamaTokenAttr::UserDefined)
        };
        let with_seam = |token| {
            let marker = vocabulary.text(token)?.to_str().ok()?;
            let (head, tail) = marker.split_at(marker.char_indices().nth(1)?.0);
            Some((marker.to_owned(), format!("{head}{SEAM}{tail}")))
        };
        let markers = (0..model.n_vocab()).map(LlamaToken).filter(is_marker).filter_map(with_seam).collect();
        Ok(Self { model, template: Template::new(source).map_err(unusable)?, markers })
    }

    pub fn render(&self, prompt: &Prompt) -> Result<String> {
        let mut variables = json!({"messages": prompt.messages, "tools": prompt.tools, "add_generation_prompt": true});
        self.add_seams(&mut variables);
        self.template.render(&variables).map_err(unusable)
    }

    pub fn tokenize(&self, rendered: &str) -> Vec<LlamaToken> {
        let vocabulary = self.model.vocab();
        let pieces = rendered.split(SEAM).enumerate();
        pieces.flat_map(|(index, piece)| vocabulary.tokenize(piece.as_bytes(), index == 0, true)).collect()
    }

    fn add_seams(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.add_seams_to_text(text),
            Value::Array(values) => values.iter_mut().for_each(|value| self.add_seams(value)),
            Value::Object(fields) => {
                for (mut key, mut value) in std::mem::take(fields) {
                    self.add_seams_to_text(&mut key);
                    self.add_seams(&mut value);
                    fields.insert(key, value);
                }
            }
            _ => {}
        }
    }

    fn add_seams_to_text(&self, text: &mut String) {
        for (marker, seamed) in &self.markers {
            if text.contains(marker) {
                *text = text.replace(marker, seamed);
            }
        }
    }
}

fn unusable(error: impl std::fmt::Display) -> Problem {
    Problem::new(
        ProblemKind::Worker,
        format!("The local model's chat template cannot be used: {error}."),
        "Name another model as local_model in config.toml, or add a provider.",
    )
}
