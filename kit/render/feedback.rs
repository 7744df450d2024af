//! What a candidate is sent: each row with its reason, and how to repeat a failure. It is built
//! from the checks' evidence and the words that reviewers wrote for the candidate, and never from
//! their comments. Of a hidden check it gives the rule, and nothing else.

use super::markdown::{self, block, inline};
use super::{beside, remarks, text};
use crate::grading::HandInTexts;
use crate::packet::{Packet, files::CHECKS, files::SCRIPTS};
use crate::result::{CheckResult, Criterion, Evidence, GradeResult, Status, Verdict};
use crate::round::{Record, Standing};
use crate::text::{decode, joined, quoted, safe};

const NOT_SENT: &str = "You were not sent this check, so you cannot repeat it yourself.";
const FROM_THE_LOG: &str = "We found this in our server's log, so you cannot repeat it yourself.";

/// `standing` has had our paths removed.
pub fn document(
    standing: &Standing,
    texts: &HandInTexts,
    record: &Record,
) -> Result<String, String> {
    let (result, packet) = (&standing.result, record.packet.as_ref());
    let name = &result.submission;
    if let (Verdict::Error, Some(error)) = (result.verdict(), &result.error) {
        let refusal = format!("{name} was not graded, so there is nothing to tell them yet");
        return Err(format!("{refusal}: {error}"));
    }
    let total = text::total(result);
    let mut parts = vec![
        format!("# Feedback for {}", inline(name)),
        inline(&format!("The exercise was {}. {total}", result.packet)),
        markdown::table("Why", result.criteria().map(|one| line(result, one))),
    ];
    let mut reasons_given = Vec::new();
    for criterion in result.criteria() {
        let mut section = reviewers_reasons(standing, criterion, packet);
        if !misses(criterion).is_empty() {
            section.extend(checks_reasons(criterion, &mut reasons_given));
            section.push(how_to_repeat(result, criterion, packet));
        }
        if !section.is_empty() {
            parts.push(format!("## {}", inline(&criterion.id)));
            parts.extend(section);
        }
    }
    let mut all_misses = result.criteria().flat_map(misses);
    if all_misses.any(|check| can_be_repeated(check, packet)) {
        if result.flag("--run").is_some() {
            parts.push("We chose the command that started your program. To do the same, add `--run` with yours.".into());
        }
        parts.extend(changed_files(texts, packet));
    }
    Ok(parts.join("\n\n"))
}

/// For the reviewer: each reason why it is not ready to send.
pub fn warning(standing: &Standing) -> Option<String> {
    let (result, name) = (&standing.result, &standing.result.submission);
    let mut reasons = Vec::from_iter(standing.is_outdated.then(|| remarks::OUTDATED.into()));
    if result.attempt() != standing.counting {
        reasons.push(format!("This attempt of {name} does not count."));
    }
    for criterion in result.criteria() {
        let (id, has_words) = (&criterion.id, !words_on(standing, criterion).is_empty());
        let mut earlier = standing.rulings[id].earlier.iter();
        if !has_words && earlier.any(|one| !one.to_candidate.is_empty()) {
            reasons.push(format!(
                "The words for {name} on an earlier mark of {id} are left out."
            ));
        } else if !has_words && is_failed_by_a_reviewer(criterion) {
            let remedy = "add words for the candidate that say how they broke it";
            reasons.push(format!("{name} is told only what {id} asks: {remedy}."));
        }
    }
    let waiting = text::ids(result.criteria(), Status::Review);
    if result.verdict() == Verdict::Review && !waiting.is_empty() {
        reasons.push(format!("{name} still awaits a person on {waiting}."));
    }
    (!reasons.is_empty()).then(|| reasons.join(" "))
}

fn line(result: &GradeResult, criterion: &Criterion) -> [String; 3] {
    let has_failed = result.verdict() == Verdict::Fail;
    let outcome = match criterion.status {
        Status::Review if has_failed => "not marked".into(),
        Status::Review => "open".into(),
        Status::Blocked => "not tried".into(),
        status if criterion.max.is_none() => status.word().into(),
        _ => text::points(criterion).replace('/', " of "),
    };
    let reason = match criterion.status {
        Status::Review if has_failed => "A failed gate makes the total 0, so it needs no mark.",
        Status::Review => "It awaits a reviewer.",
        _ if is_failed_by_a_reviewer(criterion) => "A reviewer failed it, for the reason below.",
        _ if criterion.is_marked() && misses(criterion).is_empty() => {
            "A reviewer marked it, by the notes in RUBRIC.yml."
        }
        _ if criterion.is_marked() => "A reviewer marked it. What the checks found is below.",
        Status::Pass => "Its checks passed.",
        Status::Fail => "A check failed, as shown below.",
        Status::Blocked => "Its checks could not be run, as shown below.",
    };
    [inline(&criterion.id), outcome, reason.into()]
}

fn reviewers_reasons(standing: &Standing, row: &Criterion, packet: Option<&Packet>) -> Vec<String> {
    let mut parts = Vec::new();
    if is_failed_by_a_reviewer(row) {
        parts.push("A reviewer found that your work breaks this gate, which asks:".into());
        let rules = row.checks.iter().map(|check| inline(&check.rule));
        parts.push(joined(rules.map(|rule| format!("- {rule}")), "\n"));
        // The notes of another rubric than the packet's own were not handed out.
        if packet.is_some_and(|packet| packet.rubric.text == packet.files.rubric) {
            let guidance = beside::guidance(&standing.result.notes, &row.id);
            parts.extend(guidance.map(|words| format!("RUBRIC.yml says: {}", inline(&words))));
        }
    }
    for words in words_on(standing, row) {
        parts.extend(["A reviewer writes:".into(), markdown::quote(words)]);
    }
    parts
}

/// Those of an overruled reviewer would contradict the mark.
fn words_on<'a>(standing: &'a Standing, criterion: &Criterion) -> Vec<&'a str> {
    let opinions = standing.rulings[&criterion.id].opinions.iter();
    let counted = opinions.filter(|opinion| !opinion.is_overruled);
    let words = counted.map(|opinion| opinion.to_candidate.trim());
    words.filter(|words| !words.is_empty()).collect()
}

/// A reason that an earlier row has given is not given again.
fn checks_reasons(criterion: &Criterion, given: &mut Vec<String>) -> Vec<String> {
    let mut parts = Vec::new();
    for check in misses(criterion) {
        let rule = format!("The rule: {}", inline(&check.rule));
        let labelled = check.labelled().into_iter();
        let lines = labelled.map(|(label, text)| text::labelled_flush(label, text));
        let reason = match &check.evidence {
            Evidence::Blocked(note) => note.clone(),
            _ => joined(lines, "\n"),
        };
        if check.is_hidden() {
            parts.push(rule);
        } else if !given.contains(&reason) {
            parts.extend([rule, block(&reason)]);
            given.push(reason);
        }
    }
    if parts.is_empty() {
        parts.push("The reason is the same as above.".into());
    }
    parts
}

fn how_to_repeat(result: &GradeResult, criterion: &Criterion, packet: Option<&Packet>) -> String {
    let misses = misses(criterion);
    if misses.iter().all(|check| check.is_hidden()) {
        return NOT_SENT.into();
    } else if !misses.iter().any(|check| can_be_repeated(check, packet)) {
        return FROM_THE_LOG.into();
    }
    let name = quoted(&result.packet);
    let packet = match packet {
        Some(packet) if !is_built_in(packet) => ".".into(),
        None if result.flag("--rubric").is_some() => name + " --rubric RUBRIC.yml",
        _ => name,
    };
    let (id, seed) = (quoted(&criterion.id), result.seed);
    let flags = format!("--packet {packet} --only {id} --seed {seed} --sandbox auto");
    let command = block(&format!("takehome grade . {flags}"));
    format!("To repeat it, run this in the folder that you sent us:\n\n{command}")
}

fn can_be_repeated(check: &CheckResult, packet: Option<&Packet>) -> bool {
    let mut checks = packet.iter().flat_map(|packet| &packet.checks.list);
    let reads_log = checks.any(|own| Some(&own.name) == check.name() && own.reads_access_log());
    let needs_log = reads_log && check.status() == Status::Fail;
    !check.is_hidden() && !needs_log
}

/// Their checks may be older than the round's, so those that differ go with the feedback.
fn changed_files(texts: &HandInTexts, packet: Option<&Packet>) -> Vec<String> {
    let mut parts = Vec::new();
    let own = packet.into_iter().filter(|packet| !is_built_in(packet));
    for file in own.flat_map(|packet| packet.files.for_scripts(false)) {
        let (path, ours) = (file.path.to_string_lossy(), decode(&file.bytes));
        let is_needed = path == CHECKS || file.path.starts_with(SCRIPTS);
        if is_needed && texts.file(&path).is_none_or(|one| one.text != safe(&ours)) {
            parts.push(format!("## The {} that we used", inline(&path)));
            parts.push("Before you repeat a check, save this under that name, beside the RUBRIC.yml that we sent you:".into());
            parts.push(block(&ours));
        }
    }
    parts
}

/// Whether it has the checks of a built-in packet, so that a repeat needs none of its files.
fn is_built_in(packet: &Packet) -> bool {
    let built_in = Packet::open(Some(packet.name()));
    built_in.is_ok_and(|own| own.checks_digest() == packet.checks_digest())
}

fn is_failed_by_a_reviewer(criterion: &Criterion) -> bool {
    let is_overruled = criterion.is_marked() && criterion.machine_status != Some(Status::Fail);
    criterion.max.is_none() && criterion.status == Status::Fail && is_overruled
}

/// The checks that failed or were blocked, unless a reviewer overruled them fully or has yet to.
fn misses(criterion: &Criterion) -> Vec<&CheckResult> {
    let is_whole = criterion.status == Status::Pass && !criterion.is_part_mark();
    let machine = criterion.machine_status.unwrap_or(criterion.status);
    if is_whole || !matches!(machine, Status::Fail | Status::Blocked) {
        return Vec::new();
    }
    let checks = criterion.checks.iter();
    checks.filter(|check| check.status() == machine).collect()
}
