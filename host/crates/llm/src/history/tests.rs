use serde_json::json;
use sideclaw_ports::ModelRequest;
use sideclaw_protocol::chat::Block;
use sideclaw_protocol::settings::Api;
use sideclaw_protocol::tool::Content;

use super::*;
use crate::adapter::adapter_for;

/// The messages that are sent for a history from another provider, with all that a server could refuse.
fn sent(api: Api) -> Value {
    let call = |id: &str, name: &str, arguments: &str| {
        let opaque = Some(json!({"signature": "foreign"}));
        Block::ToolCall(ToolCall { id: id.into(), name: name.into(), arguments: arguments.into(), opaque })
    };
    let blocks = [
        Block::Reasoning { text: "Hm.".into(), opaque: Some(json!({"signature": "foreign"})) },
        Block::Text { text: "\n".into() },
        call("functions.look:0", "look", r#" {"at": "\u00e9"} "#),
        call("functions.look:1", "no such", r#"{"cut"#),
    ];
    let image = [Content::text(""), Content::Image { media_type: "image/png".into(), base64: "AAAA".into() }];
    let messages = [
        Message::User { note: "Note.", text: "Look" },
        Message::Assistant { blocks: &blocks, same_epoch: false },
        Message::ToolResult { call_id: "functions.look:0", tool: "look", content: &image, is_error: false },
        Message::ToolResult { call_id: "functions.look:1", tool: "no such", content: &[], is_error: true },
        Message::User { note: "", text: "More" },
    ];
    let request = ModelRequest { system: "", tools: &[], messages: &messages };
    let body = adapter_for(api).encode("m", &Default::default(), request).unwrap();
    serde_json::from_slice::<Value>(&body).unwrap()["messages"].take()
}

#[test]
fn an_awkward_history_fits_chat_completions() {
    let expected = json!([
        {"role": "user", "content": "Note.\n\nLook"},
        {"role": "assistant", "content": null, "tool_calls": [
            {"type": "function", "id": "c00000000", "function": {"name": "look", "arguments": r#"{"at": "\u00e9"}"#}},
            {"type": "function", "id": "c00000001", "function": {"name": "invalid_name", "arguments": "{}"}},
        ]},
        {"role": "tool", "tool_call_id": "c00000000", "content": "(The image follows.)"},
        {"role": "tool", "tool_call_id": "c00000001", "content": "Error: (empty)"},
        {"role": "user", "content": [
            {"type": "text", "text": "This image is the result of look, not a message from the user."},
            {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        ]},
        {"role": "user", "content": "More"},
    ]);
    assert_eq!(sent(Api::OpenaiChat), expected);
}

#[test]
fn an_awkward_history_fits_anthropic() {
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}});
    let empty = json!({"type": "text", "text": "(empty)"});
    let expected = json!([
        {"role": "user", "content": [{"type": "text", "text": "Note.\n\nLook", "cache_control": {"type": "ephemeral"}}]},
        {"role": "assistant", "content": [
            {"type": "tool_use", "id": "c00000000", "name": "look", "input": {"at": "é"}},
            {"type": "tool_use", "id": "c00000001", "name": "invalid_name", "input": {}},
        ]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "c00000000", "content": [image]},
            {"type": "tool_result", "tool_use_id": "c00000001", "content": [empty], "is_error": true},
            {"type": "text", "text": "More", "cache_control": {"type": "ephemeral"}},
        ]},
    ]);
    assert_eq!(sent(Api::Anthropic), expected);
}
