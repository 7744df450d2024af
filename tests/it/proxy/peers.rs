//! Other people's clients, a TLS server and a real model.

use crate::support::{mock::Mock, repository, run, server::Server};
use std::process::Command;

#[test]
#[ignore = "needs curl, Python and Node"]
fn curl_python_and_node_get_answers() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    let clients = [
        r#"curl -s -H 'Expect: 100-continue' "$URL" -d '{"prompt": "olé"}'"#,
        r#"echo '{"prompt": "olé"}' | curl -s --http2 -X POST -T - "$URL""#,
        r#"python3 -c 'import sys, urllib.request as r; sys.stdout.buffer.write(r.urlopen(sys.argv[1], b"{\"prompt\": \"ol\\u00e9\"}").read())' "$URL""#,
        r#"node -e 'fetch(process.argv[1], {method: "POST", body: `{"prompt": "olé"}`}).then((r) => r.text()).then(console.log)' "$URL""#,
        r#"node -e 'const c = require("http").request(process.argv[1], {method: "POST"}, (r) => r.pipe(process.stdout)); c.write(`{"prompt":`); c.end(`"olé"}`)' "$URL""#,
    ];
    for client in clients {
        proxy
            .folder
            .sh(&format!("URL={}; {client}", proxy.url("/v1/quote")))
            .says(r#""text":"olé""#);
    }
}

#[test]
#[cfg(feature = "https")]
#[ignore = "needs OpenSSL and Python"]
fn https_trusts_the_given_ca_and_no_other() {
    use crate::support::{Folder, PROXY};
    let folder = Folder::new();
    folder.sh(r#"
        new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
        for ca in ca other; do $new -subj /CN=$ca -keyout $ca.key -out $ca.pem; done
        $new -subj /CN=leaf -keyout leaf.key -out leaf.pem -CA ca.pem -CAkey ca.key \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"#);
    let mut command = folder.command("python3", &[]);
    let tls = Server::start(
        folder,
        command.arg(repository("tests/scripts/tls_endpoint.py")),
    );
    let url = format!("https://{}/", tls.address);
    let ask = |url: &str, file: &str| {
        Server::proxy(
            url,
            &[("SSL_CERT_FILE", tls.folder.path(file).to_str().unwrap())],
        )
        .quote("hi")
    };
    assert_eq!(ask(&url, "ca.pem").json["text"], "Over TLS.");
    assert_eq!(
        ask(&url, "other.pem").error(),
        (502, "upstream_unreachable")
    );
    assert_eq!(
        ask(&url.replace("127.0.0.1", "localhost"), "ca.pem").error(),
        (502, "upstream_unreachable")
    );
    assert_eq!(
        Server::proxy(&url, &[]).quote("hi").error(),
        (502, "upstream_unreachable")
    );
    run(&mut tls.folder.command(
        PROXY,
        &[("FREE_ENDPOINT", &url), ("SSL_CERT_FILE", "ca.key")],
    ))
    .exits(2)
    .says("SSL_CERT_FILE must");
}

#[test]
#[ignore = "needs Python, micromamba and a model"]
fn a_real_model_answers_through_the_proxy() {
    let _machine = crate::support::whole_machine();
    run(&mut Command::new(repository("tests/scripts/real_model.py")))
        .exits(0)
        .says("Paris");
}
