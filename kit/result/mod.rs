//! What grading one submission found. All text in it is safe for a terminal.

mod json;

pub use json::number;

use crate::outcome::Proof;
use std::collections::BTreeMap;

/// The first results that were stored have none of the fields from `digest` to `flags`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GradeResult {
    pub packet: String,
    pub submission: String,
    /// The path that was graded.
    pub source: String,
    /// Of the hand-in, if it could be unpacked.
    pub digest: Option<String>,
    /// The one that was graded, if the hand-in came from a repository.
    pub commit: Option<String>,
    pub notes_digest: Option<String>,
    /// Counted from 1 under its name, once it is in a round.
    pub attempt: Option<u64>,
    pub graded_at: Option<String>,
    pub checks_digest: Option<String>,
    /// The text of the rubric.
    pub rubric: Option<String>,
    pub call: Option<IssuedCall>,
    /// The flags that decided how it was graded, with their values.
    pub flags: BTreeMap<String, String>,
    pub seed: u64,
    /// The one id that was tried, if not all were.
    pub only: Option<String>,
    pub is_sandboxed: bool,
    pub start: Option<StartedWith>,
    /// Why the grader could not do its job.
    pub error: Option<String>,
    pub max_points: f64,
    /// The rubric's, lowest first. The first starts at 0.
    pub bands: Vec<Band>,
    pub notes: String,
    /// The rubric's rows and then its gates, tried or not.
    pub order: Vec<String>,
    pub rows: Vec<Criterion>,
    pub gates: Vec<Criterion>,
    pub findings: Vec<Finding>,
    pub undecided: Vec<Undecided>,
}

/// A name for the totals from `from` up to where the next band starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    pub name: String,
    pub from: f64,
}

/// The call of the access log that a hand-in gives as its own.
#[derive(Clone, Debug, PartialEq)]
pub struct IssuedCall {
    pub request_id: String,
    /// Whose token it carried.
    pub candidate: Option<String>,
    /// The name of the check that looked it up.
    pub check: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StartedWith {
    pub command: String,
    /// From the submission's root.
    pub folder: String,
    /// The version of what ran it, where that is known.
    pub runtime: Option<String>,
}

/// A row or a gate.
#[derive(Clone, Debug, PartialEq)]
pub struct Criterion {
    pub id: String,
    pub status: Status,
    /// `None` for a gate.
    pub max: Option<f64>,
    pub points: f64,
    pub checks: Vec<CheckResult>,
    /// The command that tries just this one again.
    pub repeat: String,
    /// What the machine said, when a person's mark has replaced it. It is never stored.
    pub machine_status: Option<Status>,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Pass,
    Review,
    Blocked,
    Fail,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CheckResult {
    pub rule: String,
    /// `None` for a row that no check decides, and in results from before packets had a CHECKS.yml.
    pub place: Option<CheckPlace>,
    pub evidence: Evidence,
    /// What a reviewer should know of it, whatever its status.
    pub remark: Option<String>,
    /// The paths of the files that its note quotes.
    pub documents: Vec<String>,
}

/// A check's name, and its line in CHECKS.yml or in the hidden one.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckPlace {
    pub name: String,
    pub line: u64,
    pub is_hidden: bool,
}

/// A check's status, with what goes with it.
#[derive(Clone, Debug, PartialEq)]
pub enum Evidence {
    Pass,
    Fail(Proof),
    Review(String),
    Blocked(String),
}

/// Something seen and not scored, to talk about at the onsite.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub id: String,
    pub evidence: String,
    /// The part of the evidence that says what the submission did. The first results lack it.
    pub received: Option<String>,
    pub question: String,
    /// A passage of the candidate's notes that seems to admit it.
    pub admitted: Option<String>,
}

/// A finding on which the grader could not tell.
#[derive(Clone, Debug, PartialEq)]
pub struct Undecided {
    pub id: String,
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// A gate failed.
    Fail,
    Error,
    Review,
    Scored,
}

impl GradeResult {
    /// The gates, then the rows.
    pub fn criteria(&self) -> impl Iterator<Item = &Criterion> {
        self.gates.iter().chain(&self.rows)
    }

    pub fn criteria_mut(&mut self) -> impl Iterator<Item = &mut Criterion> {
        self.gates.iter_mut().chain(&mut self.rows)
    }

    /// Whose token its call carried.
    pub fn caller_mut(&mut self) -> Option<&mut String> {
        self.call.as_mut()?.candidate.as_mut()
    }

    pub fn criterion(&self, id: &str) -> Option<&Criterion> {
        self.criteria().find(|criterion| criterion.id == id)
    }

    pub fn attempt(&self) -> u64 {
        self.attempt.unwrap_or(1)
    }

    /// The value of a flag that it was graded with.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.flags.get(name).map(String::as_str)
    }

    /// Puts what `change` makes of it for each text that came from the submission or the reviewer.
    pub fn change_texts(&mut self, change: impl Fn(&str) -> String) {
        for text in self.evidence_mut() {
            *text = change(text);
        }
        let criteria = self.gates.iter_mut().chain(&mut self.rows);
        let mut commands = Vec::from_iter(criteria.map(|criterion| &mut criterion.repeat));
        commands.extend(self.flags.values_mut());
        if let Some(start) = &mut self.start {
            commands.push(&mut start.command);
            commands.extend(&mut start.runtime);
        }
        for text in commands {
            *text = change(text);
        }
    }

    /// Every text that may quote the submission.
    pub fn evidence_mut(&mut self) -> Vec<&mut String> {
        let mut texts = Vec::from_iter(&mut self.error);
        let criteria = self.gates.iter_mut().chain(&mut self.rows);
        for check in criteria.flat_map(|criterion| &mut criterion.checks) {
            texts.extend(&mut check.remark);
            match &mut check.evidence {
                Evidence::Pass => {}
                Evidence::Fail(proof) => {
                    texts.extend([&mut proof.sent, &mut proof.expected, &mut proof.received]);
                }
                Evidence::Review(note) | Evidence::Blocked(note) => texts.push(note),
            }
        }
        for finding in &mut self.findings {
            texts.push(&mut finding.evidence);
            texts.extend(&mut finding.received);
            texts.extend(&mut finding.admitted);
        }
        texts.extend(self.undecided.iter_mut().map(|open| &mut open.note));
        texts
    }

    /// `Scored` means that nothing is blocked or waiting. An error ends once a person has marked
    /// all that it blocked.
    pub fn verdict(&self) -> Verdict {
        let has = |status| self.criteria().any(|criterion| criterion.status == status);
        let is_marked = self.criteria().any(Criterion::is_marked);
        if self.gates.iter().any(|gate| gate.status == Status::Fail) {
            Verdict::Fail
        } else if self.error.is_some() && (has(Status::Blocked) || !is_marked) {
            Verdict::Error
        } else if has(Status::Review) || has(Status::Blocked) {
            Verdict::Review
        } else {
            Verdict::Scored
        }
    }

    /// The points that are proved, or that a person gave.
    pub fn points(&self) -> f64 {
        self.counted_rows().iter().map(|row| row.points).sum()
    }

    /// The points that await a person.
    pub fn pending(&self) -> f64 {
        let rows = self.counted_rows().iter();
        let waiting = rows.filter(|row| row.status == Status::Review);
        waiting.filter_map(|row| row.max).sum()
    }

    /// The points, those that are pending, and the most that can be earned, as they are shown.
    pub fn totals(&self) -> [serde_json::Value; 3] {
        [self.points(), self.pending(), self.max_points].map(number)
    }

    pub fn sandbox(&self) -> &'static str {
        match self.is_sandboxed {
            true => "bubblewrap",
            false => "none",
        }
    }

    /// Lowest first. There are several while a person's marks can still move the total between
    /// them, and none when there is no total.
    pub fn possible_bands(&self) -> Vec<&Band> {
        if self.only.is_some() || self.verdict() == Verdict::Error {
            return Vec::new();
        }
        let open_rows = self.counted_rows().iter().filter(|row| row.is_open());
        let open_points: f64 = open_rows.filter_map(|row| row.max).sum();
        let lowest = self.band_at(self.points());
        let highest = self.band_at(self.points() + open_points);
        // An open gate may yet make the total 0.
        let may_be_zero = self.gates.iter().any(Criterion::is_open);
        let mut possible = Vec::new();
        for (index, band) in self.bands.iter().enumerate() {
            if (lowest..=highest).contains(&index) || (index == 0 && may_be_zero) {
                possible.push(band);
            }
        }
        possible
    }

    /// Its place among the bands. The total counts as it is shown, with no dust from adding tenths.
    fn band_at(&self, total: f64) -> usize {
        let total = number(total).as_f64().expect("it is a number");
        let reached = self.bands.iter().rposition(|band| band.from <= total);
        reached.unwrap_or(0)
    }

    /// After a failed gate, none counts.
    fn counted_rows(&self) -> &[Criterion] {
        let has_failed = self.gates.iter().any(|gate| gate.status == Status::Fail);
        if has_failed { &[] } else { &self.rows }
    }
}

impl Criterion {
    /// All or nothing, so the worst of its checks gives it its status and its points.
    pub fn judged(id: &str, max: Option<f64>, checks: Vec<CheckResult>, repeat: String) -> Self {
        let worst = checks.iter().map(CheckResult::status).max();
        let status = worst.unwrap_or(Status::Pass);
        Criterion {
            id: id.to_owned(),
            status,
            max,
            points: max.filter(|_| status == Status::Pass).unwrap_or(0.0),
            checks,
            repeat,
            machine_status: None,
        }
    }

    /// Whether a person's mark is still wanted, as it is for what was blocked, too.
    pub fn is_open(&self) -> bool {
        matches!(self.status, Status::Review | Status::Blocked)
    }

    pub fn is_marked(&self) -> bool {
        self.machine_status.is_some()
    }

    /// Some of a row's points, but not all.
    pub fn is_part_mark(&self) -> bool {
        self.points > 0.0 && self.max.is_some_and(|max| self.points < max - 1e-6)
    }

    /// The checks that gave it its status.
    pub fn deciding_checks(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks.iter().filter(|one| one.status() == self.status)
    }
}

impl CheckResult {
    /// One that nothing has tried, and that awaits a person for the reason in `note`.
    pub fn untried(rule: &str, note: &str) -> CheckResult {
        CheckResult {
            rule: rule.into(),
            place: None,
            evidence: Evidence::Review(note.into()),
            remark: None,
            documents: Vec::new(),
        }
    }

    pub fn name(&self) -> Option<&String> {
        self.place.as_ref().map(|place| &place.name)
    }

    /// Its evidence, with each part under the name that it has in JSON.
    pub fn labelled(&self) -> Vec<(&'static str, &str)> {
        match &self.evidence {
            Evidence::Pass => Vec::new(),
            Evidence::Fail(proof) => proof.labelled().into(),
            Evidence::Review(note) | Evidence::Blocked(note) => vec![("note", note)],
        }
    }

    pub fn is_hidden(&self) -> bool {
        self.place.as_ref().is_some_and(|place| place.is_hidden)
    }

    pub fn status(&self) -> Status {
        match self.evidence {
            Evidence::Pass => Status::Pass,
            Evidence::Fail(_) => Status::Fail,
            Evidence::Review(_) => Status::Review,
            Evidence::Blocked(_) => Status::Blocked,
        }
    }
}

impl std::fmt::Display for CheckPlace {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let CheckPlace { name, line, .. } = self;
        let folder = if self.is_hidden { "hidden/" } else { "" };
        write!(out, "{name}, at line {line} of {folder}CHECKS.yml")
    }
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Status::Pass => "pass",
            Status::Fail => "fail",
            Status::Review => "review",
            Status::Blocked => "blocked",
        }
    }
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Fail => "fail",
            Verdict::Error => "error",
            Verdict::Review => "review",
            Verdict::Scored => "scored",
        }
    }
}
