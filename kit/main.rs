//! `takehome`: hands out a packet, plays its model, grades submissions and reports on them.

mod args;
mod checks;
mod endpoint;
mod grade;
mod new;
mod packet;
mod process;
mod random;
mod replay;
mod report;
mod rubric;
mod scratch;
mod text;
mod wire;

#[cfg(test)]
#[path = "../tests/unit/kit/mod.rs"]
mod tests;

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

/// A subcommand. Its help text lists its flags, and is what `Args` checks them against.
struct Command {
    name: &'static str,
    help: &'static str,
    run: fn(&Args) -> Result<u8, Quit>,
}

const COMMANDS: [Command; 5] = [
    Command {
        name: "replay",
        help: include_str!("help/replay.txt"),
        run: replay::command,
    },
    Command {
        name: "endpoint",
        help: include_str!("help/endpoint.txt"),
        run: endpoint::command,
    },
    Command {
        name: "grade",
        help: include_str!("help/grade.txt"),
        run: grade::command,
    },
    Command {
        name: "report",
        help: include_str!("help/report.txt"),
        run: report::command,
    },
    Command {
        name: "new",
        help: include_str!("help/new.txt"),
        run: new::command,
    },
];

fn main() -> ExitCode {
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
    let overview = include_str!("help/takehome.txt");
    let Some((name, rest)) = words.split_first() else {
        return Err(Quit::Usage(format!("name a command\n\n{overview}")));
    };
    match (
        name.as_str(),
        COMMANDS.iter().find(|command| command.name == name),
    ) {
        ("--help" | "-h" | "help", _) => text::say(overview.trim_end()),
        ("--version" | "-V", _) => text::say(concat!("takehome ", env!("CARGO_PKG_VERSION"))),
        (grade::WORKER, _) => return grade::worker(rest),
        (_, Some(command)) if rest.iter().any(|word| word == "--help" || word == "-h") => {
            text::say(command.help.trim_end());
        }
        (_, Some(command)) => return (command.run)(&Args::parse(rest, command.help)?),
        (_, None) => {
            let names = COMMANDS.map(|command| command.name).join(", ");
            return Err(Quit::Usage(format!(
                "no command is called {name}; there are: {names}"
            )));
        }
    }
    Ok(0)
}
