//! Our entry in TOML: one table at the end of the file.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item};

use super::NAME;
use super::file::{Format, line_end};

pub struct Toml;

impl Format for Toml {
    fn parse(&self, text: &str) -> Result<Value, String> {
        toml_edit::de::from_str(text).map_err(|error| {
            let line = text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|byte| *byte == b'\n');
            format!("{} on line {}", error.message(), line.count() + 1)
        })
    }

    fn set(&self, text: &str, section: &str, entry: &Value) -> Option<String> {
        let text = self.remove(text, section).unwrap_or_else(|| text.to_owned());
        let end = line_end(&text);
        let fields = toml_edit::ser::to_string(entry).ok()?;
        let table = format!("[{section}.{NAME}]\n{}", fields.trim_end()).replace('\n', end);
        Some(match text.strip_suffix(end) {
            Some(body) => format!("{body}{end}{end}{table}{end}"),
            None if text.is_empty() => table,
            None => format!("{text}{end}{end}{table}"),
        })
    }

    fn remove(&self, text: &str, section: &str) -> Option<String> {
        let document = Document::parse(text).ok()?;
        let mut spans = spans(document.get(section)?.get(NAME)?);
        spans.sort_by_key(|span| span.start);
        let mut kept = String::new();
        let mut position = 0;
        for span in spans {
            let before = text.get(position..text[..span.start].rfind('\n').map_or(0, |newline| newline + 1))?;
            // With the line break before it, and the blank line above a header.
            kept += without_line_end(without_line_end(before));
            position = text[span.end..].find(['\r', '\n']).map_or(text.len(), |length| span.end + length);
        }
        Some(kept + &text[position..])
    }
}

/// Where an item's headers and values are. A client may have added tables of its own under ours.
fn spans(item: &Item) -> Vec<Range<usize>> {
    let Some(table) = item.as_table() else { return item.span().into_iter().collect() };
    let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted());
    let header = header.map(|span| span.start..span.start);
    header.into_iter().chain(table.iter().flat_map(|(_, child)| spans(child))).collect()
}

fn without_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
}
