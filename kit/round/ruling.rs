//! What the reviewers' marks make of one row or gate.
//!
//! A mark is in force on the files that it was given to, while the machine and its checks say what
//! they said then. If marks were given and none is in force, a person is asked again.

use super::marks::{Decision, Ground, Mark};
use super::record::{Attempt, Record};
use crate::result::{Criterion, Status, number};
use crate::spelling::folded;
use serde_json::Value;

pub struct Ruling {
    pub ground: Ground,
    /// The marks in force, and the comments that have no mark.
    pub opinions: Vec<Opinion>,
    /// The latest of the marks that are not in force.
    pub earlier: Vec<Opinion>,
    /// How many colleagues' marks are withheld from the reviewer who looks.
    pub withheld: usize,
    /// How many colleagues' comments are.
    pub withheld_words: usize,
}

/// One reviewer's mark or words, under the rubric as it is now.
#[derive(Default)]
pub struct Opinion {
    /// Empty for a reviewer who gave no name.
    pub by: String,
    /// Points, "pass" or "fail".
    pub given: Option<Value>,
    /// As in "4 of 4", if the row had another weight when it was marked.
    pub was: Option<String>,
    pub finality: u64,
    /// Whether a final mark outranks it.
    pub is_overruled: bool,
    pub comment: String,
    pub to_candidate: String,
    /// Why an earlier mark is not in force.
    pub why: String,
}

impl Ruling {
    /// `criterion` is the machine's word on `attempt`.
    pub(super) fn of(record: &Record, attempt: &Attempt, criterion: &Criterion) -> Ruling {
        let ground = record.ground(attempt, criterion);
        let name = &attempt.result.submission;
        let (mut opinions, mut earlier) = (Vec::new(), Vec::new());
        for mark in record.marks.on_row(name, &criterion.id) {
            let mut opinion = Opinion::of(mark, criterion.max);
            let (recency, why) = if mark.key == attempt.key {
                let decision = mark.decision.as_ref();
                (u64::MAX, decision.and_then(|one| one.lost_ground(&ground)))
            } else if record.counts(name, &attempt.key) {
                on_other_files(record, mark)
            } else {
                continue;
            };
            match why {
                None => opinions.push(opinion),
                Some(_) if opinion.given.is_none() => {}
                Some(why) => {
                    opinion.why = why;
                    let turn = mark.decision.as_ref().map(Decision::turn);
                    earlier.push(((recency, turn), opinion));
                }
            }
        }
        let latest = earlier.iter().map(|one| one.0).max();
        earlier.retain(|one| Some(one.0) == latest);
        Ruling {
            ground,
            opinions: ranked(opinions),
            earlier: ranked(earlier.into_iter().map(|one| one.1).collect()),
            withheld: 0,
            withheld_words: 0,
        }
    }

    /// A reviewer sees a colleague's mark once they have given their own, or once it is settled.
    /// An earlier mark shows at once on a gate, or on a row that is open only because of it.
    pub(super) fn withhold_from(&mut self, by: &str, criterion: &Criterion) {
        self.withheld = withhold(&mut self.opinions, by);
        if criterion.status == Status::Review && criterion.max.is_some() {
            withhold(&mut self.earlier, by);
        }
    }

    pub fn withhold_words_from(&mut self, by: &str) {
        let opinions = self.opinions.iter_mut().chain(&mut self.earlier);
        for theirs in opinions.filter(|one| !one.is_by(by)) {
            if !theirs.comment.is_empty() || !theirs.to_candidate.is_empty() {
                self.withheld_words += 1;
            }
            (theirs.comment, theirs.to_candidate) = Default::default();
        }
        let is_shown = |one: &Opinion| one.given.is_some() || one.is_by(by);
        self.opinions.retain(is_shown);
    }

    /// Puts the deciding marks over the machine's word.
    pub(super) fn apply(&self, criterion: &mut Criterion) {
        if self.is_marked() {
            criterion.machine_status = Some(criterion.status);
        } else if !self.asks_again() {
            return;
        }
        let agreed = agreed(&self.opinions);
        criterion.points = agreed.and_then(Value::as_f64).unwrap_or(0.0);
        let earns_nothing = criterion.points == 0.0 && criterion.max > Some(0.0);
        criterion.status = match agreed {
            None => Status::Review,
            Some(mark) if mark == "fail" || earns_nothing => Status::Fail,
            Some(_) => Status::Pass,
        };
    }

    pub fn is_disputed(&self) -> bool {
        self.is_marked() && agreed(&self.opinions).is_none()
    }

    pub fn asks_again(&self) -> bool {
        !self.is_marked() && !self.earlier.is_empty()
    }

    /// The earlier decision that they may confirm: the agreed one or, in a dispute, their own.
    pub fn offer(&self, by: &str) -> Option<&Value> {
        let mut deciding = self.earlier.iter().filter(|one| !one.is_overruled);
        let own = deciding.find(|one| one.is_by(by));
        agreed(&self.earlier).or(own.and_then(|own| own.given.as_ref()))
    }

    fn is_marked(&self) -> bool {
        self.opinions.iter().any(|opinion| opinion.given.is_some())
    }
}

/// The number of the attempt that the mark was given to, or 0, and why it is not in force.
fn on_other_files(record: &Record, mark: &Mark) -> (u64, Option<String>) {
    let mut attempts = record.attempts(&mark.name).iter();
    let Some(marked) = attempts.find(|attempt| attempt.key == mark.key) else {
        let why = "that was for files that this round does not know";
        return (0, Some(why.into()));
    };
    let number = marked.result.attempt();
    (number, Some(format!("that was for attempt {number}")))
}

/// Returns how many marks it left out.
fn withhold(opinions: &mut Vec<Opinion>, by: &str) -> usize {
    let count = opinions.len();
    let mut marks = opinions.iter().filter(|one| one.given.is_some());
    if !marks.any(|one| one.is_by(by) || one.finality > 0) {
        opinions.retain(|one| one.given.is_none());
    }
    count - opinions.len()
}

fn ranked(mut opinions: Vec<Opinion>) -> Vec<Opinion> {
    let top = opinions.iter().map(|opinion| opinion.finality).max();
    for opinion in &mut opinions {
        opinion.is_overruled = opinion.given.is_some() && Some(opinion.finality) < top;
    }
    opinions
}

/// The mark of all who are not overruled, if it is the same.
fn agreed(opinions: &[Opinion]) -> Option<&Value> {
    let deciding = opinions.iter().filter(|opinion| !opinion.is_overruled);
    let mut marks = deciding.filter_map(|opinion| opinion.given.as_ref());
    let first = marks.next()?;
    marks.all(|mark| mark == first).then_some(first)
}

impl Opinion {
    fn of(mark: &Mark, max: Option<f64>) -> Opinion {
        let mut opinion = Opinion::words_of(mark);
        if let Some(decision) = &mark.decision
            && let Some(given) = decision.given(max)
        {
            let old_weight = decision.of.filter(|of| Some(*of) != max).map(number);
            opinion.was = old_weight.map(|of| format!("{} of {of}", decision.shown()));
            (opinion.given, opinion.finality) = (Some(given), decision.finality);
        }
        opinion
    }

    pub fn words_of(mark: &Mark) -> Opinion {
        Opinion {
            by: mark.by.clone(),
            comment: mark.comment.clone(),
            to_candidate: mark.to_candidate.clone(),
            ..Opinion::default()
        }
    }

    pub fn name(&self) -> Option<&str> {
        (!self.by.is_empty()).then_some(&self.by)
    }

    pub fn is_by(&self, by: &str) -> bool {
        folded(&self.by) == folded(by)
    }

    /// Whether it is the settlement in force.
    pub fn is_final(&self) -> bool {
        self.finality > 0 && !self.is_overruled
    }
}
