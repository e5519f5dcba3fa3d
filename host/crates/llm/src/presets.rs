//! The providers that need no address typed in, and what is known of their models. The data is in `presets.json`.

use std::sync::LazyLock;

use serde::Deserialize;
use sideclaw_protocol::provider::Preset;
use sideclaw_protocol::settings::Provider;

use crate::adapter::ExtraBody;

const DEFAULT_CONTEXT_TOKENS: u32 = 128_000;

static ROWS: LazyLock<Vec<Row>> =
    LazyLock::new(|| serde_json::from_str(include_str!("presets.json")).expect("a test reads the presets"));

#[derive(Deserialize)]
struct Row {
    #[serde(flatten)]
    preset: Preset,
    #[serde(default)]
    families: Vec<Family>,
}

/// The models whose ids start with one of the prefixes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Family {
    prefixes: Vec<String>,
    context: Option<u32>,
    vision: Option<bool>,
    extra_body: Option<ExtraBody>,
}

/// Defaults for what a provider's settings leave out.
#[derive(Debug, PartialEq)]
pub struct Known {
    pub context_tokens: u32,
    pub vision: bool,
    pub extra_body: ExtraBody,
}

pub fn all() -> Vec<Preset> {
    ROWS.iter().map(|row| row.preset.clone()).collect()
}

/// A preset's data holds only for its own API and address, exactly.
pub fn known_about(provider: &Provider) -> Known {
    let family = ROWS
        .iter()
        .filter(|row| row.preset.api == provider.api && row.preset.base_url == provider.base_url)
        .flat_map(|row| &row.families)
        .find(|family| family.prefixes.iter().any(|prefix| provider.model.starts_with(prefix)));
    Known {
        context_tokens: family.and_then(|family| family.context).unwrap_or(DEFAULT_CONTEXT_TOKENS),
        vision: family.and_then(|family| family.vision).unwrap_or(true),
        extra_body: family.and_then(|family| family.extra_body.clone()).unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use sideclaw_protocol::settings::Api;

    use super::*;
    use crate::normalize;

    #[test]
    fn presets_are_valid_and_those_with_a_key_need_nothing_else() {
        for preset in all() {
            assert_eq!(normalize::name(&preset.name).unwrap(), preset.name);
            assert_eq!(normalize::base_url(&preset.base_url, preset.api).unwrap(), preset.base_url);
            assert_eq!(preset.key_url.is_some(), preset.model.is_some(), "{}", preset.name);
        }
    }

    #[test]
    fn the_suggested_models_that_take_no_images_are_known() {
        let text_only = all().into_iter().filter(|Preset { api, base_url, model, .. }| {
            let (base_url, model) = (base_url.clone(), model.clone().unwrap_or_default());
            !known_about(&Provider { api: *api, base_url, model, context: None, vision: None, extra_body: None }).vision
        });
        assert_eq!(text_only.map(|preset| preset.name).collect::<Vec<_>>(), ["groq", "venice"]);
    }

    #[test]
    fn a_quirk_holds_only_for_its_models_at_its_address() {
        let extra_fields = |base_url: &str, model: &str| {
            let (base_url, model) = (base_url.to_owned(), model.to_owned());
            let provider =
                Provider { api: Api::OpenaiChat, base_url, model, context: None, vision: None, extra_body: None };
            known_about(&provider).extra_body.into_keys().collect::<Vec<_>>()
        };
        assert_eq!(extra_fields("https://api.openai.com/v1", "gpt-5.6-luna"), ["reasoning_effort"]);
        assert!(extra_fields("https://api.openai.com/v1", "gpt-4.1").is_empty());
        assert!(extra_fields("https://api.openai.com.test/v1", "gpt-5.6-luna").is_empty());
    }
}
