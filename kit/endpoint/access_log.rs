//! A line of the access log: what a hosted endpoint writes of one call, and the grader reads back.

use super::behaviour::Behaviour;
use super::journal::{self, Loaded};
use crate::text::joined;
use crate::{digest, http::HttpMessage, json::JsonObject, json::as_text, text};
use bounded::Secrets;
use serde_json::{Value, json};
use std::path::Path;

/// Of a path or a host. A log that grew by megabytes a line could soon not be read back.
const MAX_LOGGED_CHARS: usize = 200;
const DIFF_STARTS: [&str; 2] = ["diff ", "--- "];

pub type AccessLog = Loaded<LoggedCall>;

pub struct LoggedCall {
    pub request_id: String,
    /// A line of the first form shows only that the id was issued.
    pub has_details: bool,
    pub candidate: Option<String>,
    pub host: Option<String>,
    pub status: Option<u64>,
    pub task_digest: Option<String>,
    /// `None` if no whole reply was sent.
    pub reply_digest: Option<String>,
    /// Of the diff alone, if the reply has more than that.
    pub diff_digest: Option<String>,
}

/// `secrets` are kept out of what the caller chose.
pub fn line(
    id: &str,
    candidate: Option<&str>,
    request: &HttpMessage,
    behaviour: &Behaviour,
    secrets: &Secrets,
) -> Value {
    let logged = |text: &str| text::safe(&text::clip(&secrets.redact(text), MAX_LOGGED_CHARS));
    // Behind a proxy, the first of these is the host that the caller asked for.
    let forwarded = request.field("x-forwarded-host");
    let forwarded = forwarded.and_then(|hosts| hosts.split(',').next());
    let (status, reply) = match behaviour {
        Behaviour::Send(response) if response.is_cut => (Some(response.status), None),
        Behaviour::Send(response) => (Some(response.status), Some(response.body.as_str())),
        Behaviour::Hang | Behaviour::Reset => (None, None),
    };
    json!({
        "ts": bounded::timestamp(),
        "request_id": id,
        "path": logged(request.path()),
        "status": status,
        "candidate": candidate,
        "host": forwarded.or(request.field("host")).map(logged),
        "task_digest": task(request).as_deref().map(digest_of),
        "reply_digest": reply.map(digest_of),
        "diff_digest": reply.and_then(wrapped_diff).as_deref().map(digest_of),
    })
}

pub fn load(path: &Path) -> Result<AccessLog, String> {
    journal::load(path, |line| read(JsonObject(line)))
}

/// Blank lines, line endings and a byte order mark do not count, since editors and git change them.
pub fn digest_of(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let lines = text.lines().map(str::trim_end);
    digest::of(joined(lines.filter(|line| !line.is_empty()), "\n"))
}

fn read(line: JsonObject) -> Result<LoggedCall, String> {
    let text = |name| line.optional(name, JsonObject::text);
    Ok(LoggedCall {
        request_id: text("request_id")?.ok_or("there is no request_id")?,
        has_details: line.0.get("reply_digest").is_some(),
        candidate: text("candidate")?,
        host: text("host")?,
        status: line.optional("status", JsonObject::whole_number)?,
        task_digest: text("task_digest")?,
        reply_digest: text("reply_digest")?,
        diff_digest: text("diff_digest")?,
    })
}

/// What was asked: a task, a prompt, or a chat's messages.
fn task(request: &HttpMessage) -> Option<String> {
    let body = request.json();
    let names = ["task", "prompt", "messages"];
    names.iter().find_map(|name| body.get(name)).map(as_text)
}

/// A model puts words or a fence around a diff, and a client may take it out of them.
fn wrapped_diff(reply: &str) -> Option<String> {
    let starts_it = |line: &&str| DIFF_STARTS.iter().any(|start| line.starts_with(start));
    let from_start = reply.lines().skip_while(|line| !starts_it(line));
    let mut lines = Vec::from_iter(from_start.take_while(|line| !line.starts_with("```")));
    // Words after the last hunk are none of it. A binary patch has no hunk to end on.
    let has_binary = lines.contains(&"GIT binary patch");
    while !has_binary && !lines.last()?.starts_with([' ', '+', '-', '\\']) {
        lines.pop();
    }
    let diff = lines.join("\n");
    (digest_of(&diff) != digest_of(reply)).then_some(diff)
}
