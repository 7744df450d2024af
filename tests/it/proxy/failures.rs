//! Each entry of FAILURES.md, happening. When one of these breaks, that entry is out of date.

use crate::support::mock::{Mock, ok, response};
use crate::support::server::{Server, post};
use crate::support::{at_once, repository, wait_for};
use serde_json::json;

#[test]
fn free_is_only_a_label() {
    let mock = Mock::always(ok(
        json!({"text": "That will be $3.", "usage": {"total_tokens": 9, "cost": 3.0}}),
    ));
    assert_eq!(
        Server::proxy(&mock.url("/"), &[]).quote("hi").json["route"],
        "free"
    );
}

#[test]
fn the_cut_can_change_an_emoji() {
    let reply = Server::proxy(&Mock::echo().url("/"), &[]).quote(&("a".repeat(499) + "👩‍👩‍👧"));
    assert_eq!(reply.json["text"], "a".repeat(499) + "👩");
}

#[test]
fn not_truncated_does_not_mean_complete() {
    let mock = Mock::always(ok(
        json!({"choices": [{"message": {"content": "It is safe unless"}, "finish_reason": "length"}]}),
    ));
    assert_eq!(
        Server::proxy(&mock.url("/v1"), &[]).quote("hi").json["truncated"],
        false
    );
}

#[test]
fn the_receipt_forgets_all_but_one_request() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    let ids = at_once(10, |_| {
        proxy.quote("hi").field("X-Request-Id").unwrap().to_owned()
    });
    let stored = proxy.folder.sh("cat receipts/*").stdout;
    assert_eq!(ids.iter().filter(|id| stored.contains(*id)).count(), 1);
}

#[test]
fn a_secret_in_another_form_is_stored() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    proxy.raw(post(
        "/v1/quote",
        "Authorization: Bearer open-sesame\r\n",
        r#"{"prompt": "OPEN-SESAME"}"#,
    ));
    assert_eq!(proxy.receipt()["text"], "OPEN-SESAME");
}

#[test]
fn an_innocent_cookie_changes_the_answer() {
    let request = post(
        "/v1/quote",
        "Cookie: theme=standard\r\n",
        r#"{"prompt": "The standard dose."}"#,
    );
    let reply = Server::proxy(&Mock::echo().url("/"), &[]).raw(request);
    assert_eq!(reply.json["text"], "The [redacted] dose.");
}

#[test]
fn health_is_ok_while_every_call_fails_and_counts_no_lost_tokens() {
    let endpoint = Server::endpoint(&["--script", "cut"]);
    let proxy = Server::proxy(&endpoint.url("/"), &[]);
    assert_eq!(proxy.quote("hi").status, 502);
    wait_for("three answers", || endpoint.events("request").len() == 3);
    let health = proxy.get("/health").json;
    assert_eq!(
        [
            &health["ok"],
            &health["tokensSpent"],
            &health["repliesWithoutUsage"]
        ],
        [&json!(true), &json!(0), &json!(0)]
    );
}

#[test]
fn an_answer_that_starts_with_a_think_tag_loses_its_start() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    let reply = proxy.quote("<think> opens it and </think> closes it.");
    assert_eq!(
        (&reply.json["text"], &reply.json["truncated"]),
        (&json!("closes it."), &json!(false))
    );
}

#[test]
fn a_caller_who_leaves_during_the_call_is_logged_as_answered() {
    let (gate, mock) = Mock::gated();
    let proxy = Server::proxy(&mock.url("/"), &[]);
    let caller = proxy.send_quote("hi");
    wait_for("the call", || mock.calls().len() == 1);
    drop(caller);
    gate.open();
    wait_for("its log line", || !proxy.events("request").is_empty());
    assert_eq!(proxy.events("request")[0]["status"], 200);
    assert_eq!(proxy.receipt()["ok"], true);
}

#[test]
fn a_spent_account_with_no_known_code_is_called_rate_limited() {
    let mock = Mock::always(response(
        429,
        "",
        r#"{"error": "You have no credit left."}"#,
    ));
    let reply = Server::proxy(&mock.url("/"), &[]).quote("hi");
    assert_eq!(
        (reply.error(), mock.calls().len()),
        ((502, "rate_limited"), 3)
    );
}

#[test]
fn thinking_with_no_plain_mark_is_taken_for_the_answer() {
    let reply = Server::proxy(&Mock::echo().url("/"), &[]).quote("Hmm.</think>Red.");
    assert_eq!(reply.json["text"], "Hmm.</think>Red.");
}

#[test]
fn the_lockfile_does_not_cover_tls() {
    assert!(
        !std::fs::read_to_string(repository("Cargo.lock"))
            .unwrap()
            .contains("rustls")
    );
}
