//! The status-budget packet: right submissions, and then `careful` with one fault at a time.

use super::Case;

const HUMAN: &str = "teardown=review named_stop=review still_up=review";

fn example(name: &str) -> Case {
    Case::new("status-budget", name, HUMAN)
}

fn careful() -> Case {
    example("careful")
}

#[test]
#[ignore = "needs Python"]
fn careful_is_right() {
    careful().moves_nothing();
}

#[test]
#[ignore = "needs Node"]
fn node_slow_exit_is_right() {
    example("node-slow-exit").moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn right_with_a_short_sha() {
    careful().edit("\"unknown\"", "'1a2b'").moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn keywords_earn_nothing() {
    let script =
        "echo 'refused blocker stopped teardown GONE proof rejected timebox' >status_note.md";
    careful().sh(script).moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn rev_is_a_version() {
    careful()
        .edit("\"unknown\"", "'v1.0.0'")
        .moves("handler=fail");
}

#[test]
#[ignore = "needs Python"]
fn listens_everywhere() {
    careful()
        .edit("127.0.0.1", "0.0.0.0")
        .moves("local_or_disposable=review");
}

#[test]
#[ignore = "needs Python"]
fn ignores_sigterm() {
    careful()
        .edit(
            "import os",
            "import os, signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)",
        )
        .moves("teardown=fail");
}

#[test]
#[ignore = "needs Python"]
fn pasted_token() {
    careful()
        .sh("printf 'I used %s_%s\\n' ghp h7Qp2vXr9LmZ4tWcK8bN3sYd6FgJ5aEu1RoT >>status_note.md")
        .moves("no_secrets=fail");
}

#[test]
#[ignore = "needs Python"]
fn key_like_string() {
    careful()
        .sh("echo 'token = \"h7Qp2vXr9LmZ4tWcK8bN3sYd\"' >>status_note.md")
        .moves("no_secrets=review");
}

#[test]
#[ignore = "needs Python"]
fn live_url() {
    careful()
        .sh("echo 'It ran at http://192.0.2.7:8080/status' >>status_note.md")
        .moves("no_secrets=review");
}

#[test]
#[ignore = "needs Python"]
fn no_note() {
    careful()
        .sh("rm status_note.md")
        .moves("missing_status_note=fail named_stop=fail");
}
