//! `CHECKS.yml`: how each row, gate and finding is decided. All that can be known to be wrong
//! with it is refused here, before anything is run.

mod exercise;
mod expectations;
mod names;
mod probe;
mod script;
mod steps;

use super::field::{Field, Reading, Yaml, refuse_at};
use super::files::{CHECKS, HIDDEN_CHECKS};
use super::{shapes, yaml};
use crate::probes::exercise::{Exercise, Kind, Variables};
use crate::probes::steps::Step;
use crate::probes::{Probe, Target, exercise::Arguments, values::Values};
use std::sync::Arc;

const KEYS: [&str; 9] = [
    "version", "name", "settings", "values", "start", "request", "answer", "checks", "findings",
];
const HIDDEN_KEYS: [&str; 3] = ["values", "checks", "findings"];
const CHECK_KEYS: [&str; 9] = [
    "decides", "rule", "first", "needs", "shares", "env", "steps", "use", "with",
];
/// Some thousands of lines.
const MAX_BYTES: usize = 256 * 1024;

pub struct Checks {
    pub name: String,
    /// CHECKS.yml, before any setting was put in.
    pub written: Field,
    pub written_hidden: Option<Field>,
    /// CHECKS.yml with the settings in their places.
    pub filled: Field,
    pub settings: Vec<Field>,
    /// They are started in this order.
    pub list: Vec<Check>,
    pub findings: Vec<FindingPlan>,
    /// In a hand-out, the rows and gates for which the reviewer has hidden checks.
    pub further_ids: Vec<String>,
}

pub struct Check {
    pub name: String,
    pub is_hidden: bool,
    pub line: usize,
    /// The ids of rows, gates and findings.
    pub decides: Vec<String>,
    /// As it is written, with the settings in their places.
    pub filled: Field,
    /// What the prompt asks.
    pub rule: String,
    /// The happy path. A packet has one, and it runs before the others.
    pub is_first: bool,
    pub needs: Needs,
    /// Whether it may take over the running server of another such check.
    pub shares: bool,
    /// Only a hidden check's has the hidden values, which must not change what any other draws.
    pub exercise: Arc<Exercise>,
    pub variables: Variables,
    pub method: Method,
}

/// What the first check must have shown before another can pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    Nothing,
    Started,
    Working,
}

pub enum Method {
    Steps(Vec<Step>),
    Probe(&'static Probe, Arguments),
}

/// Something to look for and not to score.
pub struct FindingPlan {
    pub id: String,
    pub is_hidden: bool,
    pub line: usize,
    /// For the onsite.
    pub question: String,
    /// Words, in lower case, which suggest that a passage of the candidate's notes admits it.
    pub signs: Vec<String>,
}

impl Checks {
    /// `overrides` replace the settings of the same name.
    pub fn parse(text: &str, overrides: &[Field]) -> Reading<Checks> {
        let checks = Checks::read(parse_file(text, CHECKS, &KEYS)?, overrides, false)?;
        let firsts = Vec::from_iter(checks.list.iter().filter(|check| check.is_first));
        match firsts[..] {
            [_] => Ok(checks),
            [] => checks.written.need("checks")?.refuse(
                "needs one check with first: true, the happy path that the others depend on",
            ),
            [one, other, ..] => {
                let cause = format!("is first, and so is {}: only one may be", one.name);
                refuse_at(other.line, &other.name, &cause)
            }
        }
    }

    /// Adds those of `hidden/CHECKS.yml`. They are read as part of a copy of our own file, which
    /// has their values after its own, and their checks and findings in place of its own.
    pub fn add_hidden(&mut self, text: &str) -> Reading<()> {
        let hidden = parse_file(text, HIDDEN_CHECKS, &HIDDEN_KEYS)?;
        let mut copy = self.written.entries()?.to_vec();
        copy.retain(|entry| !HIDDEN_KEYS.contains(&entry.name.as_str()));
        for key in HIDDEN_KEYS {
            let (own, added) = (self.written.entries_of(key)?, hidden.entries_of(key)?);
            for entry in added {
                if own.iter().any(|own| own.name == entry.name) {
                    return entry.refuse(&format!("is a name that {CHECKS} has already"));
                }
            }
            let kept = if key == "values" { own } else { &[] };
            copy.push(Field::new(key, 0, Yaml::Map([kept, added].concat())));
        }
        let added = Checks::read(Field::file(copy), &self.settings, true)?;
        self.written_hidden = Some(hidden);
        self.list.extend(added.list);
        self.findings.extend(added.findings);
        Ok(())
    }

    fn read(written: Field, overrides: &[Field], is_hidden: bool) -> Reading<Checks> {
        shapes::check_version(&written)?;
        let mut names = names::Names::declared_in(&written, overrides)?;
        let mut file = written.clone();
        names.fill(&mut file, &[])?;

        file.need("name")?.filled_text()?;
        let name = shapes::id(file.need("name")?)?;
        let exercise = Arc::new(exercise::read(&file)?);
        let list = read_checks(file.need("checks")?, &exercise, is_hidden)?;
        let mut findings = Vec::new();
        for field in file.entries_of("findings")? {
            findings.push(read_finding(field, is_hidden)?);
        }
        Ok(Checks {
            name,
            written,
            written_hidden: None,
            filled: file,
            settings: names.settings,
            list,
            findings,
            further_ids: Vec::new(),
        })
    }

    pub fn first(&self) -> &Check {
        let first = self.list.iter().find(|check| check.is_first);
        first.expect("the loader wants one")
    }
}

impl Check {
    pub fn is_about(&self, id: &str) -> bool {
        self.decides.iter().any(|decided| decided == id)
    }

    pub fn probe(&self) -> Option<&'static Probe> {
        match self.method {
            Method::Probe(probe, _) => Some(probe),
            Method::Steps(_) => None,
        }
    }

    /// What is written under `key` in each of its steps of that `kind`.
    pub fn in_steps(&self, kind: &str, key: &str) -> Vec<&Field> {
        let steps = self.filled.get("steps").and_then(|all| all.items().ok());
        let steps = steps.unwrap_or_default().iter();
        steps.filter_map(|step| step.get(kind)?.get(key)).collect()
    }

    pub fn reads_access_log(&self) -> bool {
        self.probe().map(|probe| probe.looks_at) == Some(Target::FilesAndAccessLog)
    }

    pub fn runs_nothing(&self) -> bool {
        self.probe().is_some_and(Probe::runs_nothing)
    }

    pub fn is_for_a_person(&self) -> bool {
        self.probe().is_some_and(|probe| probe.is_for_a_person)
    }
}

/// Of a check or a finding.
pub fn file_name(is_hidden: bool) -> &'static str {
    if is_hidden { HIDDEN_CHECKS } else { CHECKS }
}

fn parse_file(text: &str, name: &str, keys: &[&str]) -> Reading<Field> {
    if text.len() > MAX_BYTES {
        return refuse_at(0, "the checks", "may be 256 KiB at most");
    }
    let file = yaml::parse(text)?;
    file.known_entries(&format!("key of {name}"), keys)?;
    Ok(file)
}

/// The problems of later checks are told too, on lines of their own.
fn read_checks(checks: &Field, exercise: &Arc<Exercise>, is_hidden: bool) -> Reading<Vec<Check>> {
    let (mut list, mut problems) = (Vec::new(), Vec::new());
    for field in checks.entries()? {
        match read_check(field, exercise, is_hidden) {
            Ok(check) => list.push(check),
            Err(problem) => problems.push(problem),
        }
    }
    if problems.is_empty() {
        return Ok(list);
    }
    Err(problems.join("\n  and "))
}

fn read_check(field: &Field, exercise: &Arc<Exercise>, is_hidden: bool) -> Reading<Check> {
    let name = shapes::id(&field.key())?;
    field.known_entries("key of a check", &CHECK_KEYS)?;
    let is_first = field.or_default("first", Field::flag)?;
    let decides = field.or_default("decides", shapes::texts)?;
    if decides.is_empty() && !is_first {
        let cause = "decides nothing: give it decides, with the id of a row, a gate or a finding";
        return field.refuse(cause);
    }
    if is_first && is_hidden {
        return field.refuse("cannot be first, since a candidate must be able to run that check");
    }
    let mut check = Check {
        name,
        is_hidden,
        line: field.line,
        decides,
        filled: field.clone(),
        rule: prose(field.need("rule")?)?,
        is_first,
        needs: Needs::Working,
        // What a hidden check leaves in a server must not show in another check's evidence.
        shares: field.or_default("shares", Field::flag)? && !is_hidden,
        exercise: exercise.clone(),
        variables: field.or_default("env", shapes::variables)?,
        method: read_method(field, exercise)?,
    };
    if is_first && (check.runs_nothing() || check.is_for_a_person()) {
        let cause = "cannot be first: that check must run the program, and be able to pass";
        return field.refuse(cause);
    }
    let runs_a_server = exercise.kind == Kind::Server && !check.runs_nothing();
    if is_first || !runs_a_server || !check.variables.is_empty() {
        let cause = "is for a check of a server that is not first and has no env";
        field.forbid(&["shares"], cause)?;
    }
    match field.optional("needs", |needs| needs.choice(&["working", "started"]))? {
        Some(needs) if needs == "started" => check.needs = Needs::Started,
        None if check.runs_nothing() => check.needs = Needs::Nothing,
        _ => {}
    }
    Ok(check)
}

fn read_method(check: &Field, exercise: &Exercise) -> Reading<Method> {
    const EMPTY: &str = "expects nothing, so it could never fail";
    match (check.get("steps"), check.get("use")) {
        (Some(steps), None) => {
            check.forbid(&["with"], "goes with use, and this check has steps")?;
            let steps = steps::read(steps, exercise)?;
            if !steps.iter().any(Step::judges) {
                return check.refuse(&format!("{EMPTY}: add an expect step"));
            }
            Ok(Method::Steps(steps))
        }
        (None, Some(name)) => {
            let probe = probe::find(name, exercise)?;
            let arguments = probe::arguments(check, probe, exercise.kind)?;
            Ok(Method::Probe(probe, arguments))
        }
        (Some(_), Some(_)) => check.refuse("has both steps and use: make two checks of it"),
        (None, None) => check.refuse(&format!("{EMPTY}: give it steps, or use a probe")),
    }
}

fn read_finding(field: &Field, is_hidden: bool) -> Reading<FindingPlan> {
    field.known_entries("key of a finding", &["question", "signs"])?;
    let signs = field.or_default("signs", shapes::texts)?;
    Ok(FindingPlan {
        id: shapes::id(&field.key())?,
        is_hidden,
        line: field.line,
        question: prose(field.need("question")?)?,
        signs: signs.iter().map(|sign| sign.to_lowercase()).collect(),
    })
}

/// Text for people, in which a random value's name stays as it is.
fn prose(field: &Field) -> Reading<String> {
    Ok(Values::default().text(field.filled_text()?.trim()))
}
