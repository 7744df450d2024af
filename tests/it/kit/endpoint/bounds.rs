//! What a client can make the endpoint hold.

use super::PROMPT;
use crate::support::server::{Reply, Server};
use crate::support::{Folder, TAKEHOME, json_lines, wait_for};
use std::io::{Read, Write};

#[test]
fn a_long_path_makes_a_short_line_in_the_access_log() {
    let endpoint = Server::endpoint(&["--access-log", "access.log"]);
    for filler in ["a", "\u{1}"] {
        let path = format!("/{}", filler.repeat(500_000));
        assert_eq!(endpoint.post(&path, PROMPT).status, 200);
    }
    let log = endpoint.folder.read("access.log");
    assert_eq!(json_lines(&log).len(), 2);
    assert!(log.len() < 4000 && endpoint.folder.read("log").len() < 4000);
}

/// An endpoint that is started after the shell command `limit`.
fn limited_endpoint(limit: &str) -> Server {
    let folder = Folder::new();
    let mut command = folder.command("sh", &[]);
    let script = format!(r#"{limit}; exec "$0" endpoint --port 0 --access-log access.log"#);
    Server::start(folder, command.args(["-c", &script, TAKEHOME]))
}

#[test]
fn idle_clients_give_way_when_places_memory_or_descriptors_run_out() {
    for (limit, count) in [
        ("ulimit -d 262144", 600),
        ("ulimit -d 16384", 100),
        ("ulimit -n 40", 60),
    ] {
        let endpoint = limited_endpoint(limit);
        let idle = Vec::from_iter((0..count).map(|_| endpoint.connect()));
        assert_eq!(endpoint.post("/", PROMPT).status, 200, "{limit}");
        assert_eq!((&idle[0]).read(&mut [0]).unwrap(), 0, "{limit}");
    }
}

#[test]
fn unfinished_requests_cannot_fill_the_endpoints_memory() {
    let endpoint = limited_endpoint("ulimit -d 262144");
    let long_line = format!("GET /{}", "a".repeat(3 << 20));
    let many_fields = format!("GET / HTTP/1.1\r\n{}", "a:b\n".repeat(700_000));
    let mut unfinished = Vec::new();
    for start in [many_fields, long_line] {
        for _ in 0..80 {
            let mut stream = endpoint.connect();
            // The endpoint hangs up on those for which it has no room.
            let _ = stream.write_all(start.as_bytes());
            unfinished.push(stream);
        }
    }
    assert_eq!(endpoint.post("/", PROMPT).status, 200);
    let nested = "[".repeat(10_000);
    assert_eq!(endpoint.post("/", nested).status, 400);
}

#[test]
#[ignore = "needs prlimit"]
fn a_client_whose_thread_cannot_start_is_served_once_one_can() {
    let endpoint = Server::endpoint(&[]);
    let pid = endpoint.child.id();
    let sockets = || {
        let listing = endpoint.folder.sh(&format!("ls -l /proc/{pid}/fd || true"));
        listing.stdout.matches("socket:").count()
    };
    let before = sockets();
    endpoint
        .folder
        .sh(&format!("prlimit --pid {pid} --data=1:"));
    let client = endpoint.send_quote("hi");
    wait_for("the connection is accepted", || sockets() > before);
    endpoint
        .folder
        .sh(&format!("prlimit --pid {pid} --data=unlimited:"));
    assert_eq!(Reply::read(&client).status, 200);
}
