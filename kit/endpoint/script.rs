//! `--script`: the faults, one step for each request.

use super::dialect::{Answer, Dialect};
use super::stub::{Play, Reply};
use crate::wire::Message;
use serde_json::json;

/// Where `redirect` points: at this same server, so that following it leaves no machine.
pub const MOVED: &str = "/moved";

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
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

const NAMES: [(&str, Step); 13] = [
    ("ok", Step::Ok),
    ("long", Step::Long),
    ("emoji", Step::Emoji),
    ("hang", Step::Hang),
    ("drip", Step::Drip),
    ("reset", Step::Reset),
    ("cut", Step::Cut),
    ("redirect", Step::Redirect),
    ("wrong-key", Step::WrongKey),
    ("garbage", Step::Garbage),
    ("huge", Step::Huge),
    ("no-usage", Step::NoUsage),
    ("echo-key", Step::EchoKey),
];

pub fn parse(script: &str) -> Result<Vec<Step>, String> {
    script.split(',').map(str::trim).map(step).collect()
}

fn step(word: &str) -> Result<Step, String> {
    match (word.parse(), NAMES.iter().find(|known| known.0 == word)) {
        (Ok(200), _) => Ok(Step::Ok),
        (Ok(status @ 201..600), _) => Ok(Step::Status(status)),
        (_, Some(known)) => Ok(known.1),
        _ => {
            let names = NAMES.map(|known| known.0).join(", ");
            Err(format!(
                "no step is called \"{word}\"; there are: a status from 200 to 599, {names}"
            ))
        }
    }
}

impl Step {
    /// `answer` is asked only by the steps that carry the real answer.
    pub fn play(
        self,
        request: &Message,
        answer: impl Fn() -> Result<Answer, Reply>,
    ) -> Result<Play, Reply> {
        let dialect = Dialect::of(request.path());
        let invented = |text: String| dialect.reply(&Answer::scripted(&text, 200));
        let key = request.field("authorization").unwrap_or("(none)");
        let key = key.trim_start_matches("Bearer ");
        Ok(match self {
            Step::Ok => Play::Send(dialect.reply(&answer()?)),
            Step::NoUsage => Play::Send(dialect.reply(&Answer {
                tokens: None,
                ..answer()?
            })),
            Step::Drip => Play::Drip(dialect.reply(&answer()?)),
            Step::Cut => Play::Cut(dialect.reply(&answer()?)),
            Step::Hang => Play::Hang,
            Step::Reset => Play::Reset,
            Step::Long => Play::Send(invented(
                "This scripted answer runs past the cap. ".repeat(20),
            )),
            // Five scalar values each, after two, so that a cut at 500 falls inside a family.
            Step::Emoji => Play::Send(invented(format!("A {}", "👩‍👩‍👧".repeat(120)))),
            Step::Huge => Play::Send(invented("huge ".repeat(1 << 20))),
            Step::EchoKey => Play::Send(invented(format!("Your key is {key}"))),
            Step::Status(204) => Play::Send(Reply::json(204, "")),
            Step::Status(status) => Play::Send(error(status, "a scripted failure")),
            Step::WrongKey => Play::Send(Reply::json(
                200,
                json!({"output": "Under an unexpected key."}),
            )),
            Step::Redirect => Play::Send(
                error(307, "moved").with("Location", &format!("{MOVED}{}", request.path())),
            ),
            Step::Garbage => Play::Send(garbage()),
        })
    }
}

pub fn error(status: u16, message: &str) -> Reply {
    Reply::json(
        status,
        json!({"error": {"message": message, "code": status}}),
    )
}

pub fn garbage() -> Reply {
    Reply::typed(
        200,
        "text/html",
        "<html>Sign in to use this network</html>\n".into(),
    )
}
