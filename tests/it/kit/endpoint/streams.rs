//! Server-sent events, with each fault and from each source of answers.

use super::chat::{CHAT, SCRIPTED, chat, stored_cassette};
use crate::support::mock::{Mock, ok};
use crate::support::server::{Reply, Server, post};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;

fn request(path: &str) -> String {
    let body = chat(json!({"stream": true, "stream_options": {"include_usage": true}}));
    post(path, "Authorization: Bearer hush\r\n", &body.to_string())
}

/// The data of each event before the last, in a stream that ends as it should.
fn events(reply: &Reply) -> Vec<&str> {
    assert_eq!(reply.field("Content-Type"), Some("text/event-stream"));
    let events = reply.body.strip_suffix("data: [DONE]\n\n").unwrap();
    let events = events.split_terminator("\n\n");
    events
        .map(|event| event.strip_prefix("data: ").unwrap())
        .collect()
}

pub fn chunks(reply: &Reply) -> Vec<Value> {
    events(reply)
        .into_iter()
        .map(|data| serde_json::from_str(data).unwrap())
        .collect()
}

/// The pieces of text at `place` in each delta, put together.
pub fn joined(chunks: &[Value], place: &str) -> String {
    let deltas = chunks.iter().map(|chunk| &chunk["choices"][0]["delta"]);
    deltas
        .filter_map(|delta| delta.pointer(place)?.as_str())
        .collect()
}

fn opened(endpoint: &Server) -> TcpStream {
    let mut stream = endpoint.connect();
    stream.write_all(request(CHAT).as_bytes()).unwrap();
    stream
}

#[test]
fn a_stream_is_a_role_then_pieces_then_a_reason() {
    let chunks = chunks(&Server::endpoint(&[]).post(CHAT, chat(json!({"stream": true}))));
    assert_eq!(chunks[0]["choices"][0]["delta"]["role"], "assistant");
    assert_eq!(chunks[1]["choices"][0]["delta"], json!({"content": "This"}));
    assert_eq!(joined(&chunks, "/content"), SCRIPTED);
    assert_eq!(
        chunks.last().unwrap()["choices"],
        json!([{"index": 0, "delta": {}, "finish_reason": "stop"}])
    );
    for chunk in &chunks {
        assert_eq!(chunk["object"], "chat.completion.chunk");
        assert!(chunk["id"].is_string() && chunk["id"] == chunks[0]["id"]);
        assert!(chunk["created"].is_u64() && chunk.get("usage").is_none());
    }
}

#[test]
fn usage_comes_last_when_it_is_asked_for_and_there_is_any() {
    let endpoint = Server::endpoint(&["--script", "ok,no-usage"]);
    let mut counted = chunks(&endpoint.raw(request(CHAT)));
    let last = counted.pop().unwrap();
    assert_eq!(last["choices"], json!([]));
    assert_eq!(
        last["usage"],
        json!({"prompt_tokens": 6, "completion_tokens": 9, "total_tokens": 15})
    );
    let uncounted = chunks(&endpoint.raw(request(CHAT)));
    assert_eq!(uncounted.len(), counted.len());
    for chunk in counted.iter().chain(&uncounted) {
        assert_eq!(chunk.get("usage"), Some(&Value::Null));
    }
}

#[test]
fn an_invented_text_is_the_same_in_a_stream() {
    for (word, length) in [
        ("long", 800),
        ("emoji", 602),
        ("huge", 5 << 20),
        ("echo-key", 16),
    ] {
        let endpoint = Server::endpoint(&["--script", word]);
        let whole = endpoint
            .raw(post(CHAT, "Authorization: Bearer hush\r\n", "{}"))
            .json;
        let chunks = chunks(&endpoint.raw(request(CHAT)));
        let text = joined(&chunks, "/content");
        assert!(text == whole["choices"][0]["message"]["content"], "{word}");
        assert_eq!(text.chars().count(), length);
        assert!(chunks.len() < 1010, "{word}");
    }
}

#[test]
fn a_success_that_is_no_answer_comes_as_an_event() {
    let endpoint = Server::endpoint(&["--script", "wrong-key,garbage,202"]);
    for start in [r#"{"output":"#, "<html>", r#"{"error":"#] {
        let reply = endpoint.raw(request(CHAT));
        assert!(
            matches!(events(&reply)[..], [only] if only.starts_with(start)),
            "{reply:?}"
        );
    }
}

#[test]
fn a_stream_is_redirected_cut_reset_dripped_or_never_begun() {
    let endpoint = Server::endpoint(&["--script", "redirect,cut,reset,drip,hang"]);
    let moved = endpoint.raw(request(CHAT));
    let followed = endpoint.raw(request(moved.field("Location").unwrap()));
    assert_eq!(
        (moved.status, joined(&chunks(&followed), "/content")),
        (307, SCRIPTED.into())
    );

    let cut = endpoint.raw(request(CHAT));
    assert!(cut.body.contains(r#""content":"This""#) && !cut.body.contains("stop"));
    assert_eq!(cut.body.len(), followed.body.len() / 2);
    assert_eq!(
        cut.field("Content-Length"),
        followed.field("Content-Length")
    );

    let reset = opened(&endpoint).read(&mut [0]);
    assert_eq!(reset.unwrap_err().kind(), ErrorKind::ConnectionReset);

    let mut dripped = BufReader::new(opened(&endpoint));
    let first = dripped
        .by_ref()
        .lines()
        .map(Result::unwrap)
        .find(|line| line.starts_with("data: "));
    assert!(first.unwrap().contains(r#""role":"assistant""#));
    assert!(!String::from_utf8_lossy(dripped.buffer()).contains("[DONE]"));

    let mut hung = opened(&endpoint);
    hung.shutdown(std::net::Shutdown::Write).unwrap();
    assert_eq!(hung.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_model_and_a_cassette_stream_too_and_keep_their_totals() {
    const PARIS: &str = "The capital of France is Paris.";
    let model = Mock::always(ok(json!({"text": PARIS, "usage": {"total_tokens": 45}})));
    let upstream = Server::endpoint(&["--upstream", &model.url("/")]);
    for (endpoint, name) in [
        (upstream, "unknown"),
        (stored_cassette(), "SmolLM2-135M-Instruct"),
    ] {
        let chunks = chunks(&endpoint.raw(request(CHAT)));
        assert_eq!(joined(&chunks, "/content"), PARIS);
        assert_eq!(chunks[0]["model"], name);
        assert_eq!(endpoint.get("/v1/models").json["data"][0]["id"], name);
        assert_eq!(
            chunks.last().unwrap()["usage"],
            json!({"prompt_tokens": 39, "completion_tokens": 6, "total_tokens": 45})
        );
    }
}
