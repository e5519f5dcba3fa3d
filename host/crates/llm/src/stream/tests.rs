use std::sync::Mutex;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use sideclaw_ports::ModelEvent;
use sideclaw_protocol::chat::{Block, Finish, ToolCall, Usage};
use sideclaw_protocol::settings::Api;

use super::*;
use crate::adapter::adapter_for;

type Outcome = (Vec<ModelEvent>, Result<AssistantMessage, Failure>);

fn read(api: Api, chunks: impl Stream<Item = Bytes> + Unpin, silence: Duration) -> Outcome {
    let events = Mutex::new(Vec::new());
    let on_event = |event| events.lock().unwrap().push(event);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let reply = runtime.block_on(read_events(limited(chunks.map(Ok), silence), adapter_for(api).decoder(), &on_event));
    (events.into_inner().unwrap(), reply)
}

fn read_split(api: Api, bytes: &[u8], sizes: &[usize]) -> Outcome {
    let mut rest = Bytes::copy_from_slice(bytes);
    let chunks =
        sizes.iter().cycle().map_while(|size| (!rest.is_empty()).then(|| rest.split_to(rest.len().min(*size))));
    read(api, stream::iter(chunks), Duration::MAX)
}

/// A whole stream, with the reply and the events that it must give.
fn sample(api: Api, thought: &str, said: &str, newline: &str) -> (Vec<u8>, Outcome) {
    let arguments = json!({"q": said}).to_string();
    let delta = |delta: Value| json!({"choices": [{"delta": delta}]});
    let start =
        |index: u8, block: Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let more = |index: u8, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let (frames, last, opaque) = match api {
        Api::OpenaiChat => {
            let usage =
                json!({"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 4}});
            let frames = vec![
                json!({"choices": [], "prompt_filter_results": []}),
                delta(json!({"reasoning_content": thought, "reasoning": thought, "content": null})),
                delta(json!({"content": said})),
                delta(
                    json!({"tool_calls": [{"index": 0, "id": "a", "function": {"name": "f", "arguments": arguments}}]}),
                ),
                json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}], "usage": usage, "error": null}),
            ];
            (frames, "[DONE]", json!("reasoning_content"))
        }
        Api::Anthropic => {
            let usage = json!({"input_tokens": 2, "cache_read_input_tokens": 4, "cache_creation_input_tokens": 3});
            let frames = vec![
                json!({"type": "message_start", "message": {"usage": usage}}),
                start(0, json!({"type": "thinking", "thinking": ""})),
                more(0, json!({"type": "thinking_delta", "thinking": thought})),
                more(0, json!({"type": "signature_delta", "signature": "s"})),
                start(1, json!({"type": "novelty"})),
                more(1, json!({"type": "novelty_delta", "text": "unseen"})),
                start(2, json!({"type": "text", "text": ""})),
                more(2, json!({"type": "text_delta", "text": said})),
                start(3, json!({"type": "tool_use", "id": "a", "name": "f", "input": {}})),
                more(3, json!({"type": "input_json_delta", "partial_json": arguments})),
                json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 2}}),
            ];
            (frames, r#"{"type":"message_stop"}"#, json!({"signature": "s"}))
        }
    };
    let data = frames.iter().map(Value::to_string).chain([last.to_owned()]);
    let text: String = data.map(|data| format!(": waiting{newline}{newline}data: {data}{newline}{newline}")).collect();
    let blocks = vec![
        Block::Reasoning { text: thought.to_owned(), opaque: Some(opaque) },
        Block::Text { text: said.to_owned() },
        Block::ToolCall(ToolCall { id: "a".to_owned(), name: "f".to_owned(), arguments, opaque: None }),
    ];
    let usage = Usage { input_tokens: 9, cached_tokens: 4, output_tokens: 2 };
    let events = vec![ModelEvent::Reasoning(thought.to_owned()), ModelEvent::Text(said.to_owned())];
    (text.into_bytes(), (events, Ok(AssistantMessage { blocks, finish: Finish::Complete, usage })))
}

const APIS: [Api; 2] = [Api::OpenaiChat, Api::Anthropic];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_split_gives_the_same_events_and_reply(
        thought in "(?s).{1,12}",
        said in "(?s).{1,12}",
        newline in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        sizes in prop::collection::vec(1..40usize, 1..12),
    ) {
        for api in APIS {
            let (bytes, expected) = sample(api, &thought, &said, newline);
            prop_assert_eq!(read_split(api, &bytes, &sizes), expected);
        }
    }
}

#[test]
fn a_stream_cut_anywhere_gives_the_whole_reply_or_fails() {
    for api in APIS {
        let (bytes, (_, whole)) = sample(api, "hm", "é🦀", "\n");
        let replies: Vec<_> = (0..=bytes.len()).map(|end| read_split(api, &bytes[..end], &[usize::MAX]).1).collect();
        let (failed, finished) = replies.split_at(replies.iter().position(Result::is_ok).unwrap());
        assert!(failed.iter().all(|reply| *reply == Err(Failure::new(Fault::EndedEarly, ""))));
        assert!(finished.iter().all(|reply| *reply == whole));
    }
}

#[test]
fn silence_fails_an_unfinished_reply_but_does_not_hold_up_a_finished_one() {
    for api in APIS {
        let (bytes, expected) = sample(api, "hm", "hi", "\n");
        let then_silent = |end: usize| stream::iter([Bytes::copy_from_slice(&bytes[..end])]).chain(stream::pending());
        assert_eq!(read(api, then_silent(200), Duration::from_millis(1)).1.unwrap_err().fault, Fault::Stalled);
        assert_eq!(read(api, then_silent(bytes.len()), Duration::MAX), expected);
    }
}

#[test]
fn an_endless_response_is_refused() {
    let endless = stream::repeat(Bytes::from(vec![b'a'; 1 << 20])).map(Ok);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let failure = runtime.block_on(read_text(limited(endless, Duration::MAX))).unwrap_err();
    assert_eq!(failure, Failure::new(Fault::Unreadable, "it is over 128 MiB"));
}
