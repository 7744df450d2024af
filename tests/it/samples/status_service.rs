use crate::support::{Folder, Ran, dead_port, run, server::Server};
use serde_json::json;

const STATUS: &str = env!("CARGO_BIN_EXE_status-service");

fn prove(url: &str) -> Ran {
    run(Folder::new()
        .command(STATUS, &[])
        .args(["--prove-gone", url]))
}

#[test]
fn rev_is_the_variable_unchecked_or_else_unknown() {
    assert_eq!(
        Server::of(STATUS, &[("REV", "abcd")]).get("/status").json,
        json!({"ok": true, "rev": "abcd"})
    );
    assert_eq!(
        Server::of(STATUS, &[]).get("/status").json["rev"],
        "unknown"
    );
    run(&mut Folder::new().command(STATUS, &[("REV", "v1")]))
        .exits(1)
        .says("REV must be");
}

#[test]
#[ignore = "needs git"]
fn rev_is_whatever_repository_it_starts_in() {
    let folder = Folder::new();
    let head = folder.sh("git init -q; git -c user.name=a -c user.email=a@a.invalid commit -qm a --allow-empty; git rev-parse --short HEAD");
    let mut command = folder.command(STATUS, &[("PORT", "0")]);
    assert_eq!(
        Server::start(folder, &mut command).get("/status").json["rev"],
        head.stdout.trim()
    );
}

#[test]
fn only_a_refused_connection_is_gone() {
    let service = Server::of(STATUS, &[]);
    let url = service.url("/nowhere");
    assert_eq!(prove(&url).exits(1).stdout, "STILL UP\n");
    drop(service);
    assert_eq!(prove(&url).exits(0).stdout, "GONE\n");
}

#[test]
fn a_hung_server_or_a_bad_url_proves_nothing() {
    let hung = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = dead_port();
    let urls = [
        format!("http://{}", hung.local_addr().unwrap()),
        format!("htp://127.0.0.1:{port}"),
        format!("127.0.0.1:{port}"),
        format!("http://127.0.1:{port}"),
        "http://127.0.0.1:99999".into(),
        // No resolver is asked for a name with an empty label.
        "http://no..name/".into(),
    ];
    for url in urls {
        assert!(!prove(&url).exits(2).stdout.contains("GONE"), "{url}");
    }
}
