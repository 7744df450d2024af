//! OpenAI's API as it is on the wire, and the APIs that are not spoken.

use crate::support::server::{Server, post};
use crate::support::{Folder, repository};
use serde_json::{Value, json};

pub const CHAT: &str = "/v1/chat/completions";
pub const SCRIPTED: &str = "This answer is scripted. No model read the prompt.";

/// A request with one question, and `fields` on top.
pub fn chat(fields: Value) -> Value {
    let mut body = json!({"model": "any", "messages": [{"role": "user", "content": "What is the capital of France?"}]});
    for (name, value) in fields.as_object().unwrap() {
        body[name] = value.clone();
    }
    body
}

pub fn stored_cassette() -> Server {
    let path = repository("tests/formats/cassette.jsonl");
    Server::endpoint(&["--cassette", path.to_str().unwrap()])
}

#[test]
fn a_completion_has_its_own_id_a_time_and_three_counts() {
    let endpoint = Server::endpoint(&[]);
    let parts = json!([{"type": "text", "text": "Name it."}, {"type": "image_url", "image_url": {"url": "data:,"}}]);
    let messages = json!([{"role": "system", "content": "Be very brief."}, {"role": "user", "content": parts}]);
    let [first, second] = [CHAT, "/chat/completions"]
        .map(|path| endpoint.post(path, json!({"messages": messages})).json);
    assert!(first["id"].as_str().unwrap().starts_with("chatcmpl-"));
    assert_ne!(first["id"], second["id"]);
    assert!((1_700_000_000..10_000_000_000).contains(&first["created"].as_u64().unwrap()));
    assert_eq!(first["object"], "chat.completion");
    assert_eq!(first["choices"], second["choices"]);
    assert_eq!(
        first["usage"],
        json!({"prompt_tokens": 5, "completion_tokens": 9, "total_tokens": 14})
    );
}

#[test]
fn a_chat_needs_content_but_not_text() {
    let endpoint = Server::endpoint(&[]);
    let picture = json!([{"role": "user", "content": [{"type": "image_url"}]}]);
    for (messages, status) in [
        (picture, 200),
        (json!([]), 400),
        (json!(["hi"]), 400),
        (json!("hi"), 400),
    ] {
        assert_eq!(
            endpoint.post(CHAT, json!({"messages": messages})).status,
            status,
            "{messages}"
        );
    }
}

#[test]
fn an_error_has_a_type_and_keeps_its_code() {
    let endpoint = Server::endpoint(&["--script", "429"]);
    assert_eq!(
        endpoint.post(CHAT, chat(json!({"stream": true}))).json,
        json!({"error": {"message": "a scripted failure", "type": "rate_limit_error", "param": null, "code": "429"}})
    );
}

#[test]
fn the_models_are_those_that_answer() {
    let folder = Folder::new();
    folder.write(
        "tape",
        r#"{"version": 1, "prompt": "a", "text": "b", "model": "org/é:1"}"#,
    );
    let player = Server::endpoint(&["--cassette", folder.path("tape").to_str().unwrap()]);
    assert_eq!(player.get("/models/").json["data"][0]["id"], "org/é:1");
    for name in ["org%2F%C3%A9:1", "org/%C3%A9%3A1"] {
        assert_eq!(
            player.get(&format!("/v1/models/{name}")).json["id"],
            "org/é:1"
        );
    }
    let endpoint = Server::endpoint(&[]);
    let list = endpoint.get("/v1/models?limit=1").json;
    assert_eq!(
        (&list["object"], &list["data"][0]["id"]),
        (&json!("list"), &json!("scripted"))
    );
    let missing = endpoint.get("/v1/models/scripted-2");
    assert_eq!(missing.status, 404);
    assert_eq!(
        missing.json["error"]["message"],
        "no such model; there is: scripted"
    );
}

#[test]
fn another_api_gets_a_404_that_names_ours_and_uses_up_no_step() {
    let endpoint = Server::endpoint(&["--script", "503,ok"]);
    let mut replies = vec![
        endpoint.get("/"),
        endpoint.get("/v1/files"),
        endpoint.post("/v1", chat(json!({}))),
        endpoint.post("/v1/audio/speech", json!({"input": "hi"})),
        endpoint.post("/v1beta/models/m:generateContent", json!({"contents": []})),
        endpoint.raw(post(
            "/v1/audio/transcriptions",
            "Content-Type: multipart/form-data; boundary=b\r\n",
            "--b--",
        )),
    ];
    for path in [
        "/v1/responses",
        "/responses/",
        "/v1/embeddings",
        "/v1/completions?a=b",
        "/v1/messages",
        "/api/generate",
        "/api/chat",
    ] {
        replies.push(endpoint.post(path, json!({"model": "any", "prompt": "hi"})));
        replies.push(endpoint.post(path, json!({"prompt": "hi"})));
    }
    replies.push(endpoint.post("/v1/vector_stores", "{}"));
    for reply in replies {
        assert_eq!(reply.status, 404, "{reply:?}");
        let message = reply.json["error"]["message"].as_str().unwrap();
        for spoken in [CHAT, "/v1/models", "/v1/complete", "/grade", "/generate"] {
            assert!(message.contains(spoken), "{message}");
        }
    }
    assert_eq!(endpoint.get("/v1/models").status, 200);
    assert_eq!(endpoint.post(CHAT, chat(json!({}))).status, 503);
}

#[test]
fn a_prompt_at_a_path_of_ones_own_still_gets_text_whole() {
    let endpoint = Server::endpoint(&[]);
    for path in [
        "/",
        "/generate",
        "/v1",
        "/v1/generate",
        "/api/quote",
        "/models/mine",
    ] {
        assert_eq!(
            endpoint
                .post(path, json!({"prompt": "hi", "model": "m", "stream": true}))
                .json,
            json!({"text": SCRIPTED, "model": "scripted (not a model)", "usage": {"total_tokens": 10}}),
            "{path}"
        );
    }
}
