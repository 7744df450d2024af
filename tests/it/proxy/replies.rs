//! The kinds of reply that providers really send.

use crate::support::mock::{Mock, ok, response};
use crate::support::{at_once, server::Server};
use serde_json::{Value, json};

fn chat(content: Value) -> Vec<u8> {
    ok(json!({"choices": [{"message": {"content": content, "reasoning_content": "Hmm."}}]}))
}

fn delta(text: &str) -> Value {
    json!({"choices": [{"delta": {"content": text}, "finish_reason": null}]})
}

fn error(status: u64, error: Value) -> Vec<u8> {
    response(status, "", &json!({"error": error}).to_string())
}

#[test]
fn the_answer_is_found_in_each_shape() {
    let (re, d) = (delta("Re"), delta("d."));
    let replies = [
        ok(json!({"text": "Red.", "error": null})),
        ok(json!({"content": "Red."})),
        ok(json!({"text": "Red.", "error": {}, "result": {}})),
        ok(
            json!({"content": [{"type": "thinking", "text": "Hmm."}, {"type": "text", "text": "Red."}]}),
        ),
        ok(json!({"message": {"content": "Red.", "thinking": "Hmm."}, "done": true})),
        ok(json!({"choices": [{"text": "Red."}]})),
        ok("\u{feff}\r\n  \n{\"response\": \"Red.\"}\n"),
        chat(json!([{"type": "text", "text": "Re"}, {"type": "text", "text": "d."}])),
        chat(json!("<think>Hmm.</think>\n\nRed.")),
        chat(json!("Hmm.\r\n</think>\r\nRed.")),
        ok(json!({"result": {"response": "Red."}, "success": true, "errors": []})),
        ok(json!({"choices": [{"message": {"content": "Red.", "refusal": null}}]})),
        ok("{\"text\": \"Red.\"}\n\ndata: [DONE]\n\n"),
        ok("{\"choices\": [{\"message\": {\"content\": \"Red.\"}}]}data: [DONE]"),
        ok("{\"text\": \"Red.\"}\n[DONE]"),
        ok("data: {\"response\": \"Re\"}\r\rdata: {\"response\": \"d.\"}\r\rdata: [DONE]"),
        ok(
            "data: {\"content\": \"Re\", \"stop\": false}\n\ndata: {\"content\": \"d.\", \"stop\": true}",
        ),
        ok(format!(
            ": ping\r\n\r\nevent: x\r\ndata:{re}\r\n\r\ndata: {d}\r\n\r\ndata: [DONE]\r\n\r\n"
        )),
        ok(format!(
            "data: {re}\n\ndata: {d}\n\ndata: {{\"choices\":\ndata: [{{\"finish_reason\": \"stop\"}}]}}\n\n"
        )),
        ok("{\"response\": \"Re\", \"done\": false}\n{\"response\": \"d.\", \"done\": true}"),
        b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{\"text\": \"Red.\"}".to_vec(),
    ];
    for reply in replies {
        let got = Server::proxy(&Mock::always(reply.clone()).url("/"), &[]).quote("hi");
        assert_eq!(
            got.json["text"],
            "Red.",
            "{}",
            String::from_utf8_lossy(&reply)
        );
    }
}

#[test]
fn half_a_surrogate_pair_costs_one_character() {
    let mock = Mock::always(ok(r#"{"text": "\ud83d\ude42 \ud83d \\ud83d \ude42"}"#));
    assert_eq!(
        Server::proxy(&mock.url("/"), &[]).quote("hi").json["text"],
        "🙂 \u{fffd} \\ud83d \u{fffd}"
    );
}

#[test]
fn each_failure_has_its_name_and_its_number_of_calls() {
    let by_day = json!({"details": [{"violations": [{"quotaId": "RequestsPerDayPerModel"}]}, {"retryDelay": "1s"}]});
    let cases = [
        (ok(""), "upstream_bad_reply", 1),
        (ok("<html>Log in</html>"), "upstream_bad_reply", 1),
        (ok(json!({"output": "Red."})), "upstream_bad_reply", 1),
        (ok(json!({"text": 7})), "upstream_bad_reply", 1),
        (ok(r#"{"text": "Re"#), "upstream_bad_reply", 3),
        (
            ok(format!("data: {}\n\n", delta("Re"))),
            "upstream_bad_reply",
            3,
        ),
        (
            ok(r#"{"response": "Re", "done": false}"#),
            "upstream_bad_reply",
            3,
        ),
        (
            b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{\"text\": \"Red.\"}".to_vec(),
            "upstream_bad_reply",
            3,
        ),
        (Vec::new(), "upstream_bad_reply", 3),
        (
            ok("data: {\"response\": \"Re\"}\n\n"),
            "upstream_bad_reply",
            3,
        ),
        (
            ok("data: {\"choices\": [{\"text\": \"Re\"}]}\n\n"),
            "upstream_bad_reply",
            3,
        ),
        (
            ok("data: {\"text\": \"Re\"}\n\ndata: [DO"),
            "upstream_bad_reply",
            3,
        ),
        (
            ok("{\"text\": \"R\"}\n{\"text\": \"e\"}\n"),
            "upstream_bad_reply",
            3,
        ),
        (
            ok(json!({"content": "Re", "stop": false})),
            "upstream_bad_reply",
            3,
        ),
        (ok(json!({"text": " \n"})), "upstream_empty", 1),
        (
            chat(json!("<|channel|>analysis<|message|>Hmm, and then")),
            "upstream_empty",
            1,
        ),
        (ok(json!({"choices": []})), "upstream_empty", 1),
        (chat(Value::Null), "upstream_empty", 1),
        (chat(json!("<think>Hmm, and then")), "upstream_empty", 1),
        (error(200, json!({"code": 503})), "upstream_error", 3),
        (
            error(200, json!({"type": "overloaded_error"})),
            "upstream_error",
            3,
        ),
        (
            ok("data: {\"text\": \"Re\"}\n\nevent: error\ndata: {}\n\ndata: [DONE]"),
            "upstream_error",
            1,
        ),
        (error(429, json!({"retry_after": 300})), "rate_limited", 1),
        (error(200, json!("no such model")), "upstream_error", 1),
        (
            error(200, json!({"code": "rate_limit_exceeded"})),
            "rate_limited",
            3,
        ),
        (
            ok(format!(
                "data: {}\n\ndata: {{\"error\": {{\"code\": \"500\"}}}}\n\n",
                delta("Re")
            )),
            "upstream_error",
            3,
        ),
        (
            ok(json!({"choices": [{"message": {"content": "Re"}, "finish_reason": "error"}]})),
            "upstream_error",
            1,
        ),
        (error(400, json!({})), "upstream_error", 1),
        (
            error(413, json!({"code": "rate_limit_exceeded"})),
            "upstream_error",
            1,
        ),
        (error(408, json!({})), "upstream_error", 3),
        (error(529, json!({})), "upstream_error", 3),
        (error(401, json!({})), "upstream_auth", 1),
        (error(403, json!({})), "upstream_auth", 1),
        (
            error(429, json!({"message": "over quota, see billing"})),
            "rate_limited",
            3,
        ),
        (
            error(
                429,
                json!({"message": "limits: 20 per minute, 50 per day; try again in 10ms"}),
            ),
            "rate_limited",
            3,
        ),
        (
            error(429, json!({"type": "insufficient_quota"})),
            "quota_exhausted",
            1,
        ),
        (error(429, by_day), "quota_exhausted", 1),
        (
            error(200, json!({"code": 429, "type": "usage_limit_reached"})),
            "quota_exhausted",
            1,
        ),
        (error(402, json!({})), "quota_exhausted", 1),
        (
            error(429, json!({"type": "exceeded_current_quota_error"})),
            "quota_exhausted",
            1,
        ),
        (
            error(400, json!({"code": "billing_hard_limit_reached"})),
            "quota_exhausted",
            1,
        ),
        (
            ok(json!({"errors": [{"code": 4006}], "result": null})),
            "upstream_error",
            1,
        ),
        (
            ok(r#"{"text": "Re"} {"error": {"code": 429}}"#),
            "rate_limited",
            3,
        ),
        // These waits cannot fit in the budget, so it fails at once.
        (
            response(429, "Retry-After: 3600\r\n", ""),
            "rate_limited",
            1,
        ),
        (
            response(503, &format!("Retry-After: {}\r\n", "9".repeat(400)), ""),
            "upstream_error",
            1,
        ),
        (
            response(429, "X-RateLimit-Reset: 4102444800\r\n", ""),
            "rate_limited",
            1,
        ),
        (
            error(
                429,
                json!({"metadata": {"X-RateLimit-Reset": "4102444800000"}}),
            ),
            "rate_limited",
            1,
        ),
        // This one is no wait: it comes with every reply.
        (
            response(500, "X-RateLimit-Reset: 4102444800\r\n", ""),
            "upstream_error",
            3,
        ),
    ];
    at_once(cases.len(), |index| {
        let (reply, name, calls) = &cases[index];
        let mock = Mock::always(reply.clone());
        let got = Server::proxy(&mock.url("/"), &[]).quote("hi");
        assert_eq!(
            (got.error(), mock.calls().len()),
            ((502, *name), *calls),
            "{}",
            String::from_utf8_lossy(reply)
        );
    });
}

#[test]
fn a_refusal_comes_with_advice_that_fits_and_is_not_sent_again() {
    let stopped = |reason, text: Value| {
        ok(json!({"choices": [{"message": {"content": text}, "finish_reason": reason}]}))
    };
    let cases = [
        (
            response(
                400,
                "",
                r#"[{"error": {"details": [{"reason": "API_KEY_INVALID"}]}}]"#,
            ),
            "upstream_auth",
            "check the API key",
        ),
        (
            error(403, json!({})),
            "upstream_auth",
            "the region or the prompt",
        ),
        (
            error(400, json!({"code": "content_filter"})),
            "upstream_error",
            "this prompt or region",
        ),
        (
            error(403, json!({"code": "unsupported_country_region_territory"})),
            "upstream_error",
            "this prompt or region",
        ),
        (
            stopped("content_filter", json!("First, take")),
            "upstream_error",
            "reword the prompt",
        ),
        (
            stopped("SAFETY", Value::Null),
            "upstream_error",
            "reword the prompt",
        ),
        (
            ok(json!({"choices": [{"message": {"content": null, "refusal": "No."}}]})),
            "upstream_error",
            "reword the prompt",
        ),
        (
            ok(json!({"content": [], "stop_reason": "refusal"})),
            "upstream_error",
            "reword the prompt",
        ),
        (
            stopped("length", Value::Null),
            "upstream_empty",
            "raise MAX_TOKENS",
        ),
        (
            stopped("tool_calls", Value::Null),
            "upstream_empty",
            "use another model",
        ),
        (
            error(
                400,
                json!({"param": "max_tokens", "code": "unsupported_parameter"}),
            ),
            "upstream_error",
            "MAX_TOKENS_FIELD",
        ),
        (
            error(400, json!({"code": "context_length_exceeded"})),
            "upstream_error",
            "lower MAX_TOKENS",
        ),
    ];
    for (reply, name, advice) in cases {
        let mock = Mock::always(reply.clone());
        let got = Server::proxy(&mock.url("/"), &[]).quote("hi");
        let sent = String::from_utf8_lossy(&reply);
        assert_eq!(
            (got.error(), mock.calls().len()),
            ((502, name), 1),
            "{sent}"
        );
        assert!(
            got.json["message"].as_str().unwrap().ends_with(advice),
            "{sent}\n{}",
            got.body
        );
    }
}

#[test]
fn a_providers_message_changes_no_name_and_no_wait() {
    let messages = [
        "insufficient_quota",
        "Your daily allowance is spent. Try again in 5 hours. retryDelay: 9000s",
        "invalid api key, flagged by moderation",
    ];
    at_once(messages.len(), |index| {
        let message = messages[index];
        for (status, name, calls) in [
            (429, "rate_limited", 2),
            (400, "upstream_error", 1),
            (200, "upstream_error", 1),
        ] {
            for error_body in [json!(message), json!({"message": message})] {
                let mock = Mock::always(error(status, error_body));
                let got = Server::proxy(&mock.url("/"), &[("MAX_ATTEMPTS", "2")]).quote("hi");
                assert_eq!((got.error(), mock.calls().len()), ((502, name), calls));
            }
        }
    });
}

#[test]
fn thinking_is_dropped_in_each_kind_of_mark() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    for text in [
        "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>Red.",
        "<|start|>assistant<|channel|>final <|constrain|>json<|message|>Red.<|return|>",
        "<|channel>thought\nHmm.<channel|>Red.",
        "[THINK]Hmm.[/THINK]Red.",
        " <thinking>Hmm.</thinking>\n<think>So.</think>Red.",
        "Hmm.\n </think> \n\nRed.",
        "[/THINK]\nRed.",
    ] {
        assert_eq!(proxy.quote(text).json["text"], "Red.", "{text}");
    }
}

#[test]
fn an_answer_that_mentions_the_marks_keeps_them() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    for text in [
        "Put it between <think> and </think>, and go on.",
        "Never print </think> to a user.",
        "It ends at `</think>`.",
        "First the model reasons.</think> is what it then writes.",
        "It writes this:\n</think> and goes on.",
        "The tag \"</thinking>\" closes it.",
        "For example:\n<think>\nnotes\n</think>\n\nThen answer.",
        "The answer follows <|channel|>final<|message|> in that format.",
    ] {
        assert_eq!(proxy.quote(text).json["text"], text);
        assert_eq!(
            proxy.quote(&format!("<think>Hmm.</think>{text}")).json["text"],
            text
        );
    }
}

#[test]
fn a_named_wait_is_honoured_in_each_form() {
    let dated = |moment| {
        response(
            429,
            &format!("Date: Sat, 28 Feb 2032 23:59:59 GMT\r\nRetry-After: {moment}\r\n"),
            "",
        )
    };
    let cases = [
        (response(429, "Retry-After: 1\r\n", ""), 1000),
        (response(503, "Retry-After: 0.6\r\n", ""), 600),
        (
            response(429, "Retry-After: 99\r\nRetry-After-Ms: 450\r\n", ""),
            450,
        ),
        (
            response(
                429,
                "X-RateLimit-Remaining-Requests: 5\r\nX-RateLimit-Reset-Requests: 9h\r\nX-RateLimit-Reset-Tokens: 0m0.7s\r\n",
                "",
            ),
            700,
        ),
        (dated("Sun, 29 Feb 2032 00:00:00 GMT"), 1000),
        (dated("Sunday, 29-Feb-32 00:00:00 GMT"), 1000),
        (dated("Sun Feb 29 00:00:00 2032"), 1000),
        (
            error(429, json!({"details": [{"retryDelay": "0.8s"}]})),
            800,
        ),
        (
            error(
                429,
                json!({"metadata": {"headers": {"X-RateLimit-Reset": "550ms"}}}),
            ),
            550,
        ),
    ];
    at_once(cases.len(), |index| {
        let (reply, millis) = &cases[index];
        let mock = Mock::always(reply.clone());
        let proxy = Server::proxy(&mock.url("/"), &[("MAX_ATTEMPTS", "2")]);
        proxy.quote("hi");
        let planned = proxy.events("attempt_failed")[0]["retry_in_ms"]
            .as_u64()
            .unwrap();
        assert!(
            (millis + 99..millis + 200).contains(&planned),
            "{planned} for {millis}"
        );
        assert!((mock.calls()[1].at - mock.calls()[0].at).as_millis() as u64 >= planned);
    });
}
