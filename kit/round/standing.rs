//! Where a submission stands: its result under the round's rubric, with the reviewers' marks over
//! the machine's word.

use super::marks::{Mark, Marks};
use super::record::Record;
use super::reweigh;
use super::twins::{Twin, Twins};
use crate::result::{Criterion, GradeResult, Status, number};
use serde_json::{Value, json};

pub struct Standing {
    pub result: GradeResult,
    /// On every row and gate.
    pub opinions: Vec<Opinion>,
    /// The rows and gates on which reviewers differ.
    pub disputed: Vec<String>,
    pub twins: Vec<Twin>,
    /// The other attempts under this name, with their marks.
    pub other_attempts: Vec<Standing>,
    /// Whether the round's checks or settings have changed since it was graded.
    pub is_outdated: bool,
}

/// One reviewer's mark or comment on one row or gate.
pub struct Opinion {
    pub id: String,
    pub by: Option<String>,
    pub given: Option<Given>,
    /// As in "4 of 4", if the row had another weight when it was marked.
    pub was: Option<String>,
    pub comment: String,
    pub finality: u64,
}

/// A mark under the rubric as it is now.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    Points(f64),
    Gate(Status),
}

impl Record<'_> {
    /// In the order of their names.
    pub fn standings(&self) -> Vec<Standing> {
        let view = self.view();
        let current = self.current.values();
        let mut standings = Vec::from_iter(current.map(|one| view.standing(&one.result)));
        standings.sort_by_cached_key(|standing| standing.result.submission.to_lowercase());
        standings
    }

    /// With everyone's marks.
    pub fn view(&self) -> RoundView<'_> {
        RoundView {
            record: self,
            twins: Twins::among(
                self.current.values().map(|one| &*one.result),
                self.others.values().flatten().map(|one| &*one.result),
            ),
            checks_digest: self.rules.as_ref().map(|rules| rules.checks_digest()),
            only_for: None,
        }
    }
}

/// What the standings of one round have in common.
pub struct RoundView<'a> {
    record: &'a Record<'a>,
    twins: Twins<'a>,
    checks_digest: Option<String>,
    /// The reviewer who sees a colleague's mark only after giving their own.
    only_for: Option<Option<&'a str>>,
}

impl<'a> RoundView<'a> {
    pub fn only_for(self, by: Option<&'a str>) -> RoundView<'a> {
        RoundView {
            only_for: Some(by),
            ..self
        }
    }

    pub fn standing(&self, stored: &GradeResult) -> Standing {
        let attempts = self.record.attempts_of(&stored.submission);
        let others = attempts.filter(|other| other.result.attempt() != stored.attempt());
        Standing {
            twins: self.twins.of(stored),
            other_attempts: others.map(|other| self.alone(&other.result)).collect(),
            ..self.alone(stored)
        }
    }

    /// How many colleagues' marks this view leaves out.
    pub fn hidden(&self, stored: &GradeResult, criterion: &Criterion) -> usize {
        let all = self.all_opinions(stored, criterion);
        let marked =
            |opinions: &[Opinion]| opinions.iter().filter(|one| one.given.is_some()).count();
        marked(&all) - marked(&self.opinions(stored, criterion))
    }

    fn alone(&self, stored: &GradeResult) -> Standing {
        let mut result = reweigh::result(stored, self.record.rules.as_ref());
        let (mut opinions, mut disputed) = (Vec::new(), Vec::new());
        for criterion in result.gates.iter_mut().chain(&mut result.rows) {
            let on_it = self.opinions(stored, criterion);
            if !settle(criterion, &on_it) {
                disputed.push(criterion.id.clone());
            }
            opinions.extend(on_it);
        }
        let digests = self
            .checks_digest
            .as_ref()
            .zip(stored.provenance.checks_digest.as_ref());
        Standing {
            result,
            opinions,
            disputed,
            twins: Vec::new(),
            other_attempts: Vec::new(),
            is_outdated: digests.is_some_and(|(now, then)| now != then),
        }
    }

    fn opinions(&self, stored: &GradeResult, criterion: &Criterion) -> Vec<Opinion> {
        let mut opinions = self.all_opinions(stored, criterion);
        if let Some(by) = self.only_for
            && !opinions
                .iter()
                .any(|one| one.is_by(by) && one.given.is_some())
        {
            opinions.retain(|one| one.is_by(by));
        }
        opinions
    }

    fn all_opinions(&self, stored: &GradeResult, criterion: &Criterion) -> Vec<Opinion> {
        let opinion = |marks: &Marks| {
            let mark = marks.get(stored, &criterion.id)?;
            let given = Given::of(mark, criterion);
            let other_weight = mark
                .of
                .filter(|of| given.is_some() && Some(*of) != criterion.max);
            Some(Opinion {
                id: criterion.id.clone(),
                by: marks.by.clone(),
                given,
                was: other_weight.map(|of| format!("{} of {}", mark.shown(), number(of))),
                comment: mark.comment.clone(),
                finality: mark.finality,
            })
        };
        let opinions = self.record.marks.iter().filter_map(opinion);
        opinions
            .filter(|one| one.given.is_some() || !one.comment.is_empty())
            .collect()
    }
}

/// Puts the deciding marks over the machine's word. Returns false if they differ.
fn settle(criterion: &mut Criterion, opinions: &[Opinion]) -> bool {
    let marked = opinions.iter().filter(|opinion| opinion.given.is_some());
    let top = marked.clone().map(|opinion| opinion.finality).max();
    let deciding = marked.filter(|opinion| Some(opinion.finality) == top);
    let deciding = Vec::from_iter(deciding.filter_map(|opinion| opinion.given));
    let Some(first) = deciding.first() else {
        return true;
    };
    let agree = deciding.iter().all(|given| given == first);
    criterion.machine_status = Some(criterion.status);
    (criterion.status, criterion.points) = match *first {
        _ if !agree => (Status::Review, 0.0),
        Given::Gate(status) => (status, 0.0),
        Given::Points(0.0) if criterion.max > Some(0.0) => (Status::Fail, 0.0),
        Given::Points(points) => (Status::Pass, points),
    };
    agree
}

impl Standing {
    pub fn opinions_on<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Opinion> {
        self.opinions.iter().filter(move |opinion| opinion.id == id)
    }

    /// A row's status, but a part mark is not called a pass, nor a dispute a review.
    pub fn word(&self, criterion: &Criterion) -> &'static str {
        if self.disputed.contains(&criterion.id) {
            "disputed"
        } else if criterion.is_part_mark() {
            "part"
        } else {
            criterion.status.word()
        }
    }

    /// What a reviewer should know before they read on. `shown` gives the name to show.
    pub fn remarks(&self, shown: impl Fn(&str) -> String) -> Vec<String> {
        let mut remarks = super::twins::sentences(&self.twins, &shown);
        remarks.extend(super::shared_ids::on_whose_token(&self.result, shown));
        let untried = self
            .result
            .criteria()
            .filter(|one| reweigh::was_never_tried(one));
        let untried = Vec::from_iter(untried.map(|criterion| criterion.id.as_str()));
        if !untried.is_empty() {
            let ids = untried.join(", ");
            remarks.push(format!(
                "The machine never tried {ids}, which the rubric gained later."
            ));
        }
        if self.is_outdated {
            remarks.push(
                "The round's checks or settings have changed since this was graded: grade it again."
                    .into(),
            );
        }
        remarks
    }

    /// A sentence for each row on which reviewers differ.
    pub fn disputes(&self) -> Vec<String> {
        let sentence = |id: &String| {
            let max = self
                .result
                .criterion(id)
                .and_then(|criterion| criterion.max);
            let marked = self
                .opinions_on(id)
                .filter(|opinion| opinion.given.is_some());
            let marks = Vec::from_iter(marked.map(|opinion| opinion.summary(max))).join("; ");
            format!("{id} is disputed until the marks agree or one is --final: {marks}.")
        };
        self.disputed.iter().map(sentence).collect()
    }

    /// A line for each other attempt.
    pub fn history(&self) -> Vec<String> {
        let line = |other: &Standing| {
            let total = super::text::total(&other.result);
            format!(
                "Attempt {} had other files, and does not count: {total}",
                other.result.attempt()
            )
        };
        self.other_attempts.iter().map(line).collect()
    }
}

impl Opinion {
    pub fn is_by(&self, by: Option<&str>) -> bool {
        self.by.as_deref().map(str::to_lowercase) == by.map(str::to_lowercase)
    }

    /// Who gave what, without the comment.
    pub fn summary(&self, max: Option<f64>) -> String {
        let mut words = self.by.clone().unwrap_or("a reviewer".into());
        match (self.given, max) {
            (Some(Given::Points(points)), Some(max)) => {
                words += &format!(" gave {} of {}", number(points), number(max))
            }
            (Some(Given::Gate(status)), _) => words += &format!(" said {}", status.word()),
            _ => words += " commented",
        }
        words.extend(self.was.iter().map(|was| format!(" (was {was})")));
        words + if self.finality > 0 { ", as final" } else { "" }
    }
}

impl Given {
    /// A mark keeps its share of a row whose weight has changed. `None` if it does not fit.
    pub(super) fn of(mark: &Mark, criterion: &Criterion) -> Option<Given> {
        let Some(max) = criterion.max else {
            let statuses = [Status::Pass, Status::Fail].into_iter();
            return statuses
                .map(Given::Gate)
                .find(|given| given.to_json() == mark.value);
        };
        let of = mark.of.unwrap_or(max);
        let points = mark
            .value
            .as_f64()
            .filter(|points| (0.0..=of).contains(points))?;
        let share = if of == max { points } else { points * max / of };
        // Rounded as it is shown, so that marks which look alike agree.
        share
            .is_finite()
            .then(|| number(share).as_f64().map(Given::Points))?
    }

    pub fn to_json(self) -> Value {
        match self {
            Given::Points(points) => number(points),
            Given::Gate(status) => json!(status.word()),
        }
    }
}
