//! A standing in sentences: what a reviewer should know, who gave what, and what has changed.

use super::text;
use crate::result::{Criterion, GradeResult, number};
use crate::round::{InCommon, MAX_TWINS, Opinion, Standing};
use crate::text::{holds_name, joined};

pub const OUTDATED: &str =
    "The round's checks or settings have changed since this was graded: run takehome regrade.";

/// What a reviewer should know before they read on.
pub fn on(standing: &Standing) -> Vec<String> {
    let mut remarks = Vec::new();
    for shared in InCommon::ALL {
        let twins = standing.twins.iter().filter(|twin| twin.1 == shared);
        let (what, names) = (shared.word(), joined(twins.map(|twin| &twin.0), ", "));
        let is_cut = standing.twins.len() == MAX_TWINS;
        let more = if is_cut { ", and perhaps others" } else { "" };
        if !names.is_empty() {
            remarks.push(format!("It has the same {what} as {names}{more}."));
        }
    }
    remarks.extend(on_token(&standing.result, standing.shares_call));
    let ids = standing.untried.join(", ");
    let untried = format!("The machine never tried {ids}, which the rubric gained later.");
    remarks.extend((!ids.is_empty()).then_some(untried));
    remarks.extend(standing.is_outdated.then(|| OUTDATED.into()));
    remarks
}

/// Whose token its call carried, where its name does not settle that.
pub fn on_token(result: &GradeResult, shares_call: bool) -> Option<String> {
    let call = result.call.as_ref()?;
    let (id, caller) = (&call.request_id, call.candidate.as_ref()?);
    let is_in_doubt = shares_call || !holds_name(&result.submission, caller);
    is_in_doubt.then(|| format!("Its call, {id}, was made with the token of {caller}."))
}

/// A sentence for each row on which reviewers differ, or on which they are asked again.
pub fn on_open_marks(standing: &Standing) -> Vec<String> {
    let mut sentences = Vec::new();
    for Criterion { id, max, .. } in standing.result.criteria() {
        let ruling = &standing.rulings[id];
        let (state, opinions) = if ruling.is_disputed() {
            let state = "disputed until the marks agree or one is --final";
            (state, &ruling.opinions)
        } else if ruling.asks_again() {
            let state = "in review until someone confirms or changes the mark";
            (state, &ruling.earlier)
        } else {
            continue;
        };
        let marks = opinions.iter().filter(|one| one.given.is_some());
        let marks = joined(marks.map(|one| opinion(one, *max)), "; ");
        sentences.push(format!("{id} is {state}: {marks}."));
    }
    sentences
}

/// A line for each other attempt.
pub fn on_other_attempts(standing: &Standing) -> Vec<String> {
    let line = |other: &GradeResult| {
        let (attempt, total) = (other.attempt(), text::total(other));
        let role = match attempt == standing.counting {
            true => "is the one that counts",
            false => "does not count",
        };
        format!("Attempt {attempt} had other files, and {role}: {total}")
    };
    standing.other_attempts.iter().map(line).collect()
}

/// Who gave what, without their words.
fn opinion(opinion: &Opinion, max: Option<f64>) -> String {
    let by = opinion.name().unwrap_or("a reviewer");
    let mut words = match (&opinion.given, max) {
        (Some(points), Some(max)) => format!("{by} gave {points} of {}", number(max)),
        (Some(word), None) => format!("{by} said {}", word.as_str().unwrap_or_default()),
        (None, _) => format!("{by} commented"),
    };
    words.extend(opinion.was.iter().map(|was| format!(" (was {was})")));
    if opinion.finality > 0 {
        words += ", as final";
    }
    if !opinion.why.is_empty() {
        words += &format!(", but {}", opinion.why);
    }
    words
}

/// Who gave what, and what they wrote, for each opinion that a reader of the row should see.
pub fn opinions(standing: &Standing, criterion: &Criterion) -> Vec<(String, String)> {
    let ruling = &standing.rulings[&criterion.id];
    let earlier = ruling.earlier.iter().filter(|_| ruling.asks_again());
    let mut said = Vec::new();
    for one in earlier.chain(&ruling.opinions) {
        let mut words = one.comment.clone();
        if !one.to_candidate.is_empty() {
            words += &format!(" For the candidate: {}", one.to_candidate);
        }
        said.push((opinion(one, criterion.max), words));
    }
    said
}

/// A row's status, but a part mark is not called a pass, nor a dispute a review.
pub fn word(standing: &Standing, criterion: &Criterion) -> &'static str {
    if standing.rulings[&criterion.id].is_disputed() {
        "disputed"
    } else if criterion.is_part_mark() {
        "part"
    } else {
        criterion.status.word()
    }
}

/// A settled row's points, and otherwise that word.
pub fn outcome(standing: &Standing, criterion: &Criterion) -> String {
    match criterion.max {
        Some(_) if !criterion.is_open() => text::points(criterion),
        _ => word(standing, criterion).into(),
    }
}

/// The totals and each row that differs, or nothing if none does.
pub fn on_changes(before: &Standing, after: &Standing) -> Vec<String> {
    let shown = |standing: &Standing, id: &str| match standing.result.criterion(id) {
        Some(row) if row.is_marked() => format!("{} by a reviewer", outcome(standing, row)),
        Some(row) => outcome(standing, row),
        None => "not in the rubric".into(),
    };
    let old = before.result.criteria();
    let lost = old.filter(|old| after.result.criterion(&old.id).is_none());
    let mut lines = Vec::new();
    for Criterion { id, .. } in after.result.criteria().chain(lost) {
        let (then, now) = (shown(before, id), shown(after, id));
        if then != now {
            lines.push(format!("  {id}: was {then}, is now {now}"));
        }
    }
    if !lines.is_empty() {
        lines.insert(0, after.result.submission.clone());
        lines.push(format!("  Before: {}", text::total(&before.result)));
        lines.push(format!("  Now: {}", text::total(&after.result)));
    }
    lines
}
