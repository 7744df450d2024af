//! What real clients send, as literal bytes.

use crate::support::mock::Mock;
use crate::support::server::{Reply, Server, post};
use std::io::{Read, Write};
use std::net::Shutdown;

const BODY: &str = r#"{"prompt":"hi"}"#;
const CHUNKED: &str = "POST /v1/quote HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n";

fn proxy() -> Server {
    Server::proxy(&Mock::echo().url("/"), &[])
}

#[test]
fn unusual_but_valid_requests_are_answered() {
    let proxy = proxy();
    let requests = [
        format!("POST /v1/quote HTTP/1.0\r\ncOnTeNt-LeNgTh:15\r\n\r\n{BODY}"),
        format!(
            "\r\nPOST /v1/quote HTTP/1.1\nHost: x\nContent-Length: 15\nContent-Length: 15\n\n{BODY}\r\n"
        ),
        post("http://example.test/v1/quote?a=/b", "", BODY),
        post(
            "/v1/quote",
            "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\n",
            BODY,
        ),
        post(
            "/v1/quote",
            "Content-Type: text/plain\r\n",
            &format!("\u{feff}{BODY}"),
        ),
        format!(
            "{CHUNKED}A;x=y\r\n{}\r\n5\r\n{}\r\n0\r\nTrailer: z\r\n\r\n",
            &BODY[..10],
            &BODY[10..]
        ),
    ];
    let latin1 = [
        b"POST /v1/quote HTTP/1.1\r\nHost: x\r\nX-Name: caf\xe9\r\nContent-Length: 15\r\n\r\n",
        BODY.as_bytes(),
    ]
    .concat();
    for request in requests.map(String::into_bytes).into_iter().chain([latin1]) {
        assert_eq!(
            proxy.raw(&request).json["text"],
            "hi",
            "{}",
            String::from_utf8_lossy(&request)
        );
    }
}

#[test]
fn each_bad_request_has_its_name_and_reaches_no_model() {
    let mock = Mock::echo();
    let proxy = Server::proxy(&mock.url("/"), &[]);
    let head = |fields: &str| format!("POST /v1/quote HTTP/1.1\r\nHost: x\r\n{fields}\r\n\r\n");
    let cases = [
        ("hello\r\n".into(), 400, "bad_request"),
        ("PRI * HTTP/2.0\r\n\r\n".into(), 400, "bad_request"),
        (head("Name : value"), 400, "bad_request"),
        (head("A: b\r\n folded"), 400, "bad_request"),
        (head("Content-Length: +5"), 400, "bad_request"),
        (
            head("Content-Length: 5\r\nContent-Length: 6"),
            400,
            "bad_request",
        ),
        (
            head("Content-Length: 5\r\nTransfer-Encoding: chunked"),
            400,
            "bad_request",
        ),
        (head("Transfer-Encoding: gzip"), 400, "bad_request"),
        (format!("{CHUNKED}2\r\nabc\r\n"), 400, "bad_request"),
        (
            head("Content-Length: 99999999999999999999999"),
            413,
            "too_large",
        ),
        (format!("{CHUNKED}40001\r\n"), 413, "too_large"),
        (
            format!("{CHUNKED}1;{}", "x".repeat(600_000)),
            413,
            "too_large",
        ),
        (
            format!(
                "{CHUNKED}0\r\n{}",
                format!("A: {}\r\n", "b".repeat(600)).repeat(1000)
            ),
            413,
            "too_large",
        ),
        (post("/v1/quote", "", ""), 400, "bad_json"),
        (post("/v1/quote", "", &"[".repeat(1000)), 400, "bad_json"),
        (post("/v1/quote", "", "[]"), 400, "prompt_required"),
        (
            post("/v1/quote", "", r#"{"prompt": 7}"#),
            400,
            "prompt_required",
        ),
        (
            post("/v1/quote", "", r#"{"prompt": " \n"}"#),
            400,
            "prompt_required",
        ),
        (post("/", "", BODY), 404, "not_found"),
        (post("/health", "", BODY), 405, "method_not_allowed"),
    ];
    for (request, status, name) in cases {
        assert_eq!(
            proxy.raw(&request).error(),
            (status, name),
            "{request:.200}"
        );
    }
    assert!(mock.calls().is_empty() && proxy.folder.list("receipts").is_empty());
}

#[test]
fn heads_that_rfc_9112_forbids_get_400() {
    let proxy = proxy();
    let status = |version: &str, fields: &str| {
        proxy
            .raw(format!("GET /health HTTP/{version}\r\n{fields}\r\n"))
            .status
    };
    for hosts in [
        "",
        "Host: a\r\nHost: b\r\n",
        "Host: a\r\nhost: a\r\n",
        "Host: a b\r\n",
    ] {
        assert_eq!(status("1.1", hosts), 400, "{hosts:?}");
    }
    for field in [
        "A[]: 1", "A/b: 1", ": 1", "é: 1", "A: \x07", "A: 1\0", "A: \x7f", "A: 1\r", "A: 1\r2",
        "A: \x0c",
    ] {
        assert_eq!(
            status("1.1", &format!("Host: a\r\n{field}\r\n")),
            400,
            "{field:?}"
        );
    }
    assert_eq!(status("1.0", "Host: a\r\nHost: b\r\n"), 400);
    assert_eq!(status("1.0", ""), 200);
    assert_eq!(
        status(
            "1.1",
            "Host: [::1]:80\r\n!#$%&'*+-.^_`|~: a\tb\r\nEmpty:\r\n"
        ),
        200
    );
    assert_eq!(proxy.get("/health?\x1b").status, 400);
    assert_eq!(
        proxy.raw(format!("{CHUNKED}0\r\nA: \0\r\n\r\n")).error(),
        (400, "bad_request")
    );
}

#[test]
fn http_1_0_is_sent_no_100_continue() {
    let proxy = proxy();
    let mut stream = proxy.connect();
    write!(
        stream,
        "POST /v1/quote HTTP/1.0\r\nExpect: 100-continue\r\nContent-Length: 15\r\n\r\n"
    )
    .unwrap();
    // By the time that a later request is answered, the head above has been read.
    assert_eq!(proxy.quote("later").status, 200);
    stream.write_all(BODY.as_bytes()).unwrap();
    assert_eq!(Reply::read(&stream).status, 200);
}

#[test]
fn a_head_and_a_body_may_reach_their_limits_but_not_pass_them() {
    let proxy = proxy();
    let head = |length: usize| {
        format!(
            "GET /health HTTP/1.1\r\nHost: x\r\nA: {}\r\n\r\n",
            "a".repeat(length - 38)
        )
    };
    assert_eq!(proxy.raw(head(16 * 1024)).status, 200);
    assert_eq!(proxy.raw(head(16 * 1024 + 1)).error(), (431, "too_large"));
    let body = |length: usize| BODY.to_owned() + &" ".repeat(length - BODY.len());
    assert_eq!(proxy.post("/v1/quote", body(256 * 1024)).status, 200);
    assert_eq!(
        proxy.post("/v1/quote", body(256 * 1024 + 1)).error(),
        (413, "too_large")
    );
}

#[test]
fn an_early_refusal_survives_a_16_mib_upload() {
    assert_eq!(
        proxy().post("/v1/quote", "a".repeat(16 << 20)).error(),
        (413, "too_large")
    );
}

#[test]
fn a_request_may_come_a_byte_at_a_time() {
    let proxy = proxy();
    let mut stream = proxy.connect();
    stream.set_nodelay(true).unwrap();
    for byte in post("/v1/quote", "", BODY).bytes() {
        stream.write_all(&[byte]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert_eq!(Reply::read(&stream).json["text"], "hi");
}

#[test]
fn expect_gets_100_continue_or_the_final_status() {
    let proxy = proxy();
    let head = |length| {
        format!(
            "POST /v1/quote HTTP/1.1\r\nHost: x\r\nExpect: 100-Continue\r\nContent-Length: {length}\r\n\r\n"
        )
    };
    let (mut stream, mut interim) = (proxy.connect(), [0; 25]);
    stream.write_all(head(15).as_bytes()).unwrap();
    stream.read_exact(&mut interim).unwrap();
    assert_eq!(&interim, b"HTTP/1.1 100 Continue\r\n\r\n");
    stream.write_all(BODY.as_bytes()).unwrap();
    assert_eq!(Reply::read(&stream).status, 200);
    assert_eq!(proxy.raw(head(9_000_000)).status, 413);
}

#[test]
fn a_short_body_never_reaches_the_handler() {
    let proxy = proxy();
    let mut stream = proxy.connect();
    write!(
        stream,
        "POST /v1/quote HTTP/1.1\r\nHost: x\r\nContent-Length: 16\r\n\r\n{BODY}"
    )
    .unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    assert_eq!(Reply::read(&stream).error(), (400, "bad_request"));
}

#[test]
fn a_dripping_client_gets_408_and_a_silent_one_is_closed() {
    let proxy = Server::proxy("http://127.0.0.1:1", &[("REQUEST_BUDGET_MS", "500")]);
    let (mut silent, mut dripping) = (proxy.connect(), proxy.connect());
    dripping.write_all(b"GET /health HTTP/1.1\r\nA: ").unwrap();
    crate::support::wait_for("the refusal", || {
        dripping.write(b"a").is_err() || !proxy.events("request").is_empty()
    });
    assert_eq!(Reply::read(&dripping).error(), (408, "request_timeout"));
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
fn head_is_get_without_the_body_errors_included() {
    let proxy = proxy();
    for (rest, status) in [
        ("/health HTTP/1.1", 200),
        ("/nowhere HTTP/1.1", 404),
        ("/v1/quote HTTP/1.1", 405),
        ("/", 400),
    ] {
        let reply = proxy.raw(format!("HEAD {rest}\r\nHost: x\r\n\r\n"));
        assert_eq!((reply.status, reply.body.as_str()), (status, ""));
        assert_ne!(reply.field("Content-Length").unwrap(), "0");
    }
}

#[test]
fn a_response_has_its_required_fields_and_closes() {
    let proxy = proxy();
    let reply = proxy.raw(post(
        "/v1/quote",
        "Connection: keep-alive\r\n",
        r#"{"prompt": "海"}"#,
    ));
    assert_eq!(
        reply.field("Content-Length").unwrap(),
        reply.body.len().to_string()
    );
    assert_eq!(reply.field("Connection"), Some("close"));
    assert!(reply.field("Date").unwrap().ends_with(" GMT"));
    assert_eq!(proxy.get("/v1/quote").field("Allow"), Some("POST"));
    assert_eq!(proxy.post("/health", "").field("Allow"), Some("GET, HEAD"));
}

#[test]
fn head_and_body_leave_in_one_write() {
    let proxy = proxy();
    for _ in 0..20 {
        let (mut stream, mut bytes) = (proxy.connect(), [0; 4096]);
        stream
            .write_all(b"GET /health HTTP/1.1\r\nHost: x\r\n\r\n")
            .unwrap();
        let count = stream.read(&mut bytes).unwrap();
        assert!(bytes[..count].ends_with(b"}\n"));
    }
}

/// The proxy has no route that panics or answers at length, so a test that needs one starts
/// itself again as a server with one worker.
fn library_server(test: &str) -> Server {
    if std::env::var_os("BE_THE_SERVER").is_some() {
        const ROUTES: [bounded::Route<()>; 2] = [
            ("GET", "/panic", |(), _| panic!("hush")),
            ("GET", "/large", |(), _| Ok("a".repeat(32 << 20).into())),
        ];
        let Err(cause) = bounded::Server::from_env(0, 60_000)
            .unwrap()
            .run((), &ROUTES);
        panic!("{cause}");
    }
    let folder = crate::support::Folder::new();
    let mut command = folder.command("sh", &[("BE_THE_SERVER", "1"), ("WORKERS", "1")]);
    command.args(["-c", r#"exec "$0" "$1" --nocapture >/dev/null"#]);
    Server::start(
        folder,
        command.arg(std::env::current_exe().unwrap()).arg(test),
    )
}

#[test]
fn a_handler_that_panics_gives_500_and_the_worker_lives() {
    let server = library_server("a_handler_that_panics");
    for _ in 0..2 {
        assert_eq!(server.get("/panic").error(), (500, "internal"));
    }
    assert_eq!(server.events("panic").len(), 2);
    assert!(!server.folder.read("log").contains("hush"));
}

#[test]
fn a_client_that_never_reads_does_not_keep_its_worker() {
    let server = library_server("a_client_that_never_reads");
    let mut stalled = server.connect();
    stalled
        .write_all(b"GET /large HTTP/1.1\r\nHost: x\r\n\r\n")
        .unwrap();
    stalled.read_exact(&mut [0]).unwrap();
    assert_eq!(server.get("/panic").status, 500);
    assert_eq!(server.events("client_gone").len(), 1);
}
