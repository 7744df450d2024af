//! Recording a model, and playing it back.

use super::PROMPT;
use super::chat::{CHAT, chat};
use super::streams::chunks;
use crate::support::mock::{Mock, ok};
use crate::support::server::{Server, post};
use crate::support::{Folder, repository};
use serde_json::{Value, json};

fn player_of(folder: &Folder) -> Server {
    Server::endpoint(&["--cassette", folder.path("tape").to_str().unwrap()])
}

/// The answer when each of `models` is asked the same question, or the status of a refusal.
fn answers(endpoint: &Server, models: &str) -> String {
    let answer = |model: &str| {
        let reply = endpoint.post(CHAT, chat(json!({"model": model})));
        let text = reply.json["choices"][0]["message"]["content"].as_str();
        text.map_or(reply.status.to_string(), String::from)
    };
    Vec::from_iter(models.split(' ').map(answer)).join(" ")
}

fn old_line(model: &str, text: &str) -> Value {
    json!({"version": 1, "prompt": "What is the capital of France?", "text": text, "model": model})
}

#[test]
fn a_recording_plays_back_without_its_secrets_and_invents_nothing() {
    let model = Mock::with(|call| {
        ok(json!({"text": call.body["prompt"], "model": "real", "usage": {"total_tokens": 4}}))
    });
    let recorder = Server::endpoint(&[
        "--upstream",
        &model.url("/?key=hush-query"),
        "--record",
        "tape",
    ]);
    let request = post(
        "/",
        "Authorization: Bearer hush-token\r\n",
        r#"{"prompt": "Say hush-token"}"#,
    );
    let live = recorder.raw(&request).json;
    assert!(!recorder.folder.read("tape").contains("hush"));
    let player = Server::endpoint(&["--cassette", recorder.folder.path("tape").to_str().unwrap()]);
    assert_eq!(player.raw(&request).json, live);
    assert_eq!(
        (player.post("/", PROMPT).status, model.calls().len()),
        (404, 1)
    );
}

#[test]
fn the_stored_cassette_still_plays() {
    let player = Server::endpoint(&[
        "--cassette",
        repository("tests/formats/cassette.jsonl").to_str().unwrap(),
    ]);
    assert_eq!(
        player
            .post("/", json!({"prompt": "What is the capital of France?"}))
            .json["text"],
        "The capital of France is Paris."
    );
}

#[test]
fn each_models_answers_play_in_order_with_their_finish_reason() {
    let model = Mock::with(|call| {
        let message = json!({"content": call.connection.to_string()});
        ok(json!({"choices": [{"message": message, "finish_reason": "length"}]}))
    });
    let recorder = Server::endpoint(&["--upstream", &model.url("/v1"), "--record", "tape"]);
    assert_eq!(answers(&recorder, "a b a"), "0 1 2");
    let player = player_of(&recorder.folder);
    assert_eq!(answers(&player, "b a a a b c"), "1 0 2 2 1 404");
    for endpoint in [&player, &recorder] {
        let whole = endpoint.post(CHAT, chat(json!({"model": "a"}))).json;
        let streamed = endpoint.post(CHAT, chat(json!({"model": "a", "stream": true})));
        for reply in [whole, chunks(&streamed).pop().unwrap()] {
            assert_eq!(reply["choices"][0]["finish_reason"], "length");
        }
    }
}

#[test]
fn lines_of_the_first_form_are_kept_apart_by_the_model_that_answered() {
    let folder = Folder::new();
    let mut other = old_line("c", "3");
    other["prompt"] = json!("Another");
    let lines = [
        old_line("a", "0"),
        old_line("b", "1"),
        old_line("a", "2"),
        other,
    ];
    folder.write("tape", lines.map(|line| line.to_string()).join("\n"));
    assert_eq!(answers(&player_of(&folder), "b a a c any"), "1 0 2 404 0");
}

#[test]
fn a_line_torn_at_any_byte_costs_no_other() {
    let (folder, mut tape) = (Folder::new(), Vec::new());
    let torn = old_line("a", "é{}{").to_string().into_bytes();
    for length in 1..torn.len() {
        tape.extend(&torn[..length]);
        tape.extend(format!("{}\n", old_line("a", &length.to_string())).bytes());
    }
    tape.extend(b"\0\0\n{\"text\":\"\xc3");
    folder.write("tape", tape);
    let model = Mock::always(ok(json!({"text": "last"})));
    let path = folder.path("tape");
    let words = [
        "--upstream",
        &model.url("/"),
        "--record",
        path.to_str().unwrap(),
    ];
    assert_eq!(answers(&Server::endpoint(&words), "b"), "last");
    let player = player_of(&folder);
    for length in 1..torn.len() {
        assert_eq!(answers(&player, "a"), length.to_string());
    }
    assert_eq!(answers(&player, "b"), "last");
    assert_eq!(player.events("entry_skipped").len(), 1);
}
