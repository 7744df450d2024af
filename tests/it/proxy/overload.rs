//! More callers than workers. How many are then answered is for tests/scripts/benchmark.py.

use crate::support::mock::{Mock, ok};
use crate::support::server::{Reply, Server};
use crate::support::{at_once, wait_for};
use std::{io::Write, net::Shutdown, thread, time::Duration};

/// A model that takes as many milliseconds as the prompt says.
fn slow_model() -> Mock {
    Mock::with(|call| {
        let millis = call.body["prompt"].as_str().unwrap().parse().unwrap();
        thread::sleep(Duration::from_millis(millis));
        ok(r#"{"text": "hi"}"#)
    })
}

#[test]
fn no_call_starts_with_too_little_budget_left_to_finish() {
    let mock = slow_model();
    let proxy = Server::proxy(
        &mock.url("/"),
        &[("WORKERS", "2"), ("REQUEST_BUDGET_MS", "2500")],
    );
    let replies = at_once(12, |_| proxy.quote("700"));
    let (answered, refused): (Vec<_>, Vec<_>) =
        replies.iter().partition(|reply| reply.status == 200);
    assert!((4..=6).contains(&answered.len()), "{replies:?}");
    assert_eq!(mock.calls().len(), answered.len());
    for reply in refused {
        assert_eq!(
            (reply.error(), reply.field("Retry-After")),
            ((503, "busy"), Some("1"))
        );
    }
}

#[test]
fn a_burst_that_fits_the_budget_is_wholly_served() {
    let proxy = Server::proxy(&slow_model().url("/"), &[]);
    assert_eq!(at_once(100, |_| proxy.quote("200").status), [200; 100]);
}

#[test]
fn after_a_stall_a_caller_who_waited_is_refused_and_a_new_one_is_served() {
    let mock = slow_model();
    let proxy = Server::proxy(
        &mock.url("/"),
        &[("WORKERS", "1"), ("REQUEST_BUDGET_MS", "2500")],
    );
    let stalled = proxy.send_quote("5000");
    wait_for("the call", || mock.calls().len() == 1);
    thread::sleep(Duration::from_millis(1000));
    // This one would have fitted, which is the cost that FAILURES.md names.
    assert_eq!(proxy.quote("0").error(), (503, "busy"));
    assert_eq!(Reply::read(&stalled).error(), (504, "budget_exhausted"));
    assert_eq!(proxy.quote("0").status, 200);
}

#[test]
fn a_full_queue_gives_503_at_once_but_answers_health_and_then_recovers() {
    let (gate, mock) = Mock::gated();
    let proxy = Server::proxy(&mock.url("/"), &[("WORKERS", "4")]);
    let callers: Vec<_> = (0..205).map(|_| proxy.send_quote("hi")).collect();
    wait_for("a refusal", || !proxy.events("request").is_empty());
    assert_eq!(proxy.get("/health").status, 200);
    gate.open();
    let mut refused = Vec::from_iter(callers.iter().map(Reply::read));
    refused.retain(|reply| reply.status != 200);
    let [refused] = &refused[..] else {
        panic!("{refused:?}")
    };
    assert_eq!(
        (refused.error(), refused.field("Retry-After")),
        ((503, "busy"), Some("1"))
    );
    assert_eq!(proxy.quote("hi").status, 200);
}

#[test]
fn a_caller_who_left_the_queue_costs_no_call_and_one_who_half_closed_is_answered() {
    let (gate, mock) = Mock::gated();
    let proxy = Server::proxy(&mock.url("/"), &[("WORKERS", "1")]);
    let _first = proxy.send_quote("first");
    wait_for("the call", || mock.calls().len() == 1);
    for stray_bytes in ["", "\r\n"].repeat(10) {
        proxy
            .send_quote("gone")
            .write_all(stray_bytes.as_bytes())
            .unwrap();
    }
    let half_closed = proxy.send_quote("half");
    half_closed.shutdown(Shutdown::Write).unwrap();
    gate.open();
    let reply = Reply::read(&half_closed);
    assert!(reply.head.starts_with("HTTP/1.1 200 OK\r\n") && reply.json["text"] == "half");
    wait_for("all to be seen", || proxy.events("client_gone").len() == 20);
    assert_eq!(mock.calls().len(), 2);
}

#[test]
fn a_large_body_that_waited_in_the_queue_is_served() {
    let (gate, mock) = Mock::gated();
    let proxy = Server::proxy(&mock.url("/"), &[("WORKERS", "1")]);
    let _first = proxy.send_quote("first");
    wait_for("the call", || mock.calls().len() == 1);
    thread::scope(|scope| {
        let large = scope.spawn(|| proxy.quote(&"a".repeat(250_000)));
        assert_eq!(proxy.get("/health").status, 200);
        gate.open();
        assert_eq!(large.join().unwrap().json["truncated"], true);
    });
}
