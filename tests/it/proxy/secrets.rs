use crate::support::mock::{self, Mock};
use crate::support::server::{Server, post};
use serde_json::json;

const FIELDS: &str = "Authorization: Bearer hush-bearer\r\nCookie: a=1; s=\"hush-cookie\"\r\nX-Api-Key: hush-x-key\r\napi_key: hush-header\r\n";

fn proxy(mock: &Mock) -> Server {
    Server::proxy(
        &mock.url("/hush-path?key=hush-endpoint"),
        &[("FREE_API_KEY", "hush-free-key"), ("MAX_ATTEMPTS", "1")],
    )
}

#[track_caller]
fn assert_hushed(proxy: &Server, reply: &str) {
    let written = proxy
        .folder
        .sh("cat log; find receipts -type f -exec cat {} +")
        .stdout;
    assert!(
        !written.contains("hush") && !reply.contains("hush"),
        "{reply}\n{written}"
    );
}

#[test]
fn no_secret_is_written_on_any_path() {
    let echoes = [200, 302, 401, 429, 500].map(|status| {
        mock::response(
            status,
            "Location: hush\r\n",
            r#"{"error": "hush-free-key"}"#,
        )
    });
    for response in echoes.into_iter().chain([
        mock::ok(r#"{"text": "Fine."}"#),
        b"hush\r\n\r\n".to_vec(),
        Vec::new(),
    ]) {
        let proxy = proxy(&Mock::always(response));
        for request in [
            post(
                "/v1/quote?api_key=hush-query",
                FIELDS,
                r#"{"prompt": "hush", "api_key": "hush-body"}"#,
            ),
            post("/v1/quote", FIELDS, r#"{"api_key": "hush-body", hush"#),
            post("/hush", FIELDS, ""),
            "hush /health HTTP/1.1\r\nHost: hush\r\n\r\n".into(),
            "GET /health HTTP/1.1\r\nAuthorization hush\r\n\r\n".into(),
        ] {
            let reply = proxy.raw(request);
            assert_hushed(&proxy, &(reply.head + &reply.body));
        }
    }
}

#[test]
fn a_secret_that_the_model_repeats_is_redacted() {
    let said = "hush-bearer hush-cookie hush-x-key hush-header hush/query hush%2Fquery hush-nested hush-free-key hush-endpoint";
    let proxy = proxy(&Mock::always(mock::ok(
        json!({"text": said, "model": "hush-free-key"}),
    )));
    let reply = proxy.raw(post(
        "/v1/quote?api_key=hush%2Fquery",
        FIELDS,
        r#"{"prompt": "hi", "a": [{"api_key": "hush-nested"}]}"#,
    ));
    assert_eq!(reply.json["text"], ["[redacted]"; 9].join(" "));
    assert_hushed(&proxy, &reply.body);
}

#[test]
fn a_secret_is_known_under_each_of_its_names_in_each_place() {
    let body = json!({
           "prompt": "hush-in-body 123456789012 hush-in-query aHVzaC1iYXJl== hush-crumb",
    "cookie": "a=1; sid=hush-crumb",
           "authorization": "Bearer hush-in-body",
           "api_key": 123456789012_u64,
       });
    let request = post(
        "/v1/quote?api%5Fkey=Bearer%20hush-in-query",
        "Cookie: aHVzaC1iYXJl==\r\n",
        &body.to_string(),
    );
    assert_eq!(
        proxy(&Mock::echo()).raw(request).json["text"],
        ["[redacted]"; 5].join(" ")
    );
}

#[test]
fn redaction_comes_before_the_cut() {
    let reply = proxy(&Mock::echo()).quote(&("a".repeat(495) + "hush-free-key"));
    assert_eq!(reply.json["text"], "a".repeat(495) + "[reda");
}

#[test]
fn a_value_under_eight_characters_mangles_no_answer() {
    let request = post(
        "/v1/quote",
        "Cookie: a=1234567; b=abcdefgh\r\n",
        r#"{"prompt": "1234567 abcdefgh"}"#,
    );
    assert_eq!(
        proxy(&Mock::echo()).raw(request).json["text"],
        "1234567 [redacted]"
    );
}

#[test]
fn redaction_does_not_search_its_own_marks() {
    let keys = [
        &["a secret"],
        &["redacted", "[redacted", "edacted]"].repeat(60)[..],
    ]
    .concat();
    let reply = proxy(&Mock::echo()).post(
        "/v1/quote",
        json!({"prompt": "Is a secret safe?", "api_key": keys}),
    );
    assert_eq!(reply.json["text"], "Is [redacted] safe?");
}

#[test]
fn secrets_that_overlap_leave_no_end_showing() {
    let body = json!({"prompt": "<hush-one-two-three-hush>", "api_key": ["hush-one-two", "two-three-hush"]});
    assert_eq!(
        proxy(&Mock::echo()).post("/v1/quote", body).json["text"],
        "<[redacted]>"
    );
}

#[test]
fn a_request_may_hold_a_thousand_different_secrets_but_no_more() {
    let keys = Vec::from_iter((0..1001).map(|index| format!("hush-{index:04}")));
    let mock = Mock::echo();
    let proxy = proxy(&mock);
    let ask = |keys: &[String]| {
        let body = json!({"prompt": "hush-0000 hush-0999", "api_key": [keys, keys]});
        proxy.post("/v1/quote", body)
    };
    assert_eq!(ask(&keys[..1000]).json["text"], "[redacted] [redacted]");
    assert_eq!(ask(&keys).error(), (413, "too_large"));
    assert_eq!(mock.calls().len(), 1);
}

#[test]
fn a_browsers_cookies_are_all_looked_for() {
    let cookies = Vec::from_iter((0..180).map(|index| format!("c{index}=hush%2F{index:040}")));
    let header = format!("Cookie: {}\r\n", cookies.join("; "));
    let body = json!({"prompt": format!("hush/{:040}", 179)}).to_string();
    let reply = proxy(&Mock::echo()).raw(post("/v1/quote", &header, &body));
    assert_eq!(reply.json["text"], "[redacted]");
}
