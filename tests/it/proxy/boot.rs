use crate::support::{Folder, PROXY, json_lines, mock::Mock, run, server::Server};
use std::net::TcpListener;

/// The port is held, so a bind before the check would give exit 1.
fn refusal(folder: &Folder, variables: &[(&str, &str)]) -> String {
    let held = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = held.local_addr().unwrap().port().to_string();
    let ran =
        run(&mut folder.command(PROXY, &[&[("PORT", port.as_str())], variables].concat())).exits(2);
    let [line] = &json_lines(&ran.stderr)[..] else {
        panic!("{ran:?}")
    };
    line["message"].as_str().unwrap().to_owned()
}

#[test]
fn without_an_endpoint_it_exits_2_before_binding() {
    let folder = Folder::new();
    for variables in [
        &[][..],
        &[("FREE_ENDPOINT", "")],
        &[("FREE_ENDPOINT", " \r")],
    ] {
        let message = "FREE_ENDPOINT is not set: set it to the model's URL, as --help shows";
        assert_eq!(refusal(&folder, variables), message);
    }
    assert!(folder.list(".").is_empty());
}

#[test]
fn a_bad_value_is_named_and_never_shown() {
    let urls = [
        "hush",
        "hush:80/v1",
        "ftp://hush",
        "http://",
        "http://hush:99999",
        "http://hush:0",
        "http://hush:",
        "http://a:hush@b",
        "http://hush x",
    ];
    let others = [
        ("PORT", "65536"),
        ("HOST", "hush"),
        ("WORKERS", "0"),
        ("MAX_ATTEMPTS", "-1"),
        ("MAX_TOKENS", "hush"),
        ("MAX_TOKENS_FIELD", "hush"),
        ("REQUEST_BUDGET_MS", "99999999999999999999"),
        ("CALL_TIMEOUT_MS", "1.5"),
        ("FREE_API_KEY", "hush\nhush"),
    ];
    for (name, value) in urls
        .map(|url| ("FREE_ENDPOINT", url))
        .into_iter()
        .chain(others)
    {
        let message = refusal(
            &Folder::new(),
            &[("FREE_ENDPOINT", "http://127.0.0.1:1"), (name, value)],
        );
        assert!(
            message.starts_with(&format!("{name} must")) && !message.contains("hush"),
            "{value}: {message}"
        );
    }
}

#[test]
#[cfg(not(feature = "https"))]
fn https_in_a_plain_build_prints_the_command_for_one() {
    let message = refusal(
        &Folder::new(),
        &[("FREE_ENDPOINT", "https://127.0.0.1:1/v1")],
    );
    assert_eq!(
        message,
        "FREE_ENDPOINT is https, so build with: cargo build --release --features https,ureq/rustls"
    );
}

#[test]
fn an_unwritable_receipts_folder_exits_2() {
    let message = refusal(
        Folder::new().write("receipts", "a file"),
        &[("FREE_ENDPOINT", "http://127.0.0.1:1")],
    );
    assert!(message.starts_with("cannot write receipts/: "), "{message}");
}

#[test]
fn a_port_in_use_exits_1() {
    let first = Server::proxy("http://127.0.0.1:1", &[]);
    let variables = [
        ("FREE_ENDPOINT", "http://127.0.0.1:1"),
        ("PORT", first.address.split(':').nth(1).unwrap()),
    ];
    run(&mut first.folder.command(PROXY, &variables))
        .exits(1)
        .says("cannot bind 127.0.0.1:");
}

#[test]
#[cfg(target_os = "linux")]
fn threads_that_cannot_start_are_a_clear_exit() {
    let variables = [
        ("FREE_ENDPOINT", "http://127.0.0.1:1"),
        ("PORT", "0"),
        ("WORKERS", "1024"),
    ];
    let folder = Folder::new();
    let mut command = folder.command("sh", &variables);
    let ran = run(command.args(["-c", "ulimit -d 200000; exec \"$0\"", PROXY])).exits(1);
    assert!(
        !ran.says("cannot start a thread: ")
            .says("lower WORKERS")
            .text()
            .contains("listening")
    );
}

#[test]
fn values_from_a_file_saved_with_crlf_work() {
    let mock = Mock::echo();
    let proxy = Server::proxy(
        &mock.url("/\r"),
        &[("FREE_API_KEY", " abc\r"), ("WORKERS", "2\r")],
    );
    assert_eq!(proxy.quote("hi").json["text"], "hi");
    assert!(
        mock.calls()[0]
            .head
            .contains("\r\nauthorization: bearer abc\r\n")
    );
}

#[test]
fn help_and_version_need_no_settings() {
    let folder = Folder::new();
    run(folder.command(PROXY, &[]).arg("--help"))
        .exits(0)
        .says("FREE_ENDPOINT");
    run(folder.command(PROXY, &[]).arg("--version"))
        .exits(0)
        .says(env!("CARGO_PKG_VERSION"));
    run(folder.command(PROXY, &[]).arg("--port"))
        .exits(2)
        .says("see --help");
}
