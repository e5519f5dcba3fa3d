//! Writes raw nodes as HTML, for choosing selectors. It holds only what is visible.

use sideclaw_protocol::browser::{PageDocument, PageNode};

pub fn write(documents: &[PageDocument]) -> String {
    let mut html = String::new();
    append(documents, 0, &mut html);
    html.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn append(documents: &[PageDocument], index: usize, html: &mut String) {
    for node in documents.get(index).map_or(&[][..], |document| &document.nodes) {
        match node {
            PageNode::Tag(tag) => *html += tag,
            PageNode::Text(text) => *html += &text.replace('&', "&amp;").replace('<', "&lt;"),
            PageNode::Frame(Some(child)) if *child > index => append(documents, *child, html),
            _ => {}
        }
    }
}
