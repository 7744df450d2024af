//! Many clients, and a machine that runs short. How fast is for tests/scripts/benchmark.py.

use crate::support::mock::Mock;
use crate::support::server::{Reply, Server, post};
use crate::support::{Folder, PROXY, at_once, dead_port, wait_for};
use std::io::Write;
use std::net::TcpStream;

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
    idle[0].write_all(b"TP/1.1\r\nHost: x\r\n\r\n").unwrap();
    assert_eq!(Reply::read(&idle[0]).status, 200);
}

#[test]
fn at_the_cap_the_oldest_unfinished_request_makes_room() {
    for sent in [
        "",
        "P",
        "POST /v1/quote HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{",
    ] {
        let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
        let mut oldest = proxy.connect();
        oldest.write_all(sent.as_bytes()).unwrap();
        let mut later = Vec::from_iter((0..256).map(|_| proxy.connect()));
        assert_eq!(proxy.get("/health").status, 200);
        assert_eq!(Reply::read(&oldest).error(), (503, "busy"));
        let request = post("/v1/quote", "", r#"{"prompt": "hi"}"#);
        later[0].write_all(request.as_bytes()).unwrap();
        assert_eq!(Reply::read(&later[0]).status, 200);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn at_rest_there_are_the_workers_and_two_threads_more() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[("WORKERS", "4")]);
    at_once(20, |_| assert_eq!(proxy.quote("hi").status, 200));
    let threads = format!("/proc/{}/task", proxy.child.id());
    wait_for("rest", || std::fs::read_dir(&threads).unwrap().count() == 6);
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
fn a_shortage_of_descriptors_is_not_blamed_on_the_url() {
    for host in ["127.0.0.1", "localhost"] {
        let (folder, mock) = (Folder::new(), Mock::echo());
        let url = format!("http://{host}:{}", mock.port);
        let mut command = folder.command("sh", &[("FREE_ENDPOINT", &url), ("PORT", "0")]);
        let proxy = Server::start(
            folder,
            command.args(["-c", "ulimit -n 20; exec \"$0\"", PROXY]),
        );
        let mut caller = proxy.connect();
        let _idle: Vec<_> = (0..30).map(|_| proxy.connect()).collect();
        wait_for("a failed accept", || {
            !proxy.events("accept_failed").is_empty()
        });
        caller
            .write_all(post("/v1/quote", "", r#"{"prompt": "hi"}"#).as_bytes())
            .unwrap();
        assert!(!Reply::read(&caller).body.contains("URL"));
        assert_eq!(
            proxy.events("attempt_failed")[0]["message"],
            "this process is out of file descriptors; raise ulimit -n",
            "{host}"
        );
    }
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
