//! The library's parsers, on generated input.

#[path = "../generate.rs"]
mod generate;

use crate::request::{self, Stop};
use crate::{Secrets, clock, json, refusal, reply};
use generate::for_each_seed;

#[test]
fn generated_requests_parse_the_same_however_they_are_split() {
    let samples = [
        "POST /v1/quote?hush HTTP/1.1\r\nCookie: hush\r\nContent-Length: 4\r\n\r\nhush",
        "POST http://hush/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4;hush\r\nhush\r\n0\r\nA: hush\r\n\r\n",
        "GET /hush HTTP/1.0\nExpect: 100-continue\n\n",
    ];
    let pieces = [
        "\r\n",
        "\n",
        "\r",
        " ",
        ":",
        ";",
        "0",
        "f",
        "-1",
        "99999999999999999999",
        "Content-Length: 1\r\n",
    ];
    for_each_seed(|generator| {
        let bytes = generator.mutant(&samples, &pieces).into_bytes();
        let whole = request::parse(&bytes);
        for split in 0..bytes.len() {
            match request::parse(&bytes[..split]) {
                Err(Stop::Incomplete | Stop::Expecting) => {}
                early => assert_eq!(
                    early,
                    whole,
                    "at {split} of {:?}",
                    String::from_utf8_lossy(&bytes)
                ),
            }
        }
        assert!(!matches!(whole, Err(Stop::Refused(error)) if error.message.contains("hush")));
    });
}

#[test]
fn generated_replies_are_text_or_an_error_that_quotes_nothing() {
    let samples = [
        r#"{"choices":[{"message":{"content":"<think>a</think>hush\ud83d"}}],"usage":{"total_tokens":3}}"#,
        "data: {\"choices\":[{\"delta\":{\"content\":\"hush\"}}]}\n\ndata: [DONE]\n",
        "{\"response\":\"hush\",\"done\":false}\n{\"done\":true,\"eval_count\":1,\"prompt_eval_count\":2}",
        r#"{"error":{"code":429,"message":"hush, try again in 1m2.5s","retryDelay":"3s"}}"#,
    ];
    let pieces = [
        "\\",
        "\\u",
        "\\udc00",
        "\"",
        "[",
        "}",
        "null",
        "\n",
        "data:",
        "<think>",
        "1e999",
        "18446744073709551615",
        ".",
    ];
    for_each_seed(|generator| {
        let body = generator.mutant(&samples, &pieces).into_bytes();
        let read = reply::read(&body);
        assert!(read.tokens() < Some(1 << 33));
        let status = read.error_status().unwrap_or(429);
        assert!(
            !refusal::explain(status, &ureq::http::Response::new(body))
                .message
                .contains("hush")
        );
        match read.text() {
            Ok(text) => assert!(!text.trim().is_empty()),
            Err(error) => assert!(!error.message.contains("hush")),
        }
    });
}

#[test]
fn generated_json_that_was_valid_is_not_changed_by_mending() {
    for_each_seed(|generator| {
        let text = generator.mutant(
            &[r#"["a\\", "\ud83d\ude42\n", "\\ud83d"]"#],
            &["\\", "\\u00e9", "\\ud800", "u", "+"],
        );
        if serde_json::from_str::<serde_json::Value>(&text).is_ok() {
            assert_eq!(json::mend(&text), text);
        }
    });
}

#[test]
fn generated_dates_come_back_as_they_were_written() {
    assert_eq!(
        clock::http_date(784_111_777),
        "Sun, 06 Nov 1994 08:49:37 GMT"
    );
    assert_eq!(
        clock::http_date(4_107_542_400),
        "Mon, 01 Mar 2100 00:00:00 GMT"
    );
    for_each_seed(|generator| {
        let seconds = generator.below(5_000_000_000) as u64;
        let date = clock::http_date(seconds);
        assert_eq!(clock::parse_http_date(&date), Some(seconds));
        let damaged = generator.mutant(&[&date], &["0", "99999", " ", "-", ":"]);
        assert!(clock::parse_http_date(&damaged) < Some(1 << 40));
    });
}

#[test]
fn generated_text_never_keeps_a_secret() {
    for_each_seed(|generator| {
        let mut secrets = Secrets::default();
        secrets.add("hush-hush");
        secrets.add_pairs(
            &generator.mutant(&["a=hush-hush-more&b=%68ush%2"], &["%", "&", "="]),
            '&',
            |_| true,
        );
        let text = generator.mutant(&["hush-hush-hush-more"], &["hush-", "hush-hush"]);
        assert!(!secrets.redact(&text).contains("hush-hush"), "{text}");
    });
}
