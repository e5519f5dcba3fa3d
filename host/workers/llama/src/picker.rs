//! Picks each next token. A grammar applies only inside a constrained span, and there it is run over
//! the whole vocabulary only when the model's free choice would break it.

use std::hash::{BuildHasher, RandomState};

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;
use sideclaw_protocol::llama::{Constraint, Sampling};
use sideclaw_protocol::{Problem, Result};

pub struct Picker<'a> {
    model: &'a LlamaModel,
    sampler: LlamaSampler,
    constraint: Option<&'a Constraint>,
    /// Present inside a span.
    grammar: Option<LlamaSampler>,
}

impl<'a> Picker<'a> {
    pub fn new(model: &'a LlamaModel, sampling: &Sampling, constraint: Option<&'a Constraint>) -> Result<Self> {
        const LOOP_GROWTH: f32 = 1.75;
        const FREE_REPEAT_TOKENS: i32 = 6;
        const LOOP_WINDOW_TOKENS: i32 = 512;
        let no_breakers: [&str; 0] = [];
        let sampler = LlamaSampler::chain_simple([
            LlamaSampler::top_k(sampling.top_k),
            LlamaSampler::dry(
                model,
                sampling.loop_penalty,
                LOOP_GROWTH,
                FREE_REPEAT_TOKENS,
                LOOP_WINDOW_TOKENS,
                no_breakers,
            ),
            LlamaSampler::temp(sampling.temperature),
            LlamaSampler::top_p(sampling.top_p, 1),
            LlamaSampler::dist(RandomState::new().hash_one(()) as u32),
        ]);
        let mut picker = Self { model, sampler, constraint, grammar: None };
        if let Some(constraint) = constraint.filter(|constraint| constraint.open.is_empty()) {
            picker.open_span(constraint)?;
        }
        Ok(picker)
    }

    /// `reply` is the text so far. `None` ends it.
    pub fn pick(&mut self, context: &LlamaContext, reply: &str) -> Result<Option<LlamaToken>> {
        let vocabulary = self.model.vocab();
        if let Some(constraint) = self.constraint {
            // A grammar allows the end of the reply exactly when it is complete.
            let closed = self.grammar.take_if(|grammar| allows(grammar, vocabulary.eos())).is_some();
            if closed && constraint.open.is_empty() {
                return Ok(None);
            }
            if self.grammar.is_none() && reply.ends_with(&constraint.open) {
                self.open_span(constraint)?;
            }
        }
        let mut token = select(context.token_data_array(), &mut self.sampler)?;
        if let Some(grammar) = &mut self.grammar {
            if !allows(grammar, token) {
                token = select(context.token_data_array().with_sampler(grammar), &mut self.sampler)?;
            }
            grammar.try_accept(token).map_err(Problem::internal)?;
        }
        self.sampler.accept(token);
        Ok(Some(token).filter(|token| !vocabulary.is_eog(*token)))
    }

    fn open_span(&mut self, constraint: &Constraint) -> Result<()> {
        let json = llama_cpp_2::json_schema_to_grammar(&constraint.schema.to_string()).map_err(Problem::internal)?;
        let grammar = format!("span ::= [ \\n]? root [ \\n]? {:?}\n{json}", constraint.close);
        self.grammar = Some(LlamaSampler::grammar(self.model, &grammar, "span").map_err(Problem::internal)?);
        Ok(())
    }
}

fn select(candidates: LlamaTokenDataArray, sampler: &mut LlamaSampler) -> Result<LlamaToken> {
    candidates.with_sampler(sampler).selected_token().ok_or_else(|| Problem::internal("no token could be chosen"))
}

fn allows(grammar: &mut LlamaSampler, token: LlamaToken) -> bool {
    let only = LlamaTokenDataArray::new(vec![LlamaTokenData::new(token, 0.0, 0.0)], false);
    only.with_sampler(grammar).data[0].logit().is_finite()
}
