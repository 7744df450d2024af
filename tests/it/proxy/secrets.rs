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
            "hush /health HTTP/1.1\r\n\r\n".into(),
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
