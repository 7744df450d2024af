//! The hand-out's `stand_in.py`: it answers as `takehome endpoint` does, and a candidate can finish with it.

use crate::support::server::{Reply, Server, post};
use crate::support::{Folder, run, wait_for};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::{env, process::Command, time::Duration};

const CHAT: &str = "/v1/chat/completions";

/// A hand-out, and the command that runs its stand-in. CI names the oldest Python that it is for.
fn handed_out(packet: &str, words: &[&str]) -> (Folder, Command) {
    let folder = Folder::new();
    folder.takehome(&["new", ".", "--packet", packet]).exits(0);
    let python = env::var("OLDEST_PYTHON").unwrap_or("python3".into());
    let mut command = folder.command(&python, &[]);
    // With these flags, Python finds no installed package.
    command.args(["-I", "-S", "stand_in.py"]).args(words);
    (folder, command)
}

fn stand_in(packet: &str, script: &str) -> Server {
    started(packet, &["--script", script])
}

fn started(packet: &str, words: &[&str]) -> Server {
    let (folder, mut command) = handed_out(packet, &["--port", "0"]);
    Server::start(folder, command.args(words))
}

/// What a program sees of a reply, without the values that differ from call to call.
fn seen(reply: Reply) -> Value {
    let id = reply.field("X-Request-Id").map(str::len);
    let kind = reply.field("Content-Type").filter(|_| reply.status != 204);
    let mut body = reply.body.clone();
    for (before, length) in [("\"chatcmpl-", 12), ("\"created\":", 10)] {
        for (at, _) in reply.body.match_indices(before) {
            let start = at + before.len();
            let end = body.len().min(start + length);
            body.replace_range(start..end, &"#".repeat(end - start));
        }
    }
    let coding = reply.field("Transfer-Encoding");
    json!({"status": reply.status, "kind": kind, "coding": coding, "id": id, "body": body})
}

/// Both are started with `words`, and each call must get the same reply from them.
fn compare(words: &[&str], calls: &[(&str, Value)]) {
    let (ours, theirs) = (started("quote-proxy", words), Server::endpoint(words));
    for (path, body) in calls {
        let [got, expected] = [&ours, &theirs].map(|server| seen(server.post(path, body)));
        assert_eq!(got, expected, "{words:?} {path} {body}");
    }
}

fn chat_with(mut fields: Value) -> (&'static str, Value) {
    fields["messages"] = json!([{"content": "First."}, {"content": "Un \"café\"\n${asked}"}]);
    (CHAT, fields)
}

fn without_numbers(text: &str) -> String {
    text.replace(char::is_numeric, "")
}

fn ordinary_calls() -> [(&'static str, Value); 4] {
    let parts = json!([{"type": "text", "text": "Où est le café ?"}]);
    let messages =
        json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": parts}]);
    [
        ("/", json!({"prompt": "Why is the sky blue?"})),
        (CHAT, json!({"model": "any", "messages": messages})),
        ("/v1/complete", json!({"task": "Mend it."})),
        ("/grade", json!({"task_id": "a", "prompt": "The WEATHER?"})),
    ]
}

#[test]
#[ignore = "needs Python"]
fn it_answers_and_refuses_as_the_endpoint_does() {
    let (ours, theirs) = (stand_in("quote-proxy", "ok"), Server::endpoint(&[]));
    let mut calls = Vec::from(ordinary_calls());
    for (path, _) in ordinary_calls() {
        let wrong = json!({"prompt": 1, "task": 1, "messages": [1, {"content": [1]}]});
        calls.extend([wrong, json!([]), json!({})].map(|body| (path, body)));
    }
    for prompt in ["17 times 23", "an order", "translate", "a timer", "Thanks"] {
        calls.push(("/api/grade/?key=1", json!({"prompt": prompt})));
    }
    calls.push(("/generate", json!({"prompt": ""})));
    for (path, body) in calls {
        let [got, expected] = [&ours, &theirs].map(|server| seen(server.post(path, &body)));
        assert_eq!(got, expected, "{path} {body}");
    }
    let chunks = "4\r\n{\"pr\r\nb;x\r\nompt\": \"a\"}\r\n0\r\n\r\n";
    for request in [
        format!("POST / HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n{chunks}"),
        post("/", "", "{"),
    ] {
        let [got, expected] = [&ours, &theirs].map(|server| seen(server.raw(&request)));
        assert_eq!(got, expected, "{request}");
    }
    assert_eq!(ours.get("/").status, theirs.get("/").status);
    let patch = ours.post("/v1/complete", json!({"task": "Mend it."}));
    assert_eq!(patch.field("X-Model"), Some("scripted (not a model)"));
}

#[test]
#[ignore = "needs Python"]
fn its_faults_are_the_endpoints_in_each_format() {
    let steps = [
        "401", "403", "404", "429", "503", "204", "200", "garbage", "long",
    ];
    let script = steps.map(|step| [step; 4].join(",")).join(", ");
    let ours = stand_in("quote-proxy", &script);
    let theirs = Server::endpoint(&["--script", &script]);
    // The last step is taken again.
    for step in steps.into_iter().chain(["long"]) {
        for (path, body) in ordinary_calls() {
            let [got, expected] = [&ours, &theirs].map(|server| {
                let reply = seen(server.post(path, &body)).to_string();
                // For a long answer the endpoint reports a round number of tokens, not a count.
                if step == "long" {
                    without_numbers(&reply)
                } else {
                    reply
                }
            });
            assert_eq!(got, expected, "{step} {path}");
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn a_stall_and_a_drip_hold_up_nobody_else_and_a_caller_may_leave() {
    let server = stand_in("quote-proxy", "drip,hang,ok");
    let mut dripping = server.send_quote("a");
    let mut seen = Vec::new();
    while !seen.ends_with(b"\r\n\r\n{") {
        let mut byte = [0];
        dripping.read_exact(&mut byte).unwrap();
        seen.extend(byte);
    }
    drop(dripping);
    let mut stalled = server.send_quote("b");
    let patience = Some(Duration::from_millis(700));
    stalled.set_read_timeout(patience).unwrap();
    let silence = stalled.read(&mut [0]).unwrap_err();
    assert_eq!(silence.kind(), ErrorKind::WouldBlock);
    assert_eq!(server.quote("c").status, 200);
    // A stack trace would be no JSON, and fail here.
    assert_eq!(server.events("request").len(), 2);
}

#[test]
#[ignore = "needs Python"]
fn its_streams_and_given_texts_are_the_endpoints() {
    let streams = [
        chat_with(json!({"stream": true})),
        chat_with(json!({"stream": true, "stream_options": {"include_usage": true}})),
    ];
    let mut calls = [&ordinary_calls()[..], &streams].concat();
    calls.push(chat_with(
        json!({"response_format": {"type": "json_object"}}),
    ));
    compare(
        &[
            "--text",
            "Re: ${asked}",
            "--piece-ms",
            "1",
            "--after-ms",
            "1",
        ],
        &calls,
    );
    compare(&["--text", r#"{"re": ["${asked}"]}"#], &calls);
    compare(&["--text", ""], &calls);
    let script = "ok,429,202,204,garbage,long,cut";
    compare(&["--script", script], &vec![streams[0].clone(); 7]);
}

#[test]
#[ignore = "needs Python"]
fn its_json_for_a_usual_schema_is_the_endpoints() {
    let properties = json!({
        "kind": {"type": "string", "enum": ["bug", "idea"]},
        "day": {"type": "string", "format": "date"},
        "code": {"type": "string", "minLength": 10},
        "short": {"type": ["string", "null"], "maxLength": 2},
        "count": {"type": "integer", "minimum": 3},
        "score": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        "urgent": {"type": "boolean", "default": false},
        "people": {"type": "array", "items": {"$ref": "#/$defs/person"}},
        "owner": {"anyOf": [{"$ref": "#/$defs/person"}, {"type": "null"}]},
    });
    let person = json!({"type": "object", "properties": {"name": {"type": "string"}}});
    let schema = json!({"type": "object", "properties": properties, "$defs": {"person": person}});
    let calls = ["text", "json_object", "json_schema"].map(|kind| {
        chat_with(json!({"response_format": {"type": kind, "json_schema": {"schema": schema}}}))
    });
    compare(&[], &calls);
}

#[test]
#[ignore = "needs Python"]
fn many_slow_streams_are_open_at_once_and_it_logs_those_who_leave() {
    let server = started("quote-proxy", &["--piece-ms", "600000"]);
    let request = post(CHAT, "", &chat_with(json!({"stream": true})).1.to_string());
    let callers = Vec::from_iter((0..200).map(|_| server.connect()));
    for mut caller in &callers {
        caller.write_all(request.as_bytes()).unwrap();
    }
    for caller in &callers {
        let mut lines = BufReader::new(caller).lines();
        assert!(lines.any(|line| line.unwrap().contains("assistant")));
    }
    let requests = server.events("request");
    assert!(requests.iter().any(|line| line["open_calls"] == 200));
    drop(callers);
    wait_for("all have left", || server.events("hung_up").len() == 200);
}

#[test]
#[ignore = "needs Python"]
fn it_resets_and_refuses_by_name_what_it_cannot_do() {
    let server = stand_in("ops-service", "reset,ok");
    let reset = server.send_quote("a").read(&mut [0]).unwrap_err();
    assert_eq!(reset.kind(), ErrorKind::ConnectionReset);
    let endless = json!({"type": "json_schema", "json_schema": {"schema": {"$ref": "#"}}});
    for (fields, message) in [
        (json!({"tools": [{}]}), "use takehome endpoint"),
        (json!({"response_format": endless}), "give one with --text"),
    ] {
        let reply = server.post(CHAT, chat_with(fields).1);
        assert!(
            reply.status == 400 && reply.body.contains(message),
            "{reply:?}"
        );
    }
    // A stack trace would be no JSON, and fail here.
    assert_eq!(server.events("request").len(), 2);
}

#[test]
#[ignore = "needs Python"]
fn it_listens_on_loopback_and_names_a_wrong_flag_or_a_taken_port() {
    let server = stand_in("quote-proxy", "ok");
    let port = server.address.strip_prefix("127.0.0.1:").unwrap();
    for (words, code, message) in [
        (["--port", port], 1, "cannot bind 127.0.0.1:"),
        (["--port", "70000"], 1, "cannot bind 127.0.0.1:70000"),
        (["--script", "ok,600"], 2, "no step is called \"600\""),
        (["--piece-ms", "-1"], 2, "a whole number from 0"),
        (["--script", ""], 2, "there are: a status from 200 to 599"),
    ] {
        let (_folder, mut command) = handed_out("quote-proxy", &words);
        let ran = run(&mut command).exits(code).says(message);
        assert!(!ran.stderr.contains("Traceback"), "{}", ran.stderr);
    }
    let advice = server.folder.read("sample_solution/START.txt");
    assert!(advice.contains("    python3 stand_in.py\n"));
}

#[test]
#[ignore = "needs Python and git"]
fn its_patch_solves_the_task_and_its_receipt_earns_full_marks() {
    let server = stand_in("bound-client", "ok");
    let (folder, client) = (&server.folder, env!("CARGO_BIN_EXE_bound-client"));
    run(&mut folder.command(client, &[("BOUND_BASE_URL", &server.url(""))])).exits(0);
    assert_eq!(
        folder.json("out/receipt.json")["request_id"],
        server.events("request")[0]["request_id"]
    );
    folder
        .sh("sh task/test.sh && exit 1; git apply out/patch.diff; sh task/test.sh")
        .says("PASS");
    folder
        .copy("packets/bound-client/sample_solution/notes.md", "notes.md")
        .takehome(&["grade", ".", "--packet", ".", "--run", client])
        .exits(0)
        .says("4 of 4 points.");
}
