//! The scorecard sample: asks each task once, writes down what came back, and checks it offline.

mod call;
mod fixtures;
mod row;
mod store;
#[cfg(test)]
#[path = "../../../tests/unit/fixtures.rs"]
mod tests;
#[path = "../../../kit/text_file.rs"]
mod text_file;

use serde_json::Value;
use std::collections::HashMap;
use std::io::{self, Write};
use std::process::ExitCode;

const HELP: &str = "\
scorecard: scores a tool-using assistant, and writes down only what the endpoint said.

  scorecard --fixtures fixtures/tasks.jsonl --endpoint http://127.0.0.1:9099/grade
  scorecard --check-only

  --fixtures FILE   JSON Lines: id, prompt, expected_tool (or null), answer_fragment
  --endpoint URL    By default EVAL_ENDPOINT. EVAL_API_KEY is sent as a bearer token when set
  --tools FILE      Speak OpenAI-style tool calls, to the model EVAL_MODEL. FILE is the `tools`
                    array, or an object of request fields with `tools` among them
  --check-only      Check scorecard.json again, offline. It writes nothing

Exit 0: six rows or more, and none fails. 1: otherwise. 2: unreadable input or wrong usage.";
const FLAGS: [&str; 3] = ["--fixtures", "--endpoint", "--tools"];

fn main() -> ExitCode {
    let words = Vec::from_iter(
        std::env::args_os()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned()),
    );
    let passed = match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["--help" | "-h"] => Ok(say(HELP)),
        ["--version" | "-V"] => Ok(say(concat!("scorecard ", env!("CARGO_PKG_VERSION")))),
        ["--check-only"] => store::load(store::FIRST).map(|rows| report(&rows)),
        ref words => live(words),
    };
    passed
        .map(|passed| ExitCode::from(u8::from(!passed)))
        .unwrap_or_else(|cause| {
            // With stderr closed, the exit code still says it.
            let _ = writeln!(io::stderr(), "scorecard: {cause}");
            ExitCode::from(2)
        })
}

fn live(words: &[&str]) -> Result<bool, String> {
    let flags = flags(words)?;
    let path = flags
        .get("--fixtures")
        .ok_or("give --fixtures FILE, or --check-only; see --help")?;
    let tasks = fixtures::parse(&text_file::read_text(path.as_ref(), 16)?)
        .map_err(|cause| format!("{path}: {cause}"))?;
    let caller = call::Caller::new(
        flags.get("--endpoint").copied(),
        flags.get("--tools").copied(),
    )?;
    let rows = Vec::from_iter(tasks.iter().map(|task| row::build(task, caller.ask(task))));
    say(&store::save(&rows)?);
    Ok(report(&rows))
}

fn flags<'a>(words: &[&'a str]) -> Result<HashMap<&'a str, &'a str>, String> {
    let (mut flags, mut words) = (HashMap::new(), words.iter().copied());
    while let Some(word) = words.next() {
        let (name, value) = word
            .split_once('=')
            .map_or_else(|| (word, words.next()), |(name, value)| (name, Some(value)));
        if !FLAGS.contains(&name) {
            return Err(format!(
                "{name:?} is not one of {}, and --check-only stands alone",
                FLAGS.join(", ")
            ));
        }
        flags.insert(name, value.ok_or(format!("{name} needs a value"))?);
    }
    Ok(flags)
}

/// Prints each failing row and the counts. Returns whether the scorecard passes.
fn report(rows: &[Value]) -> bool {
    let faults = Vec::from_iter(
        (0..rows.len()).filter_map(|index| row::fault(&rows[index], &rows[..index])),
    );
    for fault in &faults {
        say(fault);
    }
    if rows.len() < row::MIN_ROWS {
        say(&format!(
            "a scorecard needs at least {} rows",
            row::MIN_ROWS
        ));
    }
    say(&format!("rows={} failed={}", rows.len(), faults.len()));
    faults.is_empty() && rows.len() >= row::MIN_ROWS
}

/// Returns whether it was written. A fixture's or a provider's text cannot steer the terminal.
fn say(text: &str) -> bool {
    let text = text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
    writeln!(io::stdout(), "{text}").is_ok()
}
