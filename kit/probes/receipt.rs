//! A JSON file that follows each answer, watched from outside while the program writes it.

use super::{Arguments, Program, Trial, exchange, program::SETTLE_TIME};
use crate::outcome::{CheckOutcome, expect, fail, needed};
use crate::text::{self, clip};
use crate::{endpoint::script::ScriptEntry, process::wait_until};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

/// Enough that freeing the old file takes milliseconds, in which an unlinked name is missing.
const PADDING_BYTES: usize = 8 << 20;
const PADDED_ROUNDS: usize = 12;
/// Under the listen backlog of Python's own server, so that no connection is dropped.
const CLIENTS: usize = 4;
const MISSING: &str = "for a moment there was no file";

pub fn replaced_by_rename(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let name = arguments.text("file");
    let mut program = without(trial, name)?;
    let (path, first) = next_file(&mut program, name, "")?;
    let held = File::open(&path)?;
    next_file(&mut program, name, &first)?;
    let mut bytes = Vec::new();
    held.take(16 << 20).read_to_end(&mut bytes)?;
    let now = text::decode(&bytes);
    let sent = format!("two prompts, with the first {name} held open across the second");
    let expected = "the held file keeps its content, as it does when a rename replaces it";
    let received = format!(
        "it was overwritten in place, and holds: {}",
        clip(&now, 300)
    );
    expect(now == first, &sent, expected, &received)?;
    if program.is_server() {
        never_missing_or_torn(&mut program, name, &path)?;
    }
    Ok(())
}

pub fn rewritten_after_failure(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let name = arguments.text("file");
    let mut program = without(trial, name)?;
    let (_, success) = needed(next_file(&mut program, name, ""))?;
    let exchange = program.ask(&[ScriptEntry::error(500, "down")])?;
    let has_changed = || program.work_dir.read(name).as_ref() != Some(&success);
    let has_changed = wait_until(SETTLE_TIME, has_changed);
    let sent = format!("a success, then {}", exchange.sent);
    let received = format!("the earlier success is still in {name}");
    expect(has_changed, &sent, "a record of the failure", &received)
}

/// A program that has written no such file yet, and will find it again once it has.
fn without<'t>(trial: &'t Trial, name: &str) -> CheckOutcome<Program<'t>> {
    let mut program = Program::new(trial)?;
    program.work_dir.remove(name)?;
    program.keeps_outputs = true;
    Ok(program)
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok()
}

/// Gets one answer, and waits for a file of valid JSON other than `earlier`.
fn next_file(program: &mut Program, name: &str, earlier: &str) -> CheckOutcome<(PathBuf, String)> {
    // Longer than the last, so that even a record of sizes alone must change.
    let length = if earlier.is_empty() { 3 } else { 9 };
    let answer = program.trial.random.words(length);
    let exchange = program.ask(&[ScriptEntry::text(&answer)])?;
    exchange.needs_success()?;
    let mut found = None;
    let has_arrived = wait_until(SETTLE_TIME, || {
        found = program.work_dir.find(name).zip(program.work_dir.read(name));
        matches!(&found, Some((_, text)) if is_json(text) && text != earlier)
    });
    let received = match found {
        Some(found) if has_arrived => return Ok(found),
        Some((_, text)) if text == earlier => {
            format!("that of the prompt before: {}", clip(&text, 300))
        }
        Some((_, text)) => format!("a file that is not JSON: {}", clip(&text, 300)),
        None => "no such file, under the root or the solution's folder".into(),
    };
    program.trial.note_time(true);
    let expected = format!("a new {name} of valid JSON within 2 s");
    fail(&exchange.sent, &expected, &received)
}

fn never_missing_or_torn(program: &mut Program, name: &str, path: &Path) -> CheckOutcome {
    let (trial, address) = (program.trial, program.server()?.address);
    let request = program.new_request();
    // Lengths vary, so that two writers in one file leave a ragged end.
    let mut answers = Vec::from_iter((0..7).map(|length| trial.random.words(1 + 7 * length)));
    program.endpoint.answer_with(move |_| {
        answers.rotate_left(1);
        ScriptEntry::text(&answers[0])
    })?;

    let work_dir = &program.work_dir;
    let send = || drop(exchange::send(&request, address));
    let pad_and_send = || {
        pad(work_dir.find(name));
        send();
    };
    let is_missing = || (!path.exists()).then(|| MISSING.to_owned());
    let seen = watch(&is_missing, 1, PADDED_ROUNDS, &pad_and_send);
    let seen = seen.or_else(|| watch(&|| flaw(trial, path), CLIENTS, 40, &send));
    let sent = format!("requests, one and then {CLIENTS} at a time, while a reader polled {name}");
    let expected =
        "a whole file at every look: write a file of its own for each request, then rename it";
    expect(seen.is_none(), &sent, expected, &seen.unwrap_or_default())
}

/// Adds blank space, which leaves the JSON valid. A miss only makes the check less sharp.
fn pad(path: Option<PathBuf>) {
    if let Some(mut file) = path.and_then(|path| File::options().append(true).open(path).ok())
        && matches!(file.metadata(), Ok(about) if about.len() < PADDING_BYTES as u64)
    {
        let _ = file.write_all(&vec![b' '; PADDING_BYTES]);
    }
}

fn flaw(trial: &Trial, path: &Path) -> Option<String> {
    if !fs::symlink_metadata(path).is_ok_and(|about| about.is_file()) {
        return (!path.exists()).then(|| MISSING.into());
    }
    let Some(text) = trial.submission.site.read(path, 16) else {
        return Some(MISSING.into());
    };
    let torn = || format!("a torn file of {} bytes: {}", text.len(), clip(&text, 200));
    (!is_json(text.trim_end())).then(torn)
}

type Glance<'a> = &'a dyn Fn() -> Option<String>;

/// The first thing that `look` sees while some `clients` each `ask` that many `times`.
fn watch(look: Glance, clients: usize, times: usize, ask: &(dyn Fn() + Sync)) -> Option<String> {
    let start = Instant::now();
    let work = || {
        for _ in 0..times {
            // A slow service deserves no longer.
            if start.elapsed() < Duration::from_secs(3) {
                ask();
            }
        }
    };
    thread::scope(|scope| {
        let clients = Vec::from_iter((0..clients).map(|_| scope.spawn(work)));
        let mut seen = None;
        while seen.is_none() && !clients.iter().all(|client| client.is_finished()) {
            // On a busy machine a thread that wakes gets the processor in the middle of the
            // writer's turn, and a spinning one does not.
            thread::sleep(Duration::from_micros(20));
            seen = look();
        }
        seen
    })
}
