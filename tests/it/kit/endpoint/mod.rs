mod bounds;
mod cassettes;
mod chat;
mod mock;
mod packages;
mod streams;
mod tools;

use crate::support::server::{Server, post};
use crate::support::{Folder, json_lines};
use serde_json::json;
use std::io::{ErrorKind, Read, Write};

const PROMPT: &str = r#"{"prompt": "hi"}"#;

#[test]
fn the_path_chooses_the_dialect_and_each_says_that_it_is_scripted() {
    let (endpoint, label) = (Server::endpoint(&[]), "scripted (not a model)");
    let plain = endpoint.post("/", PROMPT).json;
    let chat = endpoint
        .post(
            "/v1/chat/completions",
            json!({"messages": [{"content": "hi"}]}),
        )
        .json;
    assert_eq!(
        (&chat["choices"][0]["message"]["content"], &chat["model"]),
        (&plain["text"], &json!(label))
    );
    let graded = endpoint
        .post("/grade", json!({"prompt": "The weather?"}))
        .json;
    assert_eq!(
        (&graded["tool"], &graded["provider_meta"]["model"]),
        (&json!("get_weather"), &json!(label))
    );
    let diff = endpoint.post("/v1/complete", json!({"task": "Fix it."}));
    assert!(diff.body.starts_with("--- a/") && diff.field("X-Model") == Some(label));
    assert_eq!(
        endpoint.post("/", "{}").json["error"]["message"],
        r#"POST a body like {"prompt": "..."}"#
    );
}

#[test]
fn each_step_has_its_effect_on_the_proxy_and_the_last_repeats() {
    let steps = [
        ("429", "rate_limited"),
        ("reset", "upstream_bad_reply"),
        ("cut", "upstream_bad_reply"),
        ("redirect", "upstream_redirect"),
        ("wrong-key", "upstream_bad_reply"),
        ("garbage", "upstream_bad_reply"),
        ("huge", "upstream_bad_reply"),
    ];
    let script = steps.map(|step| step.0).join(",") + ",long,emoji,echo-key,no-usage";
    let endpoint = Server::endpoint(&["--script", &script]);
    let proxy = Server::proxy(
        &endpoint.url("/"),
        &[("MAX_ATTEMPTS", "1"), ("FREE_API_KEY", "hush-hush")],
    );
    for (step, name) in steps {
        assert_eq!(proxy.quote("hi").error().1, name, "{step}");
    }
    assert_eq!(proxy.quote("hi").json["truncated"], true);
    assert!(
        proxy.quote("hi").json["text"]
            .as_str()
            .unwrap()
            .ends_with("👧👩\u{200d}👩")
    );
    assert_eq!(proxy.quote("hi").json["text"], "Your key is [redacted]");
    for _ in 0..2 {
        assert!(proxy.quote("hi").status == 200 && proxy.receipt()["tokens"].is_null());
    }
}

#[test]
fn reset_is_a_real_reset() {
    let endpoint = Server::endpoint(&["--script", "reset"]);
    let mut stream = endpoint.connect();
    stream.write_all(post("/", "", PROMPT).as_bytes()).unwrap();
    assert_eq!(
        stream.read(&mut [0]).unwrap_err().kind(),
        ErrorKind::ConnectionReset
    );
}

#[test]
fn the_access_log_has_the_id_the_path_the_status_and_no_secret() {
    let endpoint = Server::endpoint(&["--access-log", "access.log", "--script", "503"]);
    let reply = endpoint.raw(post("/x?key=hush", "Authorization: hush\r\n", PROMPT));
    let line = &json_lines(&endpoint.folder.read("access.log"))[0];
    assert_eq!(line["request_id"].as_str(), reply.field("X-Request-Id"));
    assert_eq!(
        (&line["path"], &line["status"]),
        (&json!("/x"), &json!(503))
    );
    assert!(line["ts"].is_string() && !line.to_string().contains("hush"));
}

#[test]
fn a_given_text_is_the_answer_in_each_format_and_json_stays_json() {
    let endpoint = Server::endpoint(&["--text", "<${asked}>"]);
    let parts = json!([{"type": "text", "text": "b"}, {"type": "text", "text": "${asked}"}]);
    let chat = json!({"messages": [{"content": "a"}, {"content": parts}]});
    let reply = endpoint.post("/chat/completions", chat).json;
    assert_eq!(reply["choices"][0]["message"]["content"], "<b\n${asked}>");
    assert_eq!(endpoint.post("/", PROMPT).json["text"], "<hi>");
    assert_eq!(endpoint.post("/grade", PROMPT).json["answer"], "<hi>");
    assert_eq!(
        endpoint.post("/v1/complete", json!({"task": "t"})).body,
        "<t>"
    );
    let endpoint = Server::endpoint(&["--text", r#"{"a": "${asked}"}"#]);
    let reply = endpoint.post("/", json!({"prompt": "\"\n"}));
    assert_eq!(reply.json["text"], r#"{"a": "\"\n"}"#);
}

#[test]
fn wrong_flags_and_files_are_named() {
    let folder = Folder::new();
    folder.write("notes", "\nMy notes");
    folder
        .takehome(&["endpoint", "--script", "ok,slow"])
        .exits(2)
        .says("no step is called \"slow\"")
        .says("echo-key");
    folder
        .takehome(&["endpoint", "--record", "x"])
        .exits(2)
        .says("--record needs --upstream");
    folder
        .takehome(&["endpoint", "--text", "a", "--cassette", "notes"])
        .exits(2)
        .says("--text is the answer");
    folder
        .takehome(&["endpoint", "--cassette", "notes"])
        .exits(2)
        .says("notes, line 2: this is not JSON");
    folder
        .takehome(&[
            "endpoint",
            "--upstream",
            "http://127.0.0.1:1",
            "--record",
            "notes",
        ])
        .exits(2);
    assert_eq!(folder.read("notes"), "\nMy notes");
}
