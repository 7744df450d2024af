//! The requests that ask for no answer: the list of models, and APIs that we do not speak.

use super::behaviour::{MockResponse, error};
use super::dialect::{Dialect, seconds_now};
use crate::http::{HttpMessage, percent_decoded};
use serde_json::{Value, json};

const SPOKEN: &str = "this endpoint does not speak that API. It speaks \
    POST /v1/chat/completions and GET /v1/models (OpenAI's style), \
    POST /v1/complete (a task to a diff), POST /grade (a prompt to a tool and an answer), \
    and a POST of {\"prompt\": \"...\"} to a path of your own, such as /generate";
/// How the paths of the best-known other APIs end, with those whose body has a `prompt` too.
const FOREIGN_PATHS: [&str; 8] = [
    "/completions",
    "/embeddings",
    "/responses",
    "/v1/messages",
    "/v1/videos",
    "/images/generations",
    "/api/generate",
    "/api/chat",
];
/// In a body with no `prompt`, these show that it was written for another API.
const FOREIGN_FIELDS: [&str; 5] = ["contents", "input", "inputs", "messages", "model"];

/// The response to `GET .../models` and `GET .../models/NAME`.
pub fn models(request: &HttpMessage, names: &[&str]) -> Option<MockResponse> {
    if !request.first_line.starts_with("GET ") {
        return None;
    }
    let path = format!("{}/", request.path());
    let wanted = path.split_once("/models/")?.1.trim_end_matches('/');
    if wanted.is_empty() {
        let models = Vec::from_iter(names.iter().copied().map(model));
        let list = json!({"object": "list", "data": models});
        return Some(MockResponse::json(200, list));
    }
    let unknown = format!("no such model; there is: {}", names.join(", "));
    // Clients differ in which bytes of a name they write as `%XX`.
    match names.iter().find(|name| **name == percent_decoded(wanted)) {
        Some(name) => Some(MockResponse::json(200, model(name))),
        None => Some(error(404, &unknown)),
    }
}

/// A 404 that names what we speak, if `request` is for something else.
pub fn foreign(request: &HttpMessage) -> Option<MockResponse> {
    let is_foreign = Dialect::of(request) == Dialect::Plain && !is_plain(request);
    is_foreign.then(|| error(404, SPOKEN))
}

/// Whether it is meant as `{"prompt"}` to `{"text"}`, even if its body is wrong.
fn is_plain(request: &HttpMessage) -> bool {
    let path = request.path().trim_end_matches('/');
    if FOREIGN_PATHS.iter().any(|end| path.ends_with(end)) {
        return false;
    }
    let body = request.json();
    if body.get("prompt").is_some() {
        return true;
    }
    let content_type = request.field("content-type").unwrap_or_default();
    request.first_line.starts_with("POST ")
        && !path.contains("/v1/")
        && !content_type.starts_with("multipart/")
        && FOREIGN_FIELDS.iter().all(|name| body.get(name).is_none())
}

fn model(name: &str) -> Value {
    json!({"id": name, "object": "model", "created": seconds_now(), "owned_by": "takehome"})
}
