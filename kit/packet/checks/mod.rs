//! `CHECKS.yml`: how each row, gate and finding is decided. All that can be known to be wrong
//! with it is refused here, before anything is run.

mod exercise;
mod expectations;
mod names;
mod probe;
mod script;
mod shapes;
mod steps;

use super::field::{Field, Keys, Problem, check_id};
use super::rubric::check_version;
use super::yaml::{self, Entry, Yaml};
use crate::probes::exercise::{Exercise, Kind, Variables};
use crate::probes::{Judge, Probe, arguments::Arguments, steps::Step, values::Values};

const KEYS: [&str; 9] = [
    "version", "name", "settings", "values", "start", "request", "answer", "checks", "findings",
];
const CHECK_KEYS: [&str; 9] = [
    "decides", "rule", "first", "needs", "shares", "env", "steps", "use", "with",
];
/// Some thousands of lines.
const MAX_BYTES: usize = 256 * 1024;

pub struct Checks {
    pub name: String,
    pub name_line: usize,
    pub settings: Vec<Entry>,
    pub exercise: Exercise,
    /// They are started in this order.
    pub list: Vec<Check>,
    pub findings: Vec<FindingPlan>,
}

pub struct Check {
    pub name: String,
    pub line: usize,
    /// The ids of rows, gates and findings.
    pub decides: Vec<String>,
    pub decides_line: usize,
    /// What the prompt asks.
    pub rule: String,
    /// The happy path. A packet has one, and it runs before the others.
    pub is_first: bool,
    pub needs: Needs,
    /// Whether it may take over the running server of another such check.
    pub shares: bool,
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
    pub line: usize,
    /// For the onsite.
    pub question: String,
    /// Words, in lower case, which suggest that a passage of the candidate's notes admits it.
    pub signs: Vec<String>,
}

impl Checks {
    /// `overrides` replace the settings of the same name.
    pub fn parse(text: &str, overrides: &[Entry]) -> Result<Checks, Problem> {
        if text.len() > MAX_BYTES {
            return Err(Problem::from(
                "the checks may be 256 KiB at most".to_owned(),
            ));
        }
        let written = Yaml::Map(yaml::parse(text)?);
        let written = Field::file(&written).keys("key of CHECKS.yml", &KEYS)?;
        check_version(written.need("version")?)?;
        let names = names::Names::declared_in(&written, overrides)?;
        let filled = names.with_settings(&written)?;
        let keys = Field::file(&filled).keys("key of CHECKS.yml", &KEYS)?;

        let name = keys.need("name")?;
        check_id(name, &name.filled_text()?)?;
        let exercise = exercise::read(&keys)?;
        let fields = keys.need("checks")?.entries()?.into_iter();
        let list = Problem::gather(fields.map(|field| read_check(field, &exercise)))?;
        has_one_first(keys.need("checks")?, &list)?;
        let findings = keys.read("findings", Field::entries)?.unwrap_or_default();
        Ok(Checks {
            name: name.text()?,
            name_line: name.line,
            settings: names.into_settings(),
            findings: findings
                .into_iter()
                .map(read_finding)
                .collect::<Result<_, _>>()?,
            exercise,
            list,
        })
    }

    pub fn first(&self) -> &Check {
        self.list
            .iter()
            .find(|check| check.is_first)
            .expect("the loader wants one")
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

    pub fn reads_access_log(&self) -> bool {
        self.probe()
            .is_some_and(|probe| probe.looks_at == crate::probes::Target::FilesAndAccessLog)
    }

    pub fn runs_nothing(&self) -> bool {
        self.probe().is_some_and(Probe::runs_nothing)
    }

    pub fn is_for_a_person(&self) -> bool {
        self.probe()
            .is_some_and(|probe| probe.judge == Judge::Person)
    }
}

fn read_check(field: Field, exercise: &Exercise) -> Result<Check, Problem> {
    check_id(field, field.name)?;
    let keys = field.keys("key of a check", &CHECK_KEYS)?;
    let is_first = keys.read("first", Field::flag)?.unwrap_or(false);
    let decides = keys.read("decides", shapes::texts)?.unwrap_or_default();
    if decides.is_empty() && !is_first {
        return Err(field
            .wrong("decides nothing: give it decides, with the id of a row, a gate or a finding"));
    }
    let mut check = Check {
        name: field.name.into(),
        line: field.line,
        decides,
        decides_line: keys.get("decides").unwrap_or(field).line,
        rule: prose(keys.need("rule")?)?,
        is_first,
        needs: Needs::Working,
        shares: keys.read("shares", Field::flag)?.unwrap_or(false),
        variables: keys.read("env", shapes::variables)?.unwrap_or_default(),
        method: read_method(field, &keys, exercise)?,
    };
    if is_first && (check.runs_nothing() || check.is_for_a_person()) {
        return Err(
            field.wrong("cannot be first: that check must run the program, and be able to pass")
        );
    }
    if is_first
        || check.runs_nothing()
        || !check.variables.is_empty()
        || exercise.kind == Kind::Command
    {
        keys.forbid(
            &["shares"],
            "is for a check of a server that is not first and has no env",
        )?;
    }
    check.needs = match keys.read("needs", |needs| needs.choice(&["working", "started"]))? {
        Some("started") => Needs::Started,
        None if check.runs_nothing() => Needs::Nothing,
        _ => Needs::Working,
    };
    Ok(check)
}

fn read_method(check: Field, keys: &Keys, exercise: &Exercise) -> Result<Method, Problem> {
    match (keys.get("steps"), keys.get("use")) {
        (Some(steps), None) => {
            keys.forbid(&["with"], "goes with use, and this check has steps")?;
            let steps = steps::read(steps, exercise)?;
            if !steps.iter().any(|step| matches!(step, Step::Expect(_))) {
                return Err(
                    check.wrong("expects nothing, so it could never fail: add an expect step")
                );
            }
            Ok(Method::Steps(steps))
        }
        (None, Some(name)) => probe::read(name, keys.get("with"), exercise),
        (Some(_), Some(_)) => Err(check.wrong("has both steps and use: make two checks of it")),
        (None, None) => {
            Err(check
                .wrong("expects nothing, so it could never fail: give it steps, or use a probe"))
        }
    }
}

fn has_one_first(checks: Field, list: &[Check]) -> Result<(), Problem> {
    let firsts = Vec::from_iter(list.iter().filter(|check| check.is_first));
    match firsts[..] {
        [_] => Ok(()),
        [] => Err(checks
            .wrong("needs one check with first: true, the happy path that the others depend on")),
        [one, other, ..] => {
            let field = Field {
                line: other.line,
                ..checks
            };
            Err(field.wrong_about(
                &other.name,
                format!("is first, and so is {}: only one may be", one.name),
            ))
        }
    }
}

fn read_finding(field: Field) -> Result<FindingPlan, Problem> {
    check_id(field, field.name)?;
    let keys = field.keys("key of a finding", &["question", "signs"])?;
    let signs = keys.read("signs", shapes::texts)?.unwrap_or_default();
    Ok(FindingPlan {
        id: field.name.into(),
        line: field.line,
        question: prose(keys.need("question")?)?,
        signs: signs.iter().map(|sign| sign.to_lowercase()).collect(),
    })
}

/// Text for people, in which a random value's name stays as it is.
fn prose(field: Field) -> Result<String, Problem> {
    Ok(Values::default().text(field.filled_text()?.trim()))
}
