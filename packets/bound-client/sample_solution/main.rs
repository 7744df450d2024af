//! The bound-client sample: one request for a patch, and a receipt whatever happens.

mod binary;
mod diff;
mod header;
mod hunk;
#[cfg(test)]
#[path = "../../../tests/unit/diff.rs"]
mod tests;
#[path = "../../../kit/text_file.rs"]
mod text_file;

use bounded::{BUSY, Endpoint, Error, TIMEOUT, UNREACHABLE};
use bounded::{Safe, milliseconds, replace_file, retry_while_locked, setting, timestamp};
use serde_json::{Value, json};
use std::io::{self, ErrorKind, Write};
use std::time::Instant;
use std::{fs, process::ExitCode};
use text_file::read_text;

const HELP: &str = "\
bound-client: sends TASK.md to one server, and writes out/patch.diff and out/receipt.json.

  BOUND_BASE_URL=http://127.0.0.1:9099 bound-client

BOUND_TOKEN is sent as a bearer token when set. CALL_TIMEOUT_MS is 30000 by default.
Exit 0: a diff. 2: no usable answer from the server. 3: the answer is not a whole diff.
1: out/ cannot be written.";
const NO_ANSWER: u8 = 2;
const NOT_A_DIFF: u8 = 3;

/// An exit code, the receipt's `exit_reason`, and words for a person.
struct Failure(u8, String, String);

fn main() -> ExitCode {
    let argument = std::env::args_os().nth(1);
    let (code, words) = match argument.as_ref().map(|word| word.to_str()) {
        None => run().unwrap_or_else(|cause| (1, format!("cannot write out/: {cause}"))),
        Some(Some("--help" | "-h")) => (0, HELP.into()),
        Some(Some("--version" | "-V")) => {
            (0, format!("bound-client {}", env!("CARGO_PKG_VERSION")))
        }
        Some(_) => (2, HELP.into()),
    };
    // The exit code and the receipt carry the result even when nobody reads the words.
    let _ = if code == 0 {
        writeln!(io::stdout(), "{words}")
    } else {
        writeln!(io::stderr(), "{words}")
    };
    ExitCode::from(code)
}

fn run() -> Result<(u8, String), Safe> {
    let start = Instant::now();
    let mut receipt =
        json!({"version": 1, "request_id": null, "endpoint_host": null, "response_bytes": null});
    let save = |receipt: &mut Value, reason: &str| {
        receipt["timestamp"] = timestamp().into();
        receipt["exit_reason"] = reason.into();
        receipt["elapsed_ms"] = json!(start.elapsed().as_millis());
        write_out("receipt.json", format!("{receipt:#}\n").as_bytes())
    };
    // First, so that even a killed run leaves nothing of the run before it.
    save(&mut receipt, "interrupted")?;
    match fs::remove_file("out/patch.diff") {
        Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause.into()),
        _ => {}
    }
    match fetch(&mut receipt) {
        Ok(patch) => {
            write_out("patch.diff", &patch)?;
            save(&mut receipt, "ok")?;
            Ok((0, "wrote out/patch.diff and out/receipt.json".into()))
        }
        Err(Failure(code, reason, words)) => {
            save(&mut receipt, &reason)?;
            Ok((code, format!("{reason}: {words}")))
        }
    }
}

fn write_out(name: &str, bytes: &[u8]) -> Result<(), Safe> {
    retry_while_locked(None, || replace_file("out".as_ref(), name, bytes))
}

/// Adds to `receipt` what it learns on the way.
fn fetch(receipt: &mut Value) -> Result<Vec<u8>, Failure> {
    let refuse = |reason: &'static str| move |words| Failure(NO_ANSWER, reason.into(), words);
    let bad_setting = |cause: Safe| refuse("bad_setting")(cause.to_string());
    let url = setting("BOUND_BASE_URL").map_err(bad_setting)?;
    let url = url
        .ok_or("set BOUND_BASE_URL to the server's URL".into())
        .map_err(refuse("no_base_url"))?;
    let endpoint = Endpoint::new("BOUND_BASE_URL", &url, "BOUND_TOKEN").map_err(bad_setting)?;
    let endpoint = endpoint.ending_in("/v1/complete");
    let timeout = milliseconds("CALL_TIMEOUT_MS", 30_000).map_err(bad_setting)?;
    receipt["endpoint_host"] = endpoint.host().to_string().into();
    let body = json!({"task": task().map_err(refuse("no_task"))?, "format": "unified_diff"});

    let response = endpoint
        .post(&body.to_string(), timeout, false)
        .map_err(unreachable)?;
    let secrets = endpoint.secrets();
    let id = response
        .headers()
        .get("x-request-id")
        .and_then(|id| id.to_str().ok());
    receipt["request_id"] = id.map(|id| secrets.redact(id)).into();
    receipt["response_bytes"] = response.body().len().into();
    match response.status().as_u16() {
        200..=299 => {}
        300..=399 => {
            return Err(refuse("redirect")(
                "none is followed; set the final URL".into(),
            ));
        }
        status => {
            return Err(Failure(
                NO_ANSWER,
                format!("http_{status}"),
                "the server refused the request".into(),
            ));
        }
    }
    let patch = diff::extract(response.body())
        .map_err(|words| Failure(NOT_A_DIFF, "not_a_diff".into(), words))?;
    let text = String::from_utf8_lossy(&patch);
    if secrets.redact(&text) != text {
        return Err(Failure(
            NOT_A_DIFF,
            "token_in_reply".into(),
            "the diff holds the token, so it was not kept".into(),
        ));
    }
    Ok(patch)
}

fn task() -> Result<String, String> {
    match read_text("TASK.md".as_ref(), 1)? {
        task if task.trim().is_empty() => Err("TASK.md is blank".into()),
        task if task.contains('\u{fffd}') => {
            Err("TASK.md is not UTF-8: save it again as that".into())
        }
        task => Ok(task),
    }
}

fn unreachable(error: Error) -> Failure {
    let fields = error.fields.into_json();
    let words = fields["message"].as_str().unwrap_or_default();
    let kind = match error.code {
        TIMEOUT => "timeout",
        UNREACHABLE | BUSY => "connect",
        _ => "broken_reply",
    };
    Failure(NO_ANSWER, format!("unreachable:{kind}"), words.to_owned())
}
