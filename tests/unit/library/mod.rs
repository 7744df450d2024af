//! The library's parsers, on generated input.

#[path = "../generate.rs"]
mod generate;

use crate::error::Error;
use crate::provider::{refusal, reply::Reply};
use crate::secrets::Form;
use crate::{Request, Secrets, clock, json};
use generate::for_each_seed;
use serde_json::Value;
use std::{io::BufReader, time::Duration};

/// What a handler would see, if the bytes arrived in reads of this size.
fn parse(bytes: &[u8], size: usize) -> Result<String, Error> {
    let mut request = Request::new(Duration::ZERO);
    request.read(&mut BufReader::with_capacity(size, bytes), || ())?;
    let headers = Vec::from_iter(request.headers());
    let seen = (
        &request.method,
        &request.path,
        &request.query,
        &request.body,
    );
    Ok(format!("{seen:?} {headers:?}"))
}

#[test]
fn generated_requests_parse_the_same_however_they_are_split() {
    let samples = [
        "POST /v1/quote?hush HTTP/1.1\r\nHost: hush\r\nCookie: hush\r\nContent-Length: 4\r\n\r\nhush",
        "POST http://hush/ HTTP/1.1\r\nHost: hush\r\nTransfer-Encoding: chunked\r\n\r\n4;hush\r\nhush\r\n0\r\nA: hush\r\n\r\n",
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
        let whole = parse(&bytes, 4096);
        for size in [1, 2 + generator.below(40)] {
            let text = String::from_utf8_lossy(&bytes);
            assert_eq!(parse(&bytes, size), whole, "{text:?} by {size}");
        }
        assert!(!matches!(whole, Err(error) if format!("{error:?}").contains("hush")));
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
        let body = generator.mutant(&samples, &pieces);
        let mut reply = Reply::default();
        let answer = reply.read(body.as_bytes());
        assert!(reply.tokens < Some(1 << 33));
        let mut response = ureq::http::Response::new(Vec::new());
        *response.status_mut() = 429.try_into().unwrap();
        let error = json::parse(&body).unwrap_or_default();
        let refusal = refusal::explain(&response, &error, Duration::ZERO);
        assert!(!format!("{refusal:?}").contains("hush"));
        match answer {
            Ok(text) => assert!(!text.trim().is_empty()),
            Err(error) => assert!(!format!("{error:?}").contains("hush")),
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
        secrets.add_as(
            Some(Form::Pairs(';')),
            &generator.mutant(&["a=hush-hush-more", "b=%68ush%2"], &["%", "="]),
        );
        let text = generator.mutant(&["hush-hush-hush-more"], &["hush-", "hush-hush"]);
        assert!(!secrets.redact(&text).contains("hush-hush"), "{text}");
    });
}

#[test]
fn generated_secrets_are_hidden_wherever_a_copy_starts() {
    for_each_seed(|generator| {
        let mut word = |least, more| {
            let length = least + generator.below(more);
            String::from_iter((0..length).map(|_| ['a', 'é'][generator.below(9) / 8]))
        };
        let (words, text) = ([word(8, 3), word(8, 3), word(8, 9)], word(1, 60));
        let mut secrets = Secrets::default();
        words.iter().for_each(|word| secrets.add(word));
        let (mut expected, mut hidden_to) = (String::new(), 0);
        for (at, character) in text.char_indices() {
            for word in words.iter().filter(|word| text[at..].starts_with(*word)) {
                hidden_to = hidden_to.max(at + word.len());
            }
            if at >= hidden_to {
                expected.push(character);
            } else if !expected.ends_with(']') {
                expected.push_str("[redacted]");
            }
        }
        assert_eq!(secrets.redact(&text), expected, "{words:?} in {text}");
    });
}

#[test]
fn generated_json_is_counted_as_it_would_be_built() {
    fn count(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(count).sum::<usize>(),
            Value::Object(fields) => 1 + fields.values().map(count).sum::<usize>(),
            _ => 1,
        }
    }
    let samples = [r#"{"a": [1, [ ], { }, "[,{\"\\"], "b,": {"c": null}}"#];
    for_each_seed(|generator| {
        let text = generator.mutant(&samples, &["[],", "\"", "\\", "0,", " "]);
        // Most seeds are skipped, since each that is tried pads its text to the limit.
        let (Ok(value), 0) = (serde_json::from_str(&text), generator.below(10)) else {
            return;
        };
        let padded = |values: usize| format!("[{text}{}]", ",0".repeat(values - 1 - count(&value)));
        assert!(json::is_within_limits(&padded(10_000)), "{text}");
        assert!(!json::is_within_limits(&padded(10_001)), "{text}");
    });
}
