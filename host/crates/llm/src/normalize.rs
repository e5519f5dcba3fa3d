//! Checks a provider as people type or paste it, and gives it one spelling. No error repeats the
//! input, since a key may have been pasted into the wrong field.

use secrecy::SecretString;
use sideclaw_protocol::settings::{Api, LOCAL, Provider};
use sideclaw_protocol::{Problem, Result};
use url::{Host, Url};

const MAX_NAME_LENGTH: usize = 40;
const MAX_MODEL_LENGTH: usize = 500;
const MAX_KEY_LENGTH: usize = 8192;
const MIN_CONTEXT_TOKENS: u32 = 1024;
const ENDPOINTS: [&str; 4] = ["/chat/completions", "/messages", "/responses", "/models"];
const OWN_FIELDS: [&str; 5] = ["model", "messages", "system", "tools", "stream"];

pub fn name(name: &str) -> Result<String> {
    let name = name.trim();
    if name.eq_ignore_ascii_case(LOCAL) {
        return Err(Problem::bad_input(
            "The name \"local\" stands for the model on this computer.",
            "Give the provider another name, such as \"my-server\".",
        ));
    }
    let allowed = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    if !name.starts_with(char::is_alphanumeric) || name.chars().count() > MAX_NAME_LENGTH || !name.chars().all(allowed)
    {
        return Err(Problem::bad_input(
            "That is not a valid name for a provider.",
            format!("Use up to {MAX_NAME_LENGTH} letters, digits, dots, dashes or underscores, as in \"work\"."),
        ));
    }
    Ok(name.to_owned())
}

/// Everything but the model, which is not yet chosen when models are listed.
pub fn connection(provider: Provider) -> Result<Provider> {
    if provider.context.is_some_and(|tokens| tokens < MIN_CONTEXT_TOKENS) {
        return Err(Problem::bad_input(
            format!("A context of under {MIN_CONTEXT_TOKENS} tokens is too small to work with."),
            "Give the size in tokens, such as 128000, or leave it out.",
        ));
    }
    if let Some(field) = provider.extra_body.iter().flatten().find(|(field, _)| OWN_FIELDS.contains(&field.as_str())) {
        return Err(Problem::bad_input(
            format!("extra_body sets `{}`, which Sideclaw sets itself.", field.0),
            "Take it out of extra_body.",
        ));
    }
    Ok(Provider { base_url: base_url(&provider.base_url, provider.api)?, ..provider })
}

pub fn provider(provider: Provider) -> Result<Provider> {
    let provider = connection(provider)?;
    let model = provider.model.trim().to_owned();
    if model.is_empty() || model.len() > MAX_MODEL_LENGTH || model.contains(char::is_control) {
        return Err(Problem::bad_input(
            "The model's id is missing or not valid.",
            "Enter the id as the provider lists it.",
        ));
    }
    Ok(Provider { model, ..provider })
}

pub fn base_url(text: &str, api: Api) -> Result<String> {
    let wrong = |how: &str| {
        Problem::bad_input(
            format!("The base URL {how}."),
            "Enter an address such as https://api.example.com/v1, and any key in its own field.",
        )
    };
    let text = text.trim().trim_matches(['"', '\'']);
    let parsed = if text.contains("://") { Url::parse(text) } else { with_scheme(text) };
    let mut url = parsed.map_err(|error| wrong(&format!("is not an address: {error}")))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(wrong("must start with http:// or https://"));
    }
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(wrong("holds a login or a query, which would be saved unencrypted"));
    }
    url.set_fragment(None);
    let path = url.path().trim_end_matches('/');
    let path = ENDPOINTS.iter().find_map(|endpoint| path.strip_suffix(endpoint)).unwrap_or(path);
    // Anthropic's own clients add /v1, so its documentation and its imitators' leave that out.
    let version = if api == Api::Anthropic && !path.ends_with("/v1") { "/v1" } else { "" };
    Ok(format!("{}{path}{version}", url.origin().ascii_serialization()))
}

/// A server on this computer or at a private address seldom has a certificate.
fn with_scheme(text: &str) -> Result<Url, url::ParseError> {
    let plain = Url::parse(&format!("http://{text}"))?;
    match plain.host() {
        Some(Host::Domain("localhost")) => Ok(plain),
        Some(Host::Ipv4(address)) if address.is_loopback() || address.is_private() => Ok(plain),
        Some(Host::Ipv6(address)) if address.is_loopback() => Ok(plain),
        _ => Url::parse(&format!("https://{text}")),
    }
}

/// `None` for an empty key.
pub fn key(text: &str) -> Result<Option<SecretString>> {
    let key = text.trim_matches(|c: char| c.is_whitespace() || "\"'\u{feff}\u{200b}".contains(c));
    let key = key.strip_prefix("Bearer ").unwrap_or(key);
    if key.len() > MAX_KEY_LENGTH || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Problem::bad_input(
            "The key has a space, a line break or an unusual character in it, or is far too long.",
            "Copy it again from the provider's site, with nothing around it.",
        ));
    }
    Ok((!key.is_empty()).then(|| key.into()))
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    #[test]
    fn pasted_addresses_get_one_spelling() {
        for (api, pasted, expected) in [
            (Api::OpenaiChat, " https://API.example.com:443/v1/ \n", "https://api.example.com/v1"),
            (Api::OpenaiChat, "\"https://example.com/api/v1/chat/completions\"", "https://example.com/api/v1"),
            (Api::OpenaiChat, "example.com/v1#top", "https://example.com/v1"),
            (Api::OpenaiChat, "localhost:1234", "http://localhost:1234"),
            (Api::OpenaiChat, "192.168.1.5:8000/v1/models", "http://192.168.1.5:8000/v1"),
            (Api::OpenaiChat, "[::1]:8080/v1", "http://[::1]:8080/v1"),
            (Api::Anthropic, "https://example.com", "https://example.com/v1"),
            (Api::Anthropic, "https://example.com/anthropic/v1/messages", "https://example.com/anthropic/v1"),
        ] {
            assert_eq!(base_url(pasted, api).unwrap(), expected);
            assert_eq!(base_url(expected, api).unwrap(), expected);
        }
    }

    #[test]
    fn a_bad_address_is_refused_without_being_repeated() {
        for text in ["", "secret words", "ftp://secret.test", "https://a:secret@b.test", "https://b.test/v1?key=secret"]
        {
            let problem = base_url(text, Api::OpenaiChat).unwrap_err();
            assert!(!problem.to_string().contains("secret"), "{problem}");
        }
    }

    #[test]
    fn names_are_single_words_other_than_local() {
        assert_eq!(name(" büro-2.eu ").unwrap(), "büro-2.eu");
        for text in ["", "Local", "a b", "a/b", "-a", &"a".repeat(41)] {
            assert!(name(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_key_loses_what_was_copied_around_it() {
        for text in ["sk-1", " sk-1\r\n", "\u{feff}\"sk-1\"\u{a0}", "Bearer sk-1"] {
            assert_eq!(key(text).unwrap().unwrap().expose_secret(), "sk-1");
        }
        assert!(key(" \n").unwrap().is_none());
        for text in ["sk 1", "sk-1\nsk-2", "sk-…1"] {
            assert!(key(text).is_err(), "{text}");
        }
    }
}
