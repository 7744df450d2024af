//! Connections to the endpoint that are kept for the next call.

use crate::support::mock::{Call, Mock, ok, response};
use crate::support::{at_once, server::Server, wait_for};
use std::io::{Read, Write};
use std::sync::mpsc;

const ANSWER: &str = r#"{"text": "hi"}"#;

/// Keeps each connection open, unless `answer` gives nothing.
fn keeping(answer: fn(&Call) -> Option<Vec<u8>>) -> Mock {
    Mock::conversing(move |call, mut stream| {
        answer(call).is_some_and(|bytes| stream.write_all(&bytes).is_ok())
    })
}

fn says_close(call: &Call) -> bool {
    call.head.contains("\r\nconnection: close\r\n")
}

/// Asks until a call has come on a kept connection, which a slow machine may put off.
fn quote_until_reused(proxy: &Server, mock: &Mock) {
    wait_for("a reused connection", || {
        assert_eq!(proxy.quote("hi").status, 200);
        mock.calls().iter().any(|call| call.is_reused)
    });
}

#[test]
fn a_first_call_reuses_an_idle_connection() {
    let mock = keeping(|_| Some(ok(ANSWER)));
    quote_until_reused(&Server::proxy(&mock.url("/"), &[]), &mock);
    assert!(!mock.calls().iter().any(says_close));
}

#[test]
fn with_one_attempt_allowed_each_call_has_its_own_connection_and_says_so() {
    let mock = keeping(|_| Some(ok(ANSWER)));
    let proxy = Server::proxy(&mock.url("/"), &[("MAX_ATTEMPTS", "1")]);
    for _ in 0..3 {
        assert_eq!(proxy.quote("hi").status, 200);
    }
    assert!(
        mock.calls()
            .iter()
            .all(|call| says_close(call) && !call.is_reused)
    );
}

#[test]
fn each_retry_has_a_new_connection() {
    let mock = keeping(|_| Some(response(500, "", "")));
    Server::proxy(&mock.url("/"), &[]).quote("hi");
    let seen = Vec::from_iter(
        mock.calls()
            .iter()
            .map(|call| (call.connection, says_close(call))),
    );
    assert_eq!(seen, [(0, false), (1, true), (2, true)]);
}

/// The endpoint has read the prompt by then, so it gets it twice, as FAILURES.md says.
#[test]
fn a_reused_connection_that_closes_is_retried_on_a_new_one() {
    let mock = keeping(|call| (!call.is_reused).then(|| ok(ANSWER)));
    let proxy = Server::proxy(&mock.url("/"), &[]);
    quote_until_reused(&proxy, &mock);
    assert_eq!(proxy.receipt()["attempts"], 2);
    assert!(says_close(mock.calls().last().unwrap()));
}

#[test]
fn an_endpoint_that_closes_without_saying_so_loses_no_request() {
    let mock = Mock::conversing(|_, mut stream| {
        stream.write_all(&ok(ANSWER)).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(3));
        false
    });
    let proxy = Server::proxy(&mock.url("/"), &[("MAX_ATTEMPTS", "2")]);
    at_once(8, |_| {
        (0..40).for_each(|_| assert_eq!(proxy.quote("hi").status, 200))
    });
    assert_eq!(mock.calls().len(), 320);
}

#[test]
fn an_idle_connection_is_closed_though_no_other_call_comes() {
    let (sender, ended) = mpsc::channel();
    let mock = Mock::conversing(move |_, mut stream| {
        stream.write_all(&ok(ANSWER)).unwrap();
        sender.send(stream.read(&mut [0]).unwrap()).is_err()
    });
    let proxy = Server::proxy(&mock.url("/"), &[]);
    assert_eq!(proxy.quote("hi").status, 200);
    assert_eq!(ended.recv_timeout(crate::support::PATIENCE), Ok(0));
}
