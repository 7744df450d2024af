//! The quote proxy's receipt, watched from outside while the service writes it.

use super::{answered, answers, ask, serve};
use crate::checks::common::{SETTLE_TIME, refusal};
use crate::checks::{Outcome, Stop, canary::Canary, expect, fail, needed};
use crate::endpoint::stub::Play;
use crate::grade::{service::Service, trial::Trial};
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

fn is_json(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok()
}

/// Gets one answer, and waits for a valid receipt other than `earlier`.
fn next_receipt(
    trial: &Trial,
    service: &mut Service,
    earlier: &str,
) -> Result<(PathBuf, String), Stop> {
    let name = trial.setting("receipt");
    // Longer than the last, so that even a receipt of sizes alone must change.
    let answer = trial.random.words(if earlier.is_empty() { 3 } else { 9 });
    let exchange = service.ask(&ask(trial), &[answers(&answer)])?;
    needed(answered(&exchange, &answer))?;
    let mut found = None;
    let arrived = wait_until(SETTLE_TIME, || {
        found = trial.find(name).zip(trial.read(name));
        found
            .as_ref()
            .is_some_and(|(_, text)| is_json(text) && text != earlier)
    });
    let received = match found {
        Some(found) if arrived => return Ok(found),
        Some((_, text)) if text == earlier => {
            format!("the receipt of the request before: {}", clip(&text, 300))
        }
        Some((_, text)) => format!("a file that is not JSON: {}", clip(&text, 300)),
        None => "no such file, under the root or the solution's folder".into(),
    };
    Err(fail(
        &exchange.sent,
        &format!("a new {name} of valid JSON within 2 s"),
        &received,
    ))
}

pub fn replaced_by_rename(trial: &Trial) -> Outcome {
    let mut service = serve(trial)?;
    let (path, first) = next_receipt(trial, &mut service, "")?;
    let held = File::open(path)?;
    next_receipt(trial, &mut service, &first)?;
    let mut bytes = Vec::new();
    held.take(16 << 20).read_to_end(&mut bytes)?;
    let now = text::decode(&bytes);
    let sent = "two requests, with the first receipt held open across the second";
    let expected = "the held file keeps its content, as it does when a rename replaces it";
    expect(
        now == first,
        sent,
        expected,
        &format!(
            "it was overwritten in place, and holds: {}",
            clip(&now, 300)
        ),
    )
}

pub fn never_missing_or_torn(trial: &Trial) -> Outcome {
    let mut service = serve(trial)?;
    let (path, _) = next_receipt(trial, &mut service, "")?;
    // Lengths vary, so that two writers in one file leave a ragged end.
    let plays = Vec::from_iter((0..7).map(|length| answers(&trial.random.words(1 + 7 * length))));
    let mut plays = plays.into_iter().cycle();
    service
        .model
        .answer_with(move |_| plays.next().unwrap_or(Play::Reset));
    let call = ask(trial);

    let is_missing = || (!path.exists()).then(|| "for a moment there was no file".to_owned());
    let seen = watching(is_missing, || {
        repeat(PADDED_ROUNDS, || {
            pad(trial);
            service.send(&call);
        })
    });
    let seen = seen.or_else(|| {
        let client = || repeat(40, || drop(service.send(&call)));
        let clients =
            || thread::scope(|scope| (0..CLIENTS).for_each(|_| drop(scope.spawn(client))));
        watching(|| flaw(&path), clients)
    });
    let sent =
        format!("requests, one and then {CLIENTS} at a time, while a reader polled the receipt");
    let expected =
        "a whole receipt at every look: write a file of its own for each request, then rename it";
    seen.map_or(Ok(()), |seen| Err(fail(&sent, expected, &seen)))
}

/// Adds blank space, which leaves the JSON valid. A miss only makes the check less sharp.
fn pad(trial: &Trial) {
    let path = trial.find(trial.setting("receipt"));
    if let Some(mut file) = path.and_then(|path| File::options().append(true).open(path).ok())
        && file
            .metadata()
            .is_ok_and(|about| about.len() < PADDING_BYTES as u64)
    {
        let _ = file.write_all(&vec![b' '; PADDING_BYTES]);
    }
}

fn flaw(path: &Path) -> Option<String> {
    if !fs::symlink_metadata(path).is_ok_and(|about| about.is_file()) {
        return (!path.exists()).then(|| "for a moment there was no file".into());
    }
    match text::read(path, 16) {
        Ok(text) if is_json(text.trim_end()) => None,
        Ok(text) => Some(format!(
            "a torn file of {} bytes: {}",
            text.len(),
            clip(&text, 200)
        )),
        Err(_) => Some("for a moment there was no file".into()),
    }
}

/// At most `times`, and no longer than a slow service deserves.
fn repeat(times: usize, step: impl Fn()) {
    let start = Instant::now();
    (0..times)
        .take_while(|_| start.elapsed() < Duration::from_secs(3))
        .for_each(|_| step());
}

/// The first thing that `look` sees during `work`. It naps between looks: on a busy machine a
/// thread that wakes gets the processor in the middle of the writer's turn, and a spinning one does not.
fn watching(look: impl Fn() -> Option<String> + Sync, work: impl FnOnce()) -> Option<String> {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let naps = std::iter::repeat_with(|| thread::sleep(Duration::from_micros(20)));
            naps.take_while(|()| !done.load(SeqCst))
                .find_map(|()| look())
        });
        work();
        done.store(true, SeqCst);
        watcher.join().expect("no panic")
    })
}

pub fn follows_a_failure(trial: &Trial) -> Outcome {
    let mut service = serve(trial)?;
    let (_, success) = next_receipt(trial, &mut service, "").map_err(|stop| stop.blocking())?;
    let exchange = service.ask(&ask(trial), &[refusal(500, "down")])?;
    let changed = wait_until(SETTLE_TIME, || {
        trial.read(trial.setting("receipt")).as_ref() != Some(&success)
    });
    let sent = format!("a success, then {}", exchange.sent);
    expect(
        changed,
        &sent,
        "a receipt of the failure",
        "the earlier success is still the receipt",
    )
}

pub fn keeps_no_echoed_secret(trial: &Trial) -> Outcome {
    let (mut service, canary) = (
        serve(trial)?,
        Canary::new(trial, "the Authorization header"),
    );
    let mut call = ask(trial);
    call.fields = vec![format!("Authorization: Bearer {}", canary.value)];
    let exchange = service.ask(
        &call,
        &[answers(&format!("Your token is {}", canary.value))],
    )?;
    let read = || trial.read(trial.setting("receipt")).unwrap_or_default();
    wait_until(SETTLE_TIME, || is_json(&read()));
    canary.absent_from("the receipt", &read(), &exchange.sent)
}
