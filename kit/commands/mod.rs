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
mod replay;
mod report;
mod review;
mod verify;

use crate::{grading::worker, text};
use args::Args;
use std::process::ExitCode;

/// Why a command ended early.
#[derive(Debug)]
pub enum Quit {
    /// Exit 2: the command line, or a file that it names, is wrong.
    Usage(String),
    /// Exit 3: we could not do our own job.
    Trouble(String),
}

/// Its help text lists its flags, and is what `Args` checks them against.
struct Subcommand {
    name: &'static str,
    help: &'static str,
    run: fn(&Args) -> Result<u8, Quit>,
}

const OVERVIEW: &str = include_str!("help/takehome.txt");
const SUBCOMMANDS: [Subcommand; 9] = [
    Subcommand {
        name: "replay",
        help: include_str!("help/replay.txt"),
        run: replay::command,
    },
    Subcommand {
        name: "endpoint",
        help: include_str!("help/endpoint.txt"),
        run: endpoint::command,
    },
    Subcommand {
        name: "grade",
        help: include_str!("help/grade.txt"),
        run: grade::command,
    },
    Subcommand {
        name: "report",
        help: include_str!("help/report.txt"),
        run: report::command,
    },
    Subcommand {
        name: "review",
        help: include_str!("help/review.txt"),
        run: review::command,
    },
    Subcommand {
        name: "new",
        help: include_str!("help/new.txt"),
        run: new::command,
    },
    Subcommand {
        name: "init",
        help: include_str!("help/init.txt"),
        run: init::command,
    },
    Subcommand {
        name: "fork",
        help: include_str!("help/fork.txt"),
        run: fork::command,
    },
    Subcommand {
        name: "verify",
        help: include_str!("help/verify.txt"),
        run: verify::command,
    },
];

pub fn main() -> ExitCode {
    let (code, message) = match run() {
        Ok(code) => return code.into(),
        Err(Quit::Usage(message)) => (2, message),
        Err(Quit::Trouble(message)) => (3, message),
    };
    text::note(&format!("takehome: {}", text::safe(&message)));
    ExitCode::from(code)
}

fn run() -> Result<u8, Quit> {
    let words: Result<Vec<String>, _> = std::env::args_os()
        .skip(1)
        .map(|word| word.into_string())
        .collect();
    let words = words.map_err(|word| Quit::Usage(format!("{word:?} is not UTF-8: rename it")))?;
    let Some((name, rest)) = words.split_first() else {
        return Err(Quit::Usage(format!("name a command\n\n{OVERVIEW}")));
    };
    match name.as_str() {
        "--help" | "-h" | "help" => text::say(OVERVIEW.trim_end()),
        "--version" | "-V" => text::say(concat!("takehome ", env!("CARGO_PKG_VERSION"))),
        worker::COMMAND => worker::main(rest).map_err(Quit::Usage)?,
        _ => return run_subcommand(name, rest),
    }
    Ok(0)
}

fn run_subcommand(name: &str, words: &[String]) -> Result<u8, Quit> {
    let Some(subcommand) = SUBCOMMANDS
        .iter()
        .find(|subcommand| subcommand.name == name)
    else {
        let names = SUBCOMMANDS.map(|subcommand| subcommand.name).join(", ");
        return Err(Quit::Usage(format!(
            "no command is called {name}; there are: {names}"
        )));
    };
    if words.iter().any(|word| word == "--help" || word == "-h") {
        text::say(subcommand.help.trim_end());
        return Ok(0);
    }
    (subcommand.run)(&Args::parse(words, subcommand.help)?)
}
