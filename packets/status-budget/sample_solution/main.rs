//! The status-budget sample: `GET /status` on loopback, and a proof that it is gone.

mod gone;

use bounded::{Error, Fields, Request, Safe, Server, setting};
use serde_json::{Value, json};
use std::process::{Command, ExitCode};
use std::{convert::Infallible, io::Write};

const HELP: &str = "\
status-service: answers GET /status with {\"ok\": true, \"rev\": ...}.

  PORT=8080 status-service
  status-service --prove-gone http://127.0.0.1:8080/status

rev is REV (4 to 40 hex digits), or else what git says here, or else \"unknown\".
--prove-gone prints GONE and exits 0 only when the connection is refused. An HTTP answer is
STILL UP (exit 1). Anything else proves nothing (exit 2).";

fn main() -> ExitCode {
    let words = Vec::from_iter(
        std::env::args_os()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned()),
    );
    let (code, text) = match Vec::from_iter(words.iter().map(String::as_str))[..] {
        [] => {
            let Err(message) = serve();
            let line = Fields::default().with("message", message);
            line.log("boot_failed");
            return ExitCode::FAILURE;
        }
        ["--prove-gone", url] => match gone::is_gone(url) {
            Ok(true) => (0, "GONE".into()),
            Ok(false) => (1, "STILL UP".into()),
            Err(cause) => (2, format!("NOT PROVED: {cause}")),
        },
        ["--help" | "-h"] => (0, HELP.into()),
        ["--version" | "-V"] => (0, format!("status-service {}", env!("CARGO_PKG_VERSION"))),
        _ => (2, HELP.into()),
    };
    // The exit code carries the result even when nobody reads the words.
    let _ = writeln!(std::io::stdout(), "{text}");
    ExitCode::from(code)
}

fn serve() -> Result<Infallible, Safe> {
    let rev = match setting("REV")? {
        Some(rev) if is_sha(&rev) || rev == "unknown" => rev,
        Some(_) => return Err("REV must be 4 to 40 hex digits, or unset".into()),
        None => ask_git().unwrap_or("unknown".into()),
    };
    Server::from_env(8080, 5000)?.run(
        rev,
        &[("GET", "/status", |rev, request| status(rev, request))],
    )
}

fn status(rev: &str, _: &Request) -> Result<Value, Error> {
    Ok(json!({"ok": true, "rev": rev}))
}

fn ask_git() -> Option<String> {
    let output = Command::new("git")
        .args(["rev-parse", "--short", "HEAD"])
        .output()
        .ok()?;
    let rev = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    is_sha(&rev).then_some(rev)
}

fn is_sha(rev: &str) -> bool {
    (4..=40).contains(&rev.len()) && rev.bytes().all(|byte| byte.is_ascii_hexdigit())
}
