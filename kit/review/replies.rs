//! A round and a submission as the marking page reads them. `web/api.js` lists the fields.

use super::desk::{Desk, is_to_mark};
use crate::digest;
use crate::render::{bands, beside, remarks, text};
use crate::result::{CheckResult, Criterion, Status, number};
use crate::round::{Attempt, Opinion, Record, Standing, marking, privacy};
use serde_json::{Value, json};

/// Its totals count the marks that `viewer` may see, or else everyone's.
pub fn round(desk: &Desk, record: &Record, viewer: Option<&str>) -> Value {
    let standings = Standing::all(record, viewer);
    let listed = |one: &Standing| candidate(desk, &one.result.submission, one);
    let mut candidates = Vec::from_iter(standings.iter().map(listed));
    let mut strays = marking::strays(record);
    if desk.is_blind {
        candidates.sort_by_cached_key(|one| one["alias"].to_string());
    }
    if desk.is_blind && !strays.is_empty() {
        strays = vec!["Some marks are not counted. takehome report lists them, with names.".into()];
    }
    let first = standings.first().map(|standing| &standing.result);
    json!({
        "packet": first.map_or("", |result| &result.packet),
        "notes": first.map_or("", |result| &result.notes),
        "reviewer": (!desk.by.is_empty()).then_some(&desk.by),
        "blind": desk.is_blind,
        "strays": strays,
        "candidates": candidates,
    })
}

pub fn submission(desk: &Desk, record: &Record, attempt: &Attempt) -> Value {
    let standing = desk.standing(record, attempt, Some(&desk.by));
    let (name, result) = (&attempt.result.submission, &standing.result);
    let mut attempts = Vec::from_iter(record.attempts(name).iter().map(|one| one.result.attempt()));
    attempts.sort();
    let mut criteria = Vec::new();
    for one in result.criteria() {
        let mut row = criterion(&desk.by, &standing, one);
        // A mark that is not in force is an earlier one, but they can still edit its words.
        let own = marking::own_mark(record, &desk.by, attempt, &one.id);
        if row["mine"].is_null() && !own.is_empty() {
            row["mine"] = opinion(&Opinion::words_of(&own));
        }
        criteria.push(row);
    }
    let stored_form = result.to_json();
    let mut reply = json!({
        "current_attempt": standing.counting,
        "attempts": attempts,
        "digest": attempt.key,
        "source": (!desk.is_blind).then_some(&result.source),
        "commit": result.commit,
        "graded_at": result.graded_at,
        "started": result.start.as_ref().map(|start| &start.command),
        "total": text::total(result),
        "band_sentence": bands::sentence(result),
        "error": result.error,
        "remarks": remarks::on(&standing),
        "criteria": criteria,
        "findings": stored_form["findings"],
        "undecided": stored_form["undecided"],
        "warning": null,
    });
    let summary = candidate(desk, name, &standing);
    for (field, value) in summary.as_object().into_iter().flatten() {
        reply[field] = value.clone();
    }
    reply
}

fn candidate(desk: &Desk, name: &str, standing: &Standing) -> Value {
    let result = &standing.result;
    let failed_gates = result.gates.iter().filter(|one| one.status == Status::Fail);
    json!({
        "id": desk.shown(name),
        "name": desk.shown(name),
        "alias": privacy::alias(name),
        "attempt": result.attempt(),
        "verdict": result.verdict().word(),
        "points": number(result.points()),
        "pending": number(result.pending()),
        "max_points": number(result.max_points),
        "band": bands::names(result),
        "failed_gates": Vec::from_iter(failed_gates.map(|gate| &gate.id)),
        "to_mark": result.criteria().filter(|one| is_to_mark(standing, one)).count(),
        "disputed": standing.disputed().len(),
        "hidden": standing.rulings.values().map(|ruling| ruling.withheld).sum::<usize>(),
    })
}

fn criterion(by: &str, standing: &Standing, criterion: &Criterion) -> Value {
    let (id, result) = (&criterion.id, &standing.result);
    let ruling = &standing.rulings[id];
    let (mine, others): (Vec<_>, Vec<_>) = ruling.opinions.iter().partition(|one| one.is_by(by));
    let has_marked = mine.iter().any(|own| own.given.is_some());
    let marks = ruling.opinions.iter().filter(|one| one.given.is_some());
    let marks = Vec::from_iter(marks.map(|one| (&one.by, &one.given, one.finality)));
    let state = (standing.counting, criterion.max, &ruling.ground, marks);
    let findings = beside::findings(result, id).into_iter();
    json!({
        "id": id,
        "max": criterion.max.map(number),
        "status": criterion.status.word(),
        "points": number(criterion.points),
        "machine_status": ruling.ground.machine.word(),
        "to_mark": is_to_mark(standing, criterion),
        "disputed": ruling.is_disputed(),
        "asks_again": ruling.asks_again(),
        "state": digest::of(format!("{state:?}")),
        "guidance": beside::guidance(&result.notes, id),
        "findings": Value::from_iter(findings.map(|one| json!({"id": one.id, "word": one.word, "seen": one.seen}))),
        "repeat": criterion.repeat,
        "checks": Value::from_iter(criterion.checks.iter().map(CheckResult::to_json)),
        "mine": mine.first().copied().map(opinion),
        "others": Value::from_iter(others.into_iter().map(opinion)),
        "hidden": ruling.withheld,
        "waiting_comments": ruling.withheld_words,
        "earlier": Value::from_iter(ruling.earlier.iter().filter(|_| !has_marked).map(opinion)),
        "offer": ruling.offer(by).filter(|_| !has_marked),
    })
}

fn opinion(opinion: &Opinion) -> Value {
    json!({
        "by": opinion.name(),
        "mark": opinion.given,
        "comment": opinion.comment,
        "to_candidate": opinion.to_candidate,
        "final": opinion.is_final(),
        "overruled": opinion.is_overruled,
        "was": opinion.was,
        "why": opinion.why,
    })
}
