//! Our entry in JSON with comments. It goes in first, where no comma of the user's has to change.

use jsonc_parser::ast::{self, Object, ObjectProp};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, ParseResult, parse_to_ast};
use serde_json::{Value, json};

use super::NAME;
use super::file::{Format, line_end};

pub struct Json;

/// What is left of a section that we added, as against one that was empty before.
const OUR_EMPTY_SECTION: &str = "{ }";

impl Format for Json {
    fn parse(&self, text: &str) -> Result<Value, String> {
        Ok(parse(text).map_err(|error| error.to_string())?.value.map_or(json!({}), Value::from))
    }

    fn set(&self, text: &str, section: &str, entry: &Value) -> Option<String> {
        let Some(root) = parse(text).ok()?.value else {
            // It may end in a comment.
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { line_end(text) };
            return self.set(&format!("{text}{gap}{{}}{}", line_end(text)), section, entry);
        };
        let root = root.as_object()?;
        let Some(servers) = root.get_object(section) else {
            return Some(insert(text, root, &format!(r#""{section}": {{ "{NAME}": {entry} }}"#)));
        };
        Some(match servers.get(NAME) {
            Some(old) => format!("{}{entry}{}", &text[..old.value.start()], &text[old.value.end()..]),
            None => insert(text, servers, &format!(r#""{NAME}": {entry}"#)),
        })
    }

    fn remove(&self, text: &str, section: &str) -> Option<String> {
        let text = cut(text, |root| root.get_object(section)?.get(NAME))?;
        let is_ours = |servers: &ObjectProp| servers.value.text(&text) == OUR_EMPTY_SECTION;
        Some(cut(&text, |root| root.get(section).filter(|servers| is_ours(servers))).unwrap_or_else(|| text.clone()))
    }
}

fn parse(text: &str) -> Result<ParseResult<'_>, ParseError> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    parse_to_ast(text, &CollectOptions { tokens: true, ..CollectOptions::default() }, &options)
}

fn insert(text: &str, object: &Object, property: &str) -> String {
    let (before, after) = text.split_at(object.start() + 1);
    match object.properties.first() {
        Some(first) => {
            let lead = &text[..first.start()];
            format!("{before}{}{property},{after}", &lead[lead.trim_end().len()..])
        }
        None => format!("{before}{property}{after}"),
    }
}

/// Takes out a property, the space before it and one comma.
fn cut(text: &str, find: impl for<'a> Fn(&'a Object<'a>) -> Option<&'a ObjectProp<'a>>) -> Option<String> {
    let ParseResult { value: Some(ast::Value::Object(root)), tokens: Some(tokens), .. } = parse(text).ok()? else {
        return None;
    };
    let property = find(&root)?.range();
    let previous = tokens.iter().rfind(|token| token.range.end <= property.start)?;
    let next = tokens.iter().find(|token| token.range.start >= property.end)?;
    // After a comment, the line break has to stay.
    let follows_token = text[previous.range.end..property.start].trim().is_empty();
    let start = if follows_token { previous.range.end } else { property.start };
    let (mut before, mut after) = (text[..start].to_owned(), text[property.end..].to_owned());
    if next.token == Token::Comma {
        after.remove(next.range.start - property.end);
    } else if previous.token == Token::Comma {
        before.remove(previous.range.start);
    }
    Some(before + &after)
}
