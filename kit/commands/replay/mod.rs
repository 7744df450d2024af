//! `takehome replay`: each packet's sample, run for real against the local endpoint, then graded.

mod transcript;

use super::{Quit, args::Args};
use crate::packet::{Packet, built_in, files::NamedFile};
use crate::text::{quoted, say};
use transcript::Transcript;

/// What a sample hands in besides its source, which this program must not hold.
macro_rules! notes {
    ($packet:literal, $($path:literal),*) => {
        vec![$(NamedFile::of_text(
            $path,
            include_str!(concat!("../../../packets/", $packet, "/sample_solution/", $path)),
        )),*]
    };
}

pub fn command(args: &Args) -> Result<u8, Quit> {
    let packet = built_in::files(args.operand()?).and_then(Packet::load)?;
    replay(&packet).map_err(Quit::Trouble)?;
    Ok(0)
}

fn replay(packet: &Packet) -> Result<(), String> {
    let name = packet.name();
    let (story, mut files) = story(name);
    let own = std::env::current_exe().map_err(|cause| format!("cannot find myself: {cause}"))?;
    let sample = own.with_file_name(name.replace("status-budget", "status-service"));
    let path = sample.display().to_string();
    if !sample.is_file() {
        return Err(path + " is missing: build it with cargo build --bins");
    }
    for starter in &packet.files.starter {
        if files.iter().all(|file| file.path != starter.path) {
            files.push(starter.clone());
        }
    }
    let mut transcript = Transcript::new(&own.with_file_name(""), &files)?;
    let opening = format!("# The {name} sample, running now in a scratch folder, with no network.");
    say(&opening);
    say("# No model is running: each endpoint's first line says where its answers come from.\n");
    for line in story.lines() {
        transcript.follow(line)?;
    }

    say("\n# The score: the rubric is executed against this sample as against anyone's.");
    // These quotes are for the step's shell. `--run` takes a lone path as it is.
    let flags = format!("--packet {name} --sandbox auto --run {}", quoted(&path));
    transcript.run(&format!("takehome grade . {flags}"), "0")
}

/// Its lines, and the files that it needs.
fn story(packet: &str) -> (&'static str, Vec<NamedFile>) {
    match packet {
        "quote-proxy" => {
            let notes = NamedFile::of_text("FAILURES.md", include_str!("../../../FAILURES.md"));
            let cassette = NamedFile::of_text("smollm2.jsonl", include_str!("smollm2.jsonl"));
            (include_str!("quote-proxy.txt"), vec![notes, cassette])
        }
        "ops-service" => (
            include_str!("ops-service.txt"),
            notes!("ops-service", "README.md", "success.log", "failure.log"),
        ),
        "bound-client" => (include_str!("bound-client.txt"), Vec::new()),
        "status-budget" => (
            include_str!("status-budget.txt"),
            notes!("status-budget", "status_note.md", "teardown.log"),
        ),
        "scorecard" => (
            include_str!("scorecard.txt"),
            notes!("scorecard", "README.md", "fixtures/tasks.jsonl"),
        ),
        _ => unreachable!("each built-in packet has a story"),
    }
}
