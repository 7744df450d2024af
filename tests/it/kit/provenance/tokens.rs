//! `new --for` and `endpoint --tokens`.

use super::{call, endpoint, invite, logged};
use crate::support::server::{Server, post};
use crate::support::{Folder, at_once, json_lines, repository};
use std::os::unix::fs::PermissionsExt;

#[test]
fn the_url_goes_into_the_hand_out_and_the_token_never_does() {
    let folder = Folder::new();
    let words = [
        "new",
        "a17",
        "--packet",
        "bound-client",
        "--for",
        "a17",
        "--tokens",
        "tokens",
        "--url",
        "https://example.com/",
    ];
    let printed = folder.takehome(&words).exits(0).stdout;
    let token = printed.lines().last().unwrap();
    assert_eq!(folder.json("tokens")["token"], token);
    assert_eq!(folder.json("tokens")["candidate"], "a17");
    let mode = folder
        .path("tokens")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o077, 0);
    let example = folder.read("a17/.env.example");
    let settings = Vec::from_iter(example.lines().skip(1));
    assert_eq!(
        settings,
        ["BOUND_BASE_URL=https://example.com", "BOUND_TOKEN="]
    );
    assert_eq!(
        folder.sh(&format!("grep -rl {token} .")).stdout,
        "./tokens\n"
    );
}

#[test]
fn each_packet_gets_the_url_under_its_own_variable() {
    let folder = Folder::new();
    for (packet, url, line) in [
        (
            "quote-proxy",
            "http://example.com",
            "FREE_ENDPOINT=http://example.com/generate",
        ),
        (
            "ops-service",
            "http://example.com/v1",
            "MODEL_BASE_URL=http://example.com/v1",
        ),
        (
            "scorecard",
            "http://example.com/$x",
            "ENDPOINT_URL='http://example.com/$x'",
        ),
    ] {
        folder
            .takehome(&["new", packet, "--packet", packet, "--url", url])
            .exits(0);
        let example = folder.read(&format!("{packet}/.env.example"));
        assert_eq!(example.lines().nth(1), Some(line));
        assert!(!example.contains("127.0.0.1") && !example.contains("any key"));
    }
}

#[test]
fn a_wrong_invitation_writes_no_hand_out_and_adds_no_token() {
    let folder = Folder::new();
    folder
        .takehome(&["new", "first", "--for", "Team Seven", "--tokens", "tokens"])
        .exits(0);
    folder.write("damaged", "a17 hunter22\n");
    let before = folder.read("tokens");
    for (words, cause) in [
        ("out --for b12", "go together"),
        (
            "out --for team-seven --tokens tokens",
            "has a token for Team Seven already",
        ),
        (
            "out --for b12 --tokens ./out/tokens",
            "would be sent with the hand-out",
        ),
        ("out --for b12 --tokens damaged", "damaged, line 1"),
        ("out --for b/12 --tokens tokens", "no slash"),
        (
            "out --for b12 --tokens tokens --url example.com",
            "takes a URL",
        ),
        (
            "out --for b12 --tokens tokens --url http://a:b@example.com",
            "no password",
        ),
        ("first --for b12 --tokens tokens", "nothing was written"),
    ] {
        let words = Vec::from_iter(["new"].into_iter().chain(words.split(' ')));
        folder.takehome(&words).exits(2).says(cause);
        assert!(!folder.path("out").exists());
        assert_eq!(folder.read("tokens"), before);
    }
}

#[test]
fn invitations_at_one_moment_give_each_name_one_token() {
    let folder = Folder::new();
    at_once(8, |index| {
        let (out, name) = (format!("out{index}"), format!("a{}", index % 4));
        folder.takehome(&["new", &out, "--for", &name, "--tokens", "tokens"])
    });
    assert_eq!(json_lines(&folder.read("tokens")).len(), 4);
}

#[test]
fn strangers_get_401_and_each_candidate_their_own_script() {
    let server = endpoint(&["--script", "429,ok"]);
    let (first, second) = (invite(&server, "a17"), invite(&server, "b12"));
    assert_eq!(server.post("/v1/complete", "{}").status, 401);
    assert_eq!(server.get("/v1/models").status, 401);
    let tokens = ["", &first[..20], &first, &first, &second, &second];
    let statuses = tokens.map(|token| call(&server, token).status);
    assert_eq!(statuses, [401, 401, 429, 200, 429, 200]);
    let names = logged(&server).into_iter().skip(3);
    let names = Vec::from_iter(names.map(|line| line["candidate"].to_string()));
    assert_eq!(names.join(" "), r#"null "a17" "a17" "b12" "b12""#);
}

#[test]
fn a_removed_token_stops_working_and_a_damaged_file_lets_nobody_in() {
    let server = endpoint(&[]);
    let token = invite(&server, "a17");
    let saved = format!(
        "\u{feff}{}",
        server.folder.read("tokens").replace('\n', "\r\n\r\n")
    );
    for (tokens, status) in [(saved.as_str(), 200), ("", 401), ("a17", 500)] {
        server.folder.write("tokens", tokens);
        assert_eq!(call(&server, &token).status, status);
    }
}

#[test]
fn no_log_holds_a_token_wherever_it_was_sent() {
    let server = endpoint(&["--script", "echo-key"]);
    let (token, other) = (invite(&server, "a17"), invite(&server, "b12"));
    call(&server, &token);
    let fields = format!("X-Forwarded-Host: {other}\r\n");
    server.raw(post(&format!("/{token}?key={token}"), &fields, &token));
    let logs = server.folder.read("access.log") + &server.folder.read("log");
    assert!(!logs.contains(&token) && !logs.contains(&other), "{logs}");
    assert_eq!(logged(&server)[1]["path"], "/[redacted]");
}

#[test]
fn an_endpoint_does_not_start_on_tokens_that_it_cannot_trust() {
    let folder = Folder::new();
    let line = |name| format!("{{\"candidate\": \"{name}\", \"token\": \"0123456789\"}}\n");
    folder.write("twice", line("a17") + &line("b12"));
    folder.write("short", line("a17").replace("0123456789", ""));
    for (file, cause) in [
        ("absent", "absent"),
        ("twice", "the same token"),
        ("short", "8 or more"),
    ] {
        folder
            .takehome(&["endpoint", "--port", "0", "--tokens", file])
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_stored_file_of_tokens_still_opens() {
    let path = repository("tests/formats/provenance-2/tokens.jsonl");
    let stored = json_lines(&std::fs::read_to_string(&path).unwrap());
    let server = Server::endpoint(&["--tokens", path.to_str().unwrap()]);
    assert_eq!(
        call(&server, stored[0]["token"].as_str().unwrap()).status,
        200
    );
}

#[test]
fn a_log_that_is_replaced_while_it_runs_loses_no_later_call() {
    let server = endpoint(&[]);
    let token = invite(&server, "a17");
    call(&server, &token);
    server.folder.sh("cp access.log saved; mv saved access.log");
    call(&server, &token);
    assert_eq!(logged(&server).len(), 2);
}

#[test]
fn tokens_that_were_saved_as_utf_16_are_not_spoilt() {
    let folder = Folder::new();
    let saved = b"\xff\xfe\n\0";
    folder.write("tokens", saved);
    folder
        .takehome(&["new", "a17", "--for", "a17", "--tokens", "tokens"])
        .exits(2)
        .says("UTF-8");
    assert_eq!(std::fs::read(folder.path("tokens")).unwrap(), saved);
}

#[test]
fn a_torn_line_costs_no_other_token() {
    let server = endpoint(&[]);
    let first = invite(&server, "a17");
    let torn = server.folder.read("tokens") + r#"{"candidate":"b12","token":"takehome_12"#;
    server.folder.write("tokens", torn);
    let second = invite(&server, "b12");
    let statuses = [&first, &second, "takehome_12"].map(|token| call(&server, token).status);
    assert_eq!(statuses, [200, 200, 401]);
}
