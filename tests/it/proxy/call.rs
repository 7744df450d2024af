//! What is sent to the model, for how long, and what the caller gets of it.

use crate::support::dead_port;
use crate::support::mock::{self, Mock};
use crate::support::server::{Server, post};
use serde_json::json;

#[test]
fn the_reply_has_exactly_five_fields() {
    let reply = Server::proxy(&Mock::echo().url("/"), &[]).quote("é");
    assert_eq!(
        reply.json,
        json!({"ok": true, "text": "é", "route": "free", "bytes_out": 2, "truncated": false})
    );
}

#[test]
fn an_answer_may_reach_500_characters_but_not_pass_them() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    for unit in ["a", "é", "海", "🙂"] {
        for length in [499, 500, 501] {
            let (reply, text) = (
                proxy.quote(&unit.repeat(length)),
                unit.repeat(length.min(500)),
            );
            assert_eq!((reply.status, &reply.json["text"]), (200, &json!(text)));
            assert_eq!(reply.json["truncated"], length > 500);
            assert_eq!(reply.json["bytes_out"], text.len());
        }
    }
}

#[test]
fn the_path_chooses_the_body() {
    let chat = json!({"model": "m", "messages": [{"role": "user", "content": "hi"}], "max_tokens": 9, "stream": false});
    let cases = [
        ("/v1", "/v1/chat/completions", &chat),
        ("/v1/?a=b", "/v1/chat/completions?a=b", &chat),
        ("/v1beta/openai/", "/v1beta/openai/chat/completions", &chat),
        ("/api/chat/completions", "/api/chat/completions", &chat),
        (
            "/generate",
            "/generate",
            &json!({"model": "m", "prompt": "hi"}),
        ),
    ];
    for (given, called, body) in cases {
        let mock = Mock::echo();
        Server::proxy(
            &mock.url(given),
            &[("FREE_MODEL", "m"), ("MAX_TOKENS", "9")],
        )
        .quote("hi");
        assert!(
            mock.calls()[0]
                .head
                .starts_with(&format!("post {called} http")),
            "{given}"
        );
        assert_eq!(&mock.calls()[0].body, body);
    }
}

#[test]
fn max_tokens_field_renames_the_limit() {
    let mock = Mock::echo();
    Server::proxy(
        &mock.url("/v1"),
        &[("MAX_TOKENS_FIELD", "max_completion_tokens")],
    )
    .quote("hi");
    let body = &mock.calls()[0].body;
    assert_eq!(
        (&body["max_completion_tokens"], body.get("max_tokens")),
        (&json!(256), None)
    );
}

#[test]
fn no_retry_starts_with_less_time_than_an_answer_takes() {
    let mock = Mock::with(|call| {
        std::thread::sleep(std::time::Duration::from_millis(1200));
        mock::response(
            call.body["prompt"].as_str().unwrap().parse().unwrap(),
            "",
            r#"{"text": "a"}"#,
        )
    });
    let proxy = Server::proxy(&mock.url("/"), &[("REQUEST_BUDGET_MS", "2400")]);
    assert_eq!(proxy.quote("200").status, 200);
    assert_eq!(proxy.quote("500").error(), (502, "upstream_error"));
    assert_eq!(mock.calls().len(), 2);
}

#[test]
fn the_prompt_goes_nowhere_but_the_endpoint() {
    let elsewhere = Mock::echo();
    let url = elsewhere.url("/");
    let mock = Mock::always(mock::response(307, &format!("Location: {url}\r\n"), ""));
    let proxy = Server::proxy(
        &mock.url("/"),
        &[
            ("http_proxy", &url),
            ("HTTP_PROXY", &url),
            ("ALL_PROXY", &url),
        ],
    );
    assert_eq!(proxy.quote("hi").error(), (502, "upstream_redirect"));
    assert_eq!((mock.calls().len(), elsewhere.calls().len()), (1, 0));
}

#[test]
fn nothing_but_the_prompt_is_passed_on() {
    let mock = Mock::echo();
    let request = post(
        "/v1/quote?q=mine",
        "Authorization: mine\r\nX-Other: mine\r\n",
        r#"{"prompt": "hi", "x": "mine"}"#,
    );
    Server::proxy(&mock.url("/"), &[]).raw(request);
    assert!(!mock.calls()[0].head.contains("mine"));
    assert_eq!(mock.calls()[0].body, json!({"prompt": "hi"}));
}

#[test]
fn a_dead_endpoint_is_an_error_and_never_an_answer() {
    let reply = Server::proxy(&format!("http://127.0.0.1:{}", dead_port()), &[]).quote("hi");
    assert_eq!(reply.error(), (502, "upstream_unreachable"));
    assert_eq!(
        (&reply.json["ok"], reply.json.get("text")),
        (&json!(false), None)
    );
}

#[test]
fn the_budget_ends_a_stall_and_a_drip() {
    for step in ["hang", "drip"] {
        let endpoint = Server::endpoint(&["--script", step]);
        let proxy = Server::proxy(&endpoint.url("/"), &[("REQUEST_BUDGET_MS", "700")]);
        assert_eq!(proxy.quote("hi").error(), (504, "budget_exhausted"));
    }
}

#[test]
fn a_call_that_times_out_is_tried_again_and_logged() {
    let endpoint = Server::endpoint(&["--script", "drip"]);
    let proxy = Server::proxy(
        &endpoint.url("/"),
        &[("CALL_TIMEOUT_MS", "300"), ("MAX_ATTEMPTS", "2")],
    );
    assert_eq!(proxy.quote("hi").error(), (504, "upstream_timeout"));
    let modes: Vec<_> = proxy
        .events("attempt_failed")
        .iter()
        .map(|line| line["error"].clone())
        .collect();
    assert_eq!(modes, ["upstream_timeout", "upstream_timeout"]);
}

#[test]
fn health_sums_the_providers_usage_and_counts_replies_without_one() {
    let mock = Mock::with(|call| mock::ok(call.body["prompt"].as_str().unwrap()));
    let proxy = Server::proxy(&mock.url("/"), &[]);
    for reply in [
        json!({"text": "a", "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 1000}}),
        json!({"text": "", "usage": {"input_tokens": 100, "output_tokens": 100}}),
        json!({"response": "a", "prompt_eval_count": 10, "eval_count": 20}),
        json!({"text": "a", "usage": {"prompt_tokens": 5}}),
        json!({"text": "a"}),
    ] {
        proxy.quote(&reply.to_string());
    }
    let health = proxy.get("/health").json;
    assert_eq!(
        (&health["tokensSpent"], &health["repliesWithoutUsage"]),
        (&json!(1230), &json!(2))
    );
    assert!(health["ok"] == true && health["uptimeMs"].is_u64());
}
