//! Many clients, and a machine that runs short. How fast is for tests/scripts/benchmark.py.

use crate::support::mock::{Mock, ok};
use crate::support::server::{Reply, Server, post};
use crate::support::{Folder, PROXY, at_once, dead_port, wait_for};
use std::io::Write;
use std::net::TcpStream;
use std::sync::{Arc, RwLock};

#[test]
fn a_hundred_users_at_once_each_get_their_own_answer() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    at_once(100, |user| {
        assert_eq!(
            proxy.quote(&user.to_string()).json["text"],
            user.to_string()
        )
    });
}

#[test]
fn silent_and_dripping_clients_hold_no_worker() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[("WORKERS", "2")]);
    let mut idle: Vec<_> = (0..100).map(|_| proxy.connect()).collect();
    idle[..50]
        .iter_mut()
        .for_each(|stream| stream.write_all(b"GET /health HT").unwrap());
    assert_eq!(proxy.quote("hi").status, 200);
    // The first of them is still open, so the good request did not wait for any to time out.
    idle[0].write_all(b"TP/1.1\r\n\r\n").unwrap();
    assert_eq!(Reply::read(&idle[0]).status, 200);
}

#[test]
fn a_full_queue_gives_503_at_once_and_then_recovers() {
    let gate = Arc::new(RwLock::new(()));
    let (closed, mock_gate) = (gate.write().unwrap(), Arc::clone(&gate));
    let mock = Mock::with(move |_| mock_gate.read().map(|_| ok(r#"{"text": "hi"}"#)).unwrap());
    let proxy = Server::proxy(&mock.url("/"), &[("WORKERS", "4")]);
    let send = |_| {
        let mut stream = proxy.connect();
        stream
            .write_all(post("/v1/quote", "", r#"{"prompt": "hi"}"#).as_bytes())
            .unwrap();
        stream
    };
    let admitted: Vec<_> = (0..204).map(send).collect();
    let refused = proxy.quote("one too many");
    assert_eq!(
        (refused.error(), refused.field("Retry-After")),
        ((503, "busy"), Some("1"))
    );
    drop(closed);
    assert!(
        admitted
            .iter()
            .all(|stream| Reply::read(stream).status == 200)
    );
    assert_eq!(proxy.quote("hi").status, 200);
}

#[test]
fn it_outlives_running_out_of_descriptors() {
    let (folder, mock) = (Folder::new(), Mock::echo());
    let mut command = folder.command("sh", &[("FREE_ENDPOINT", &mock.url("/")), ("PORT", "0")]);
    let proxy = Server::start(
        folder,
        command.args(["-c", "ulimit -n 20; exec \"$0\"", PROXY]),
    );
    let idle: Vec<_> = (0..30).map(|_| proxy.connect()).collect();
    wait_for("a failed accept", || {
        !proxy.events("accept_failed").is_empty()
    });
    drop(idle);
    wait_for("an answer", || proxy.quote("hi").status == 200);
}

#[test]
fn clients_that_leave_cost_no_worker() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[("WORKERS", "1")]);
    let request = post("/v1/quote", "", r#"{"prompt": "hi"}"#);
    for sent in 0..=request.len() {
        proxy
            .connect()
            .write_all(&request.as_bytes()[..sent])
            .unwrap();
    }
    assert_eq!(proxy.quote("still here").json["text"], "still here");
}

#[test]
fn a_closed_stderr_does_not_stop_the_service() {
    let (folder, mock, port) = (Folder::new(), Mock::echo(), dead_port());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command(
        PROXY,
        &[
            ("FREE_ENDPOINT", &mock.url("/")),
            ("PORT", &port.to_string()),
        ],
    );
    let proxy = Server {
        child: command.stderr(writer).spawn().unwrap(),
        address: format!("127.0.0.1:{port}"),
        folder,
    };
    wait_for("a listener", || TcpStream::connect(&proxy.address).is_ok());
    assert_eq!(proxy.quote("hi").status, 200);
}
