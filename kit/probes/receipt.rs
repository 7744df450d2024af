//! A JSON file that follows each answer, watched from outside while the program writes it.

use super::program::{Program, SETTLE_TIME};
use super::{arguments::Arguments, trial::Trial};
use crate::endpoint::mock::ScriptEntry;
use crate::outcome::{CheckOutcome, NotPassed, expect, fail, needed};
use crate::process::wait_until;
use crate::text::{self, clip};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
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
    let mut program = Program::new(trial)?;
    program.work_dir.remove(name)?;
    let (path, first) = next_file(trial, &mut program, name, "")?;
    let held = File::open(&path)?;
    next_file(trial, &mut program, name, &first)?;
    let mut bytes = Vec::new();
    held.take(16 << 20).read_to_end(&mut bytes)?;
    let now = text::decode(&bytes);
    expect(
        now == first,
        &format!("two prompts, with the first {name} held open across the second"),
        "the held file keeps its content, as it does when a rename replaces it",
        &format!(
            "it was overwritten in place, and holds: {}",
            clip(&now, 300)
        ),
    )?;
    if program.is_server() {
        never_missing_or_torn(trial, &mut program, name, &path)?;
    }
    Ok(())
}

pub fn rewritten_after_failure(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let name = arguments.text("file");
    let mut program = Program::new(trial)?;
    program.work_dir.remove(name)?;
    let (_, success) = needed(next_file(trial, &mut program, name, ""))?;
    let exchange = program.ask_again(&[ScriptEntry::error(500, "down")])?;
    expect(
        wait_until(SETTLE_TIME, || {
            program.work_dir.read(name).as_ref() != Some(&success)
        }),
        &format!("a success, then {}", exchange.sent),
        "a record of the failure",
        &format!("the earlier success is still in {name}"),
    )
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok()
}

/// Gets one answer, and waits for a file of valid JSON other than `earlier`.
fn next_file(
    trial: &Trial,
    program: &mut Program,
    name: &str,
    earlier: &str,
) -> Result<(PathBuf, String), NotPassed> {
    // Longer than the last, so that even a record of sizes alone must change.
    let answer = trial.random.words(if earlier.is_empty() { 3 } else { 9 });
    let exchange = program.ask_again(&[ScriptEntry::text(&answer)])?;
    needed(exchange.expect(exchange.is_success(), "a success"))?;
    let mut found = None;
    let has_arrived = wait_until(SETTLE_TIME, || {
        found = program.work_dir.find(name).zip(program.work_dir.read(name));
        found
            .as_ref()
            .is_some_and(|(_, text)| is_json(text) && text != earlier)
    });
    let received = match found {
        Some(found) if has_arrived => return Ok(found),
        Some((_, text)) if text == earlier => {
            format!("that of the prompt before: {}", clip(&text, 300))
        }
        Some((_, text)) => format!("a file that is not JSON: {}", clip(&text, 300)),
        None => "no such file, under the root or the solution's folder".into(),
    };
    trial.note_time(true);
    Err(fail(
        &exchange.sent,
        &format!("a new {name} of valid JSON within 2 s"),
        &received,
    ))
}

fn never_missing_or_torn(
    trial: &Trial,
    program: &mut Program,
    name: &str,
    path: &Path,
) -> CheckOutcome {
    let address = program.server()?.address;
    let (send, request) = (program.sender(address), program.new_request());
    // Lengths vary, so that two writers in one file leave a ragged end.
    let answers =
        Vec::from_iter((0..7).map(|length| ScriptEntry::text(&trial.random.words(1 + 7 * length))));
    let mut answers = answers.into_iter().cycle();
    program
        .endpoint
        .answer_with(move |_| answers.next().expect("a cycle has no end"))?;

    let is_missing = || (!path.exists()).then(|| MISSING.to_owned());
    let mut seen = watching(is_missing, || {
        repeat(PADDED_ROUNDS, || {
            pad(program.work_dir.find(name));
            send(&request);
        });
    });
    if seen.is_none() {
        seen = watching(
            || flaw(trial, path),
            || {
                thread::scope(|scope| {
                    for _ in 0..CLIENTS {
                        scope.spawn(|| repeat(40, || drop(send(&request))));
                    }
                });
            },
        );
    }
    expect(
        seen.is_none(),
        &format!("requests, one and then {CLIENTS} at a time, while a reader polled {name}"),
        "a whole file at every look: write a file of its own for each request, then rename it",
        &seen.unwrap_or_default(),
    )
}

/// Adds blank space, which leaves the JSON valid. A miss only makes the check less sharp.
fn pad(path: Option<PathBuf>) {
    if let Some(mut file) = path.and_then(|path| File::options().append(true).open(path).ok())
        && file
            .metadata()
            .is_ok_and(|about| about.len() < PADDING_BYTES as u64)
    {
        let _ = file.write_all(&vec![b' '; PADDING_BYTES]);
    }
}

fn flaw(trial: &Trial, path: &Path) -> Option<String> {
    if !fs::symlink_metadata(path).is_ok_and(|about| about.is_file()) {
        return (!path.exists()).then(|| MISSING.into());
    }
    match trial.submission.site.mishaps.read(path, 16) {
        Some(text) if is_json(text.trim_end()) => None,
        Some(text) => Some(format!(
            "a torn file of {} bytes: {}",
            text.len(),
            clip(&text, 200)
        )),
        None => Some(MISSING.into()),
    }
}

/// At most `times`, and no longer than a slow service deserves.
fn repeat(times: usize, step: impl Fn()) {
    let start = Instant::now();
    for _ in 0..times {
        if start.elapsed() >= Duration::from_secs(3) {
            break;
        }
        step();
    }
}

/// The first thing that `look` sees during `work`. It naps between looks: on a busy machine a
/// thread that wakes gets the processor in the middle of the writer's turn, and a spinning one does not.
fn watching(look: impl Fn() -> Option<String> + Sync, work: impl FnOnce()) -> Option<String> {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let mut seen = None;
            while seen.is_none() && !is_done.load(SeqCst) {
                thread::sleep(Duration::from_micros(20));
                seen = look();
            }
            seen
        });
        work();
        is_done.store(true, SeqCst);
        watcher.join().expect("no panic")
    })
}
