//! The command line: one file for each subcommand.

mod args;
mod cohort;
mod endpoint;
mod fork;
mod grade;
mod init;
mod invitation;
mod new;
mod operands;
mod options;
mod regrade;
mod replay;
mod report;
mod review;
mod verify;

use crate::{grading::worker, quit::Quit, text};
use args::Args;
use std::process::ExitCode;

/// Its name, its help text and its function. `Args` takes the flags that the text lists.
type Subcommand = (&'static str, &'static str, fn(&Args) -> Result<u8, Quit>);

const OVERVIEW: &str = include_str!("help/takehome.txt");
const ENDPOINT_HELP: &str = include_str!("help/endpoint.txt");
const REGRADE_HELP: &str = include_str!("help/regrade.txt");
const SUBCOMMANDS: [Subcommand; 10] = [
    ("replay", include_str!("help/replay.txt"), replay::command),
    ("endpoint", ENDPOINT_HELP, endpoint::command),
    ("grade", include_str!("help/grade.txt"), grade::command),
    ("regrade", REGRADE_HELP, regrade::command),
    ("report", include_str!("help/report.txt"), report::command),
    ("review", include_str!("help/review.txt"), review::command),
    ("new", include_str!("help/new.txt"), new::command),
    ("init", include_str!("help/init.txt"), init::command),
    ("fork", include_str!("help/fork.txt"), fork::command),
    ("verify", include_str!("help/verify.txt"), verify::command),
];

pub fn main() -> ExitCode {
    let (code, message) = match (run(), text::LOST_OUTPUT.get()) {
        (Ok(code), None) => return code.into(),
        (Ok(_), Some(cause)) => (3, format!("cannot write its output: {cause}")),
        (Err(Quit::Usage(message)), _) => (2, message),
        (Err(Quit::Trouble(message)), _) => (3, message),
    };
    text::note(&format!("takehome: {}", text::safe(&message)));
    ExitCode::from(code)
}

fn run() -> Result<u8, Quit> {
    let words = std::env::args_os().skip(1).map(|word| word.into_string());
    let words: Result<Vec<String>, _> = words.collect();
    let words = words.map_err(|word| format!("{word:?} is not UTF-8: rename it"))?;
    let Some((name, rest)) = words.split_first() else {
        return Err(Quit::Usage(format!("name a command\n\n{OVERVIEW}")));
    };
    match name.as_str() {
        "--help" | "-h" | "help" => text::say(OVERVIEW.trim_end()),
        "--version" | "-V" => text::say(concat!("takehome ", env!("CARGO_PKG_VERSION"))),
        worker::COMMAND => worker::main(rest)?,
        _ => return run_subcommand(name, rest),
    }
    Ok(0)
}

fn run_subcommand(name: &str, words: &[String]) -> Result<u8, Quit> {
    let Some((_, help, run)) = SUBCOMMANDS.iter().find(|known| known.0 == name) else {
        let names = SUBCOMMANDS.map(|known| known.0).join(", ");
        return Err(format!("no command is called {name}; there are: {names}").into());
    };
    if words.iter().any(|word| word == "--help" || word == "-h") {
        text::say(help.trim_end());
        return Ok(0);
    }
    run(&Args::parse(words, help)?)
}
