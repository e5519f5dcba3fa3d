use std::sync::Mutex;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The blocks in short. It also checks that the events add up to them.
fn parse(first: Part, pieces: &[&str]) -> Vec<String> {
    let streamed = Mutex::new([String::new(), String::new()]);
    let on_event = |event| match event {
        ModelEvent::Reasoning(text) => streamed.lock().unwrap()[0].push_str(&text),
        ModelEvent::Text(text) => streamed.lock().unwrap()[1].push_str(&text),
        other => panic!("{other:?}"),
    };
    let mut parser = ReplyParser::new(first, &on_event);
    pieces.iter().for_each(|piece| parser.push(piece));
    let mut kept = [String::new(), String::new()];
    let shorten = |block| match block {
        Block::Reasoning { text, .. } => {
            kept[0].push_str(&text);
            format!("thinks {text}")
        }
        Block::Text { text } => {
            kept[1].push_str(&text);
            format!("says {text}")
        }
        Block::ToolCall(call) => format!("calls {} {}", call.name, call.arguments),
    };
    let blocks = parser.finish().into_iter().map(shorten).collect();
    assert_eq!(*streamed.lock().unwrap(), kept);
    blocks
}

#[test]
fn replies_are_split_into_their_parts() {
    let call = |arguments| format!("<tool_call>\n{{\"name\": \"f\", \"arguments\": {arguments}}}\n</tool_call>");
    let cases: [(&str, &[&str]); 8] = [
        (" a < b\n\n<tool ", &["says a < b\n\n<tool"]),
        ("<think>\nHm <tool_call>\n</think>\n\nYes.", &["thinks Hm <tool_call>", "says Yes."]),
        ("<think>\n\n</think>\n\nA <think> tag.", &["says A <think> tag."]),
        ("<think>Cut o", &["thinks Cut o"]),
        (
            &format!("First.\n{}\n{}", call("{}"), call("{\"a\": 1}")),
            &["says First.", "calls f {}", "calls f {\"a\": 1}"],
        ),
        (&call("{\"a\": \"</tool_call><tool_call>\"}"), &["calls f {\"a\": \"</tool_call><tool_call>\"}"]),
        (&format!("{} Done.", call("{}")), &["calls f {}", "says Done."]),
        ("<tool_call>\n{\"name\": \"f\", \"argu", &["says <tool_call>\n{\"name\": \"f\", \"argu"]),
    ];
    for (reply, expected) in cases {
        assert_eq!(parse(Part::Start, &[reply]), expected, "{reply}");
    }
}

#[test]
fn a_simple_model_makes_a_call_only_when_asked_for_one() {
    let call = r#"{"name": "f", "arguments": {}}"#;
    assert_eq!(parse(Part::Calls, &[call]), ["calls f {}"]);
    assert_eq!(parse(Part::OnlyWords, &[CALL_OPEN, call]), [format!("says {CALL_OPEN}{call}")]);
}

const FRAGMENTS: &[&str] = &[
    THINK_OPEN,
    THINK_CLOSE,
    CALL_OPEN,
    CALL_CLOSE,
    "<",
    "</t",
    "<tool",
    " ",
    "\n",
    "é😀",
    "word",
    r#"{"name": "f", "arguments": {"a": "</tool_call>"}}"#,
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, cases: 2000, ..Default::default() })]

    #[test]
    fn how_a_reply_is_split_makes_no_difference(
        first in prop::sample::select(&[Part::Start, Part::Reasoning, Part::OnlyWords][..]),
        fragments in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..12),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..30),
    ) {
        let reply = fragments.concat();
        let mut ends: Vec<_> = cuts.iter().map(|cut| reply.floor_char_boundary(cut.index(reply.len() + 1))).collect();
        ends.extend([0, reply.len()]);
        ends.sort_unstable();
        let pieces: Vec<_> = ends.windows(2).map(|ends| &reply[ends[0]..ends[1]]).collect();
        prop_assert_eq!(parse(first, &pieces), parse(first, &[&reply]));
    }
}
