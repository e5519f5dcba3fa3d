//! Writes raw nodes as lines: the page's text, with each control on a line of its own.
//!
//! Only a control's line starts with `[e`, whatever the page says.

use std::fmt::Write;

use sideclaw_protocol::browser::{Control, PageDocument, PageNode};

use super::Mode;
use crate::redact;
use crate::report::{quoted, split_at_word};

const MAX_NAME: usize = 100;
const MAX_VALUE: usize = 80;
const MAX_OPTIONS: usize = 25;

pub type Uids<'a> = &'a mut dyn FnMut(&str, u64) -> u64;

pub fn write(documents: &[PageDocument], mode: Mode, uids: Uids) -> String {
    let mut writer =
        Writer { documents, mode, uids, lines: Vec::new(), text: String::new(), within: Within::default() };
    writer.document(0);
    let mut lines = writer.lines;
    match mode {
        Mode::Controls => lines.retain(|line| line.control.is_some()),
        Mode::Text => lines.sort_by_key(|line| !line.main),
        _ => drop_repeated_labels(&mut lines),
    }
    lines.into_iter().map(|line| line.text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

struct Line<'a> {
    text: String,
    control: Option<&'a Control>,
    main: bool,
}

#[derive(Clone, Copy, Default)]
struct Within<'a> {
    main: bool,
    row: bool,
    preformatted: bool,
    /// The part of a control's name that its line shows, so that its content need not repeat it.
    said: &'a str,
}

struct Writer<'a, 'u> {
    documents: &'a [PageDocument],
    mode: Mode,
    uids: Uids<'u>,
    lines: Vec<Line<'a>>,
    /// The line being written.
    text: String,
    within: Within<'a>,
}

impl<'a> Writer<'a, '_> {
    fn document(&mut self, index: usize) {
        let Some(document) = self.documents.get(index) else { return };
        let outside = self.within;
        let mut open: Vec<(&PageNode, Within)> = Vec::new();
        let mut first_cell = true;
        // A heading's mark waits for its first words, which may be a link.
        let mut heading = 0;
        let mut nodes = document.nodes.iter();
        while let Some(node) = nodes.next() {
            let before = self.within;
            match node {
                PageNode::Text(text) => {
                    if heading > 0 && !text.trim().is_empty() {
                        self.mark_heading(std::mem::take(&mut heading));
                        self.push_text(text.trim_start());
                    } else {
                        self.push_text(text);
                    }
                }
                PageNode::Image(alt) if self.mode == Mode::A11y && !self.within.said.contains(alt.as_str()) => {
                    self.push_text(&format!(" (image: {alt}) "));
                }
                PageNode::Image(_) | PageNode::Tag(_) => {}
                PageNode::Frame(child) => self.frame(child.filter(|&child| child > index)),
                PageNode::End => {
                    let Some((closed, outer)) = open.pop() else { continue };
                    match closed {
                        PageNode::Cell => {}
                        PageNode::Control(control) if self.mode == Mode::Text => self.set_apart(control),
                        PageNode::Dialog => self.note("(end of dialog)"),
                        PageNode::Heading(_) => heading = 0,
                        _ => self.end_line(),
                    }
                    self.within = outer;
                }
                PageNode::Control(control) if self.mode == Mode::Text => self.control_as_text(control),
                PageNode::Control(control) => {
                    self.control(&document.document_id, control);
                    if let Some((length, rest)) = content_after_name(control, nodes.as_slice()) {
                        nodes.nth(length);
                        self.push_text(&rest);
                        if !rest.is_empty() {
                            self.end_line();
                        }
                        continue;
                    }
                    self.within.said = split_at_word(&control.name, MAX_NAME).0;
                }
                PageNode::Heading(level) => heading = *level,
                PageNode::Row => {
                    self.end_line();
                    (self.within.row, first_cell) = (true, true);
                }
                PageNode::Cell => {
                    if self.within.row && !std::mem::take(&mut first_cell) {
                        self.push_text(" | ");
                    }
                }
                PageNode::Preformatted => self.within.preformatted = true,
                PageNode::Main => {
                    self.end_line();
                    self.within.main = true;
                }
                PageNode::Dialog => self.note("(dialog)"),
            }
            if opens(node) {
                open.push((node, before));
            }
        }
        self.end_line();
        self.within = outside;
    }

    fn mark_heading(&mut self, level: u8) {
        if self.mode == Mode::A11y && self.text.is_empty() {
            self.text = "#".repeat(level.into()) + " ";
        }
    }

    fn frame(&mut self, child: Option<usize>) {
        self.end_line();
        match child {
            Some(child) => self.document(child),
            None => self.note("(a frame that cannot be read)"),
        }
    }

    fn note(&mut self, note: &str) {
        self.end_line();
        if self.mode == Mode::A11y {
            self.lines.push(Line { text: note.to_owned(), control: None, main: self.within.main });
        }
    }

    fn push_text(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '\n' if !self.within.row => self.end_line(),
                '\u{200b}' | '\u{feff}' | '\u{ad}' | '\u{e0000}'..='\u{e007f}' => {}
                ' ' | '\t' if self.within.preformatted => self.text.push(character),
                _ if !character.is_whitespace() && !character.is_control() => self.text.push(character),
                _ if self.text.is_empty() || self.text.ends_with(' ') => {}
                _ => self.text.push(' '),
            }
        }
    }

    fn end_line(&mut self) {
        let mut text = std::mem::take(&mut self.text);
        text.truncate(text.trim_end().len());
        if text.is_empty() {
            return;
        }
        // Punctuation after a link is not worth a line.
        let is_separator = text.len() <= 12 && text.chars().all(|mark| " .,;:|()·•/".contains(mark));
        if is_separator
            && let Some(last) = self.lines.last_mut()
            && last.control.is_some()
        {
            if self.mode == Mode::A11y {
                last.text += if text.starts_with(['.', ',', ';', ':', ')']) { "" } else { " " };
                last.text += &text;
            }
            return;
        }
        if text.trim_start().starts_with("[e") {
            text.insert(0, '\\');
        }
        self.lines.push(Line { text, control: None, main: self.within.main });
    }

    fn control_as_text(&mut self, control: &Control) {
        self.set_apart(control);
        self.push_text(control.value.as_deref().unwrap_or_default());
    }

    /// A link is part of its sentence, but two buttons side by side are not one word.
    fn set_apart(&mut self, control: &Control) {
        if control.role != "link" {
            self.push_text(" ");
        }
    }

    fn control(&mut self, document: &str, control: &'a Control) {
        self.end_line();
        let mut text = format!("[e{}] {}", (self.uids)(document, control.element), control.role);
        if !control.name.is_empty() {
            let _ = write!(text, " {}", quoted(split_at_word(&redact::text(&control.name), MAX_NAME).0));
        }
        if let Some(states) = &control.states {
            let _ = write!(text, " {states}");
        }
        if let Some(value) = &control.value {
            let value = redact::text(value);
            let (shown, rest) = split_at_word(&value, MAX_VALUE);
            let _ = write!(text, " value={}{}", quoted(shown), if rest.is_empty() { "" } else { "…" });
        }
        if let Some(options) = &control.options {
            let shown: Vec<_> =
                options.iter().take(MAX_OPTIONS).map(|label| split_at_word(label, MAX_NAME).0).collect();
            let _ = write!(text, " options={}", quoted(&shown.join(" | ")));
            if options.len() > shown.len() {
                let _ = write!(text, " and {} more", options.len() - shown.len());
            }
        }
        if let Some(bounds) = control.bounds {
            let [x, y, width, height] =
                [bounds.x, bounds.y, bounds.width, bounds.height].map(|part| part.round() as i64);
            let _ = write!(text, " bbox={x},{y},{width},{height}");
        }
        self.lines.push(Line { text, control: Some(control), main: self.within.main });
    }
}

fn opens(node: &PageNode) -> bool {
    use PageNode::{End, Frame, Image, Tag, Text};
    !matches!(node, Text(_) | Image(_) | Tag(_) | Frame(_) | End)
}

/// For a control whose content is only what its name says: how many nodes that content has, and the
/// words that did not fit on the control's line.
fn content_after_name(control: &Control, nodes: &[PageNode]) -> Option<(usize, String)> {
    let (mut content, mut depth) = (String::new(), 0);
    for (index, node) in nodes.iter().enumerate() {
        match node {
            PageNode::Text(text) => content += text,
            PageNode::Control(_) | PageNode::Frame(_) => return None,
            PageNode::End if depth == 0 => {
                let content = content.split_whitespace().collect::<Vec<_>>().join(" ");
                let (name, content) = (redact::text(&control.name), redact::text(&content));
                let said = split_at_word(&name, MAX_NAME).0;
                if said.to_lowercase().contains(&content.to_lowercase()) {
                    return Some((index, String::new()));
                }
                let rest = content.strip_prefix(said).filter(|_| !said.is_empty() && said.len() < name.len())?;
                return Some((index, rest.to_owned()));
            }
            PageNode::End => depth -= 1,
            other => depth += usize::from(opens(other)),
        }
    }
    None
}

/// A field's label stands beside it as text, and is its name as well.
fn drop_repeated_labels(lines: &mut [Line]) {
    let bare = |text: &str| text.trim_matches(|mark: char| mark.is_whitespace() || mark == ':').to_owned();
    for index in 0..lines.len() {
        let Some(control) = lines[index].control else { continue };
        if matches!(control.role.as_str(), "link" | "button") || control.name.len() > MAX_NAME {
            continue;
        }
        let name = bare(&control.name);
        let repeats =
            |other: &usize| lines.get(*other).is_some_and(|line| line.control.is_none() && bare(&line.text) == name);
        if let Some(label) = [index.wrapping_sub(1), index + 1].into_iter().find(repeats) {
            lines[label].text.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn node() -> impl Strategy<Value = PageNode> {
        let words = || "([a-zé]{1,9}[ \n]|\\[e1\\] |[\"\\\\|.\r\u{2028}] ){0,30}";
        let control =
            |(name, value)| PageNode::Control(Control { role: "textbox".into(), name, value, ..Control::default() });
        let marks = [
            PageNode::Row,
            PageNode::Cell,
            PageNode::Preformatted,
            PageNode::Main,
            PageNode::Dialog,
            PageNode::Heading(2),
        ];
        prop_oneof![
            4 => words().prop_map(PageNode::Text),
            1 => words().prop_map(PageNode::Image),
            2 => (words(), proptest::option::of(words())).prop_map(control),
            2 => proptest::sample::select(marks.to_vec()),
            4 => Just(PageNode::End),
            1 => proptest::option::of(0..3usize).prop_map(PageNode::Frame),
        ]
    }

    fn outline(nodes: &[PageNode], mode: Mode) -> String {
        let mut last = 0;
        let documents = [PageDocument { nodes: nodes.to_vec(), ..PageDocument::default() }];
        write(&documents, mode, &mut |_, _| {
            last += 1;
            last
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_control_has_one_line_and_no_text_passes_for_one(nodes in proptest::collection::vec(node(), 0..25)) {
            let controls = nodes.iter().filter(|node| matches!(node, PageNode::Control(_))).count();
            let expected: Vec<_> = (1..=controls).map(|uid| format!("[e{uid}]")).collect();
            for mode in [Mode::A11y, Mode::Controls] {
                let text = outline(&nodes, mode);
                let starts = text.split(['\n', '\r', '\u{2028}']).filter_map(|line| line.split_whitespace().next());
                prop_assert_eq!(starts.filter(|start| start.starts_with("[e")).collect::<Vec<_>>(), expected.clone());
            }
        }

        #[test]
        fn no_word_is_lost_and_no_line_is_blank(nodes in proptest::collection::vec(node(), 0..25)) {
            for mode in [Mode::A11y, Mode::Text] {
                let text = outline(&nodes, mode);
                prop_assert!(text.lines().all(|line| !line.trim().is_empty()));
                for node in &nodes {
                    let PageNode::Text(words) = node else { continue };
                    for word in words.split_whitespace().filter(|word| word.chars().all(char::is_alphabetic)) {
                        prop_assert!(text.contains(word), "{word} is missing from {text}");
                    }
                }
            }
        }
    }
}
