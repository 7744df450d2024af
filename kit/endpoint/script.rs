//! `--script`: the faults, one word for each request.

use super::behaviour::{Behaviour, Delivery, EVENT_STREAM, MockResponse};
use super::dialect::{Answer, Dialect};
use super::stream;
use crate::http::HttpMessage;
use serde_json::json;
use std::time::Duration;

/// Where `redirect` points: at this same server, so that following it leaves no machine.
pub const MOVED: &str = "/moved";
/// Short enough to defeat any timeout on a single read.
const DRIP_PAUSE: Duration = Duration::from_millis(200);
/// Of a stream. An event then comes every second or so, in parts, as over a bad line.
const DRIP_STREAM_BYTES: usize = 32;
/// An hour's worth. The rest of the body comes with the last.
const MAX_DRIPS: usize = 18_000;

#[derive(Clone, Copy, PartialEq)]
pub enum ScriptWord {
    Ok,
    Status(u16),
    Long,
    Emoji,
    Hang,
    Drip,
    Reset,
    Cut,
    Redirect,
    WrongKey,
    Garbage,
    Huge,
    NoUsage,
    EchoKey,
}

pub const NAMES: [(&str, ScriptWord); 13] = [
    ("ok", ScriptWord::Ok),
    ("long", ScriptWord::Long),
    ("emoji", ScriptWord::Emoji),
    ("hang", ScriptWord::Hang),
    ("drip", ScriptWord::Drip),
    ("reset", ScriptWord::Reset),
    ("cut", ScriptWord::Cut),
    ("redirect", ScriptWord::Redirect),
    ("wrong-key", ScriptWord::WrongKey),
    ("garbage", ScriptWord::Garbage),
    ("huge", ScriptWord::Huge),
    ("no-usage", ScriptWord::NoUsage),
    ("echo-key", ScriptWord::EchoKey),
];

pub fn parse(script: &str) -> Result<Vec<ScriptWord>, String> {
    script.split(',').map(str::trim).map(parse_word).collect()
}

pub fn parse_word(word: &str) -> Result<ScriptWord, String> {
    match (word.parse(), NAMES.iter().find(|known| known.0 == word)) {
        (Ok(200), _) => Ok(ScriptWord::Ok),
        (Ok(status @ 201..600), _) => Ok(ScriptWord::Status(status)),
        (_, Some(known)) => Ok(known.1),
        _ => {
            let names = NAMES.map(|known| known.0).join(", ");
            Err(format!(
                "no step is called \"{word}\"; there are: a status from 200 to 599, {names}"
            ))
        }
    }
}

impl ScriptWord {
    /// As words that follow "the endpoint".
    pub fn describe(self) -> String {
        match self {
            ScriptWord::Ok => "answers as usual".into(),
            ScriptWord::Status(status) => format!("answers {status}"),
            ScriptWord::Long => "answers 800 characters".into(),
            ScriptWord::Emoji => "answers 120 emoji".into(),
            ScriptWord::Hang => "never answers".into(),
            ScriptWord::Drip => format!("answers a byte every {} ms", DRIP_PAUSE.as_millis()),
            ScriptWord::Reset => "resets the connection".into(),
            ScriptWord::Cut => "closes halfway through its answer".into(),
            ScriptWord::Redirect => "redirects with 307".into(),
            ScriptWord::WrongKey => "answers with its text under another key".into(),
            ScriptWord::Garbage => "answers 200 with HTML".into(),
            ScriptWord::Huge => "answers 5 MiB".into(),
            ScriptWord::NoUsage => "answers with no token count".into(),
            ScriptWord::EchoKey => "answers with the caller's bearer token".into(),
        }
    }

    /// `answer` is asked only by the words that carry the real answer.
    pub fn behaviour(
        self,
        request: &HttpMessage,
        piece_delay: Duration,
        answer: impl Fn() -> Result<Answer, MockResponse>,
    ) -> Result<Behaviour, MockResponse> {
        let dialect = Dialect::of(request.path());
        let invented = |text: String| dialect.response(&Answer::scripted(&text, 200));
        let key = request.field("authorization").unwrap_or("(none)");
        let key = key.trim_start_matches("Bearer ");
        let whole = match self {
            ScriptWord::Hang => return Ok(Behaviour::Hang),
            ScriptWord::Reset => return Ok(Behaviour::Reset),
            ScriptWord::Ok | ScriptWord::Drip | ScriptWord::Cut => dialect.response(&answer()?),
            ScriptWord::NoUsage => dialect.response(&Answer {
                tokens: None,
                ..answer()?
            }),
            ScriptWord::Long => invented("This scripted answer runs past the cap. ".repeat(20)),
            // Five scalar values each, after two, so that a cut at 500 falls inside a family.
            ScriptWord::Emoji => invented(format!("A {}", "👩‍👩‍👧".repeat(120))),
            ScriptWord::Huge => invented("huge ".repeat(1 << 20)),
            ScriptWord::EchoKey => invented(format!("Your key is {key}")),
            ScriptWord::Status(204) => MockResponse::json(204, ""),
            ScriptWord::Status(status) => error(status, "a scripted failure"),
            ScriptWord::WrongKey => {
                MockResponse::json(200, json!({"output": "Under an unexpected key."}))
            }
            ScriptWord::Redirect => {
                error(307, "moved").with("Location", &format!("{MOVED}{}", request.path()))
            }
            ScriptWord::Garbage => garbage(),
        };
        let mut response = stream::if_asked(request, whole, piece_delay);
        if self == ScriptWord::Drip {
            response.delivery = dripped(&response);
        }
        response.delivery.is_cut = self == ScriptWord::Cut;
        Ok(Behaviour::Send(response))
    }
}

/// The head at once, and then the body a little at a time.
fn dripped(response: &MockResponse) -> Delivery {
    let step = if response.has_type(EVENT_STREAM) {
        DRIP_STREAM_BYTES
    } else {
        1
    };
    Delivery {
        pause: DRIP_PAUSE,
        breaks: (0..response.body.len())
            .step_by(step)
            .take(MAX_DRIPS)
            .collect(),
        ..Delivery::default()
    }
}

/// In the shape that OpenAI's clients turn into a typed error.
pub fn error(status: u16, message: &str) -> MockResponse {
    let kind = match status {
        401 => "authentication_error",
        403 => "permission_error",
        429 => "rate_limit_error",
        400..500 => "invalid_request_error",
        _ => "server_error",
    };
    let error =
        json!({"message": message, "type": kind, "param": null, "code": status.to_string()});
    MockResponse::json(status, json!({"error": error}))
}

fn garbage() -> MockResponse {
    MockResponse::typed(
        200,
        "text/html",
        "<html>Sign in to use this network</html>\n".into(),
    )
}
