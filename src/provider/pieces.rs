//! Takes a reply's body apart into JSON pieces, judging by its content and never by its type.
//!
//! Plain JSON is one piece. JSON lines and server-sent events have one for each line or event.

use crate::error::{BAD_REPLY, Error};
use crate::json;
use serde_json::{Deserializer, Value};
use std::borrow::Cow;

const END_MARK: &str = "[DONE]";

/// What the body says of itself outside its pieces.
pub struct Framing {
    pub is_stream: bool,
    pub has_end_mark: bool,
}

/// Builds one piece at a time. After an error, `visit` has seen the pieces that came before it.
pub fn for_each(body: &[u8], mut visit: impl FnMut(Value)) -> Result<Framing, Error> {
    let text = String::from_utf8_lossy(body);
    let text = json::mend(&text);
    let is_events = !text.trim_start().starts_with(['{', '[']);
    let text = if is_events {
        Cow::Owned(data_of_events(&text))
    } else {
        text
    };
    if !json::is_within_limits(&text) {
        return Err(BAD_REPLY.because(format!("the reply has more than {}", json::LIMITS)));
    }

    let mut count = 0;
    let mut rest = text.as_ref();
    loop {
        // Some gateways add `data: [DONE]` to a whole JSON reply.
        rest = rest.trim_start().trim_start_matches("data:").trim_start();
        if rest.is_empty() || rest.starts_with(END_MARK) {
            break;
        }
        let (piece, after) = first_piece(rest)?;
        visit(piece);
        count += 1;
        rest = after;
    }
    if count == 0 {
        return Err(unknown_shape());
    }
    Ok(Framing {
        is_stream: is_events || count > 1,
        has_end_mark: rest.starts_with(END_MARK),
    })
}

pub fn unknown_shape() -> Error {
    BAD_REPLY.because("the reply has no shape that we know; check the endpoint's path")
}

/// The `data:` lines, without that word. Comments and the names of events are dropped, but an
/// event named `error` becomes a piece that says so.
fn data_of_events(text: &str) -> String {
    let mut data = String::new();
    for line in text.split(['\r', '\n']) {
        if let Some(content) = line.strip_prefix("data:") {
            data.push('\n');
            data.push_str(content);
        } else if matches!(line, "event: error" | "event:error") {
            data.push_str(r#" {"error": true}"#);
        }
    }
    data
}

/// The JSON value at the start of `text`, and what follows it.
fn first_piece(text: &str) -> Result<(Value, &str), Error> {
    let mut values = Deserializer::from_str(text).into_iter();
    match values.next() {
        Some(Ok(piece)) => Ok((piece, &text[values.byte_offset()..])),
        Some(Err(error)) if error.is_eof() => Err(Error::cut_off()),
        _ if END_MARK.starts_with(text) => Err(Error::cut_off()),
        _ => Err(unknown_shape()),
    }
}
