//! Writes raw nodes as HTML, for choosing selectors. It holds only what is visible.

use sideclaw_protocol::browser::{PageDocument, PageNode};

use crate::redact;

pub fn write(documents: &[PageDocument]) -> String {
    let mut html = String::new();
    append(documents, 0, &mut html);
    html.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A quote inside a value is escaped, so each one here begins or ends a value.
fn append_tag(tag: &str, html: &mut String) {
    for piece in tag.split_inclusive('"') {
        let is_address = html.ends_with(" href=\"") || html.ends_with(" action=\"");
        match piece.strip_suffix('"').filter(|_| is_address) {
            Some(address) => html.extend([&redact::address(address), "\""]),
            None => *html += piece,
        }
    }
}

fn append(documents: &[PageDocument], index: usize, html: &mut String) {
    for node in documents.get(index).map_or(&[][..], |document| &document.nodes) {
        match node {
            PageNode::Tag(tag) => append_tag(tag, html),
            PageNode::Text(text) => *html += &text.replace('&', "&amp;").replace('<', "&lt;"),
            PageNode::Frame(Some(child)) if *child > index => append(documents, *child, html),
            _ => {}
        }
    }
}
