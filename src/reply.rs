//! What a 2xx reply says, judged by its content and never by its content type.
//!
//! Plain JSON, NDJSON and server-sent events all become a list of JSON pieces.

use crate::error::{BAD_REPLY, CUT_OFF, EMPTY, Error};
use serde_json::{Deserializer, Value};

const UNRECOGNISED: &str = "the reply has no shape that we know; check the endpoint's path";
/// Where providers put the answer. Fields for reasoning are left out on purpose.
const TEXT_PLACES: [&str; 7] = [
    "/choices/0/message/content",
    "/choices/0/delta/content",
    "/choices/0/text",
    "/message/content",
    "/text",
    "/content",
    "/response",
];

pub struct Reply {
    pieces: Vec<Value>,
    /// Why the pieces are not the whole reply.
    flaw: Option<Error>,
}

pub fn read(body: &[u8]) -> Reply {
    let mut text = crate::json::mend(&String::from_utf8_lossy(body));
    let events = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("data:")));
    let done = events.iter().position(|event| event.trim() == "[DONE]");
    if !events.is_empty() {
        text = events[..done.unwrap_or(events.len())].join("\n");
    }
    let (mut pieces, mut flaw) = (Vec::new(), None);
    for piece in Deserializer::from_str(&text).into_iter() {
        match piece {
            Ok(piece) => pieces.push(piece),
            Err(error) if error.is_eof() => flaw = Some(BAD_REPLY.for_now(CUT_OFF)),
            Err(_) => flaw = Some(BAD_REPLY.because(UNRECOGNISED)),
        }
    }
    if done.is_none() && is_unfinished_stream(&pieces) {
        flaw = Some(BAD_REPLY.for_now(CUT_OFF));
    }
    Reply { pieces, flaw }
}

fn is_unfinished_stream(pieces: &[Value]) -> bool {
    let has = |place| first_set(pieces, place).is_some();
    let is_stream = has("/choices/0/delta") || pieces.iter().any(|piece| piece["done"] == false);
    is_stream && !has("/choices/0/finish_reason") && !has("/done")
}

/// Providers write "not set" as null, as false and as an empty string.
fn first_set<'a>(pieces: &'a [Value], place: &str) -> Option<&'a Value> {
    let mut values = pieces.iter().filter_map(|piece| piece.pointer(place));
    values.find(|value| !value.is_null() && **value != false && **value != "")
}

impl Reply {
    pub fn model(&self) -> Option<String> {
        Some(first_set(&self.pieces, "/model")?.as_str()?.to_owned())
    }

    /// A stream's counts are running totals, so the last one stands.
    pub fn tokens(&self) -> Option<u64> {
        self.pieces.iter().rev().find_map(|piece| {
            let counts = piece.get("usage").unwrap_or(piece);
            // No real count needs 32 bits, and a false one must not overflow the sum.
            let count = |name: &str| counts[name].as_u64().filter(|count| *count < 1 << 32);
            let sum = |input, output| Some(count(input)? + count(output)?);
            count("total_tokens")
                .or(sum("prompt_tokens", "completion_tokens"))
                .or(sum("input_tokens", "output_tokens"))
                .or(sum("prompt_eval_count", "eval_count"))
                .or(sum("tokens_evaluated", "tokens_predicted"))
        })
    }

    /// The status that an error inside the reply stands for: 200 when it names none.
    pub fn error_status(&self) -> Option<u16> {
        let find = |place| first_set(&self.pieces, place);
        let gave_up = find("/choices/0/finish_reason").filter(|reason| *reason == "error");
        let error = find("/error").or(find("/choices/0/error")).or(gave_up)?;
        let code = error["code"].to_string();
        Some(code.trim_matches('"').parse().unwrap_or(200))
    }

    pub fn text(self) -> Result<String, Error> {
        self.flaw.map_or(Ok(()), Err)?;
        let texts = Vec::from_iter(self.pieces.iter().filter_map(text_of));
        if texts.is_empty() {
            return Err(BAD_REPLY.because(UNRECOGNISED));
        }
        let text = without_thinking(texts.concat());
        if text.trim().is_empty() {
            return Err(EMPTY.because("the model gave no text; if it thinks, raise MAX_TOKENS"));
        }
        Ok(text)
    }
}

/// `None` for a shape that we do not know. A known shape may well hold no text.
fn text_of(piece: &Value) -> Option<String> {
    match TEXT_PLACES.iter().find_map(|place| piece.pointer(place)) {
        Some(Value::String(text)) => Some(text.clone()),
        Some(Value::Array(parts)) => {
            let spoken = parts.iter().filter(|part| part["type"] == "text");
            Some(spoken.filter_map(|part| part["text"].as_str()).collect())
        }
        Some(Value::Null) => Some(String::new()),
        _ => piece["choices"].is_array().then(String::new),
    }
}

/// A chat template may hold the opening tag, and `MAX_TOKENS` may cut off the closing one.
fn without_thinking(mut text: String) -> String {
    for tag in ["think", "thinking", "thought"] {
        if let Some((_, answer)) = text.rsplit_once(&format!("</{tag}>")) {
            text = answer.trim_start().to_owned();
        }
        if text.trim_start().starts_with(&format!("<{tag}>")) {
            text.clear();
        }
    }
    text
}
