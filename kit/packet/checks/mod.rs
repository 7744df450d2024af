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
use super::files::{CHECKS, HIDDEN_CHECKS};
use super::rubric::check_version;
use super::yaml::{self, Entry, Yaml};
use crate::probes::exercise::{Exercise, Kind, Variables};
use crate::probes::{
    Judge, Probe,
    arguments::Arguments,
    steps::{ScriptPlan, Step},
    values::Values,
};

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
    pub name_line: usize,
    pub settings: Vec<Entry>,
    pub exercise: Exercise,
    /// The same with the hidden values, which must not change what any other check draws.
    pub hidden_exercise: Option<Exercise>,
    /// They are started in this order.
    pub list: Vec<Check>,
    pub findings: Vec<FindingPlan>,
}

pub struct Check {
    pub name: String,
    pub is_hidden: bool,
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
    pub is_hidden: bool,
    pub line: usize,
    /// For the onsite.
    pub question: String,
    /// Words, in lower case, which suggest that a passage of the candidate's notes admits it.
    pub signs: Vec<String>,
}

impl Checks {
    /// `overrides` replace the settings of the same name.
    pub fn parse(text: &str, overrides: &[Entry]) -> Result<Checks, Problem> {
        let file = parse_file(text)?;
        let checks = Checks::read(&file, overrides)?;
        let keys = Field::file(&file).keys("key of CHECKS.yml", &KEYS)?;
        has_one_first(keys.need("checks")?, &checks.list)?;
        Ok(checks)
    }

    /// Adds those of `hidden/CHECKS.yml` to these, which were parsed from `open_text`.
    pub fn add_hidden(
        &mut self,
        open_text: &str,
        hidden_text: &str,
        overrides: &[Entry],
    ) -> Result<(), Problem> {
        let (open, hidden) = (parse_file(open_text)?, parse_file(hidden_text)?);
        let open = Field::file(&open).keys("key of CHECKS.yml", &KEYS)?;
        let hidden = Field::file(&hidden).keys("key of hidden/CHECKS.yml", &HIDDEN_KEYS)?;
        let added = Checks::read(&as_hidden_checks_see_it(&open, &hidden)?, overrides)?;
        for check in added.list {
            if check.is_first {
                return Err(Problem::from(format!(
                    "line {}: {} cannot be first, since a candidate must be able to run that check",
                    check.line, check.name
                )));
            }
            self.list.push(Check {
                is_hidden: true,
                // What it leaves in a server must not show in another check's evidence.
                shares: false,
                ..check
            });
        }
        for finding in added.findings {
            self.findings.push(FindingPlan {
                is_hidden: true,
                ..finding
            });
        }
        self.hidden_exercise = Some(added.exercise);
        Ok(())
    }

    fn read(file: &Yaml, overrides: &[Entry]) -> Result<Checks, Problem> {
        let written = Field::file(file).keys("key of CHECKS.yml", &KEYS)?;
        check_version(written.need("version")?)?;
        let names = names::Names::declared_in(&written, overrides)?;
        let filled = names.with_settings(&written)?;
        let keys = Field::file(&filled).keys("key of CHECKS.yml", &KEYS)?;

        let name = keys.need("name")?;
        check_id(name, &name.filled_text()?)?;
        let exercise = exercise::read(&keys)?;
        let fields = keys.need("checks")?.entries()?.into_iter();
        let list = Problem::gather(fields.map(|field| read_check(field, &exercise)))?;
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
            hidden_exercise: None,
            list,
        })
    }

    pub fn exercise_of(&self, check: &Check) -> &Exercise {
        match &self.hidden_exercise {
            Some(exercise) if check.is_hidden => exercise,
            _ => &self.exercise,
        }
    }

    pub fn first(&self) -> &Check {
        self.list
            .iter()
            .find(|check| check.is_first)
            .expect("the loader wants one")
    }
}

impl FindingPlan {
    pub fn file(&self) -> &'static str {
        file_name(self.is_hidden)
    }
}

impl Check {
    pub fn file(&self) -> &'static str {
        file_name(self.is_hidden)
    }

    pub fn is_about(&self, id: &str) -> bool {
        self.decides.iter().any(|decided| decided == id)
    }

    pub fn probe(&self) -> Option<&'static Probe> {
        match self.method {
            Method::Probe(probe, _) => Some(probe),
            Method::Steps(_) => None,
        }
    }

    pub fn scripts(&self) -> Vec<&ScriptPlan> {
        let mut scripts = Vec::new();
        if let Method::Steps(steps) = &self.method {
            for step in steps {
                if let Step::Script(script) = step {
                    scripts.push(script);
                }
            }
        }
        scripts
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

fn file_name(is_hidden: bool) -> &'static str {
    if is_hidden { HIDDEN_CHECKS } else { CHECKS }
}

fn parse_file(text: &str) -> Result<Yaml, Problem> {
    if text.len() > MAX_BYTES {
        return Err(Problem::from(
            "the checks may be 256 KiB at most".to_owned(),
        ));
    }
    Ok(Yaml::Map(yaml::parse(text)?))
}

/// The `open` file with the `hidden` one's values after its own, and with the hidden checks and
/// findings in place of its own. What is wrong with that is wrong in the hidden file.
fn as_hidden_checks_see_it(open: &Keys, hidden: &Keys) -> Result<Yaml, Problem> {
    let mut entries = Vec::new();
    for field in &open.fields {
        if !HIDDEN_KEYS.contains(&field.name) {
            entries.push(field.to_entry());
        }
    }
    for key in HIDDEN_KEYS {
        let open_fields = open.read(key, Field::entries)?.unwrap_or_default();
        let mut fields = hidden.read(key, Field::entries)?.unwrap_or_default();
        for field in &fields {
            if open_fields.iter().any(|open| open.name == field.name) {
                return Err(field.wrong(format!("is a name that {CHECKS} has already")));
            }
        }
        if key == "values" {
            fields = [open_fields, fields].concat();
        }
        entries.push(Entry {
            key: key.into(),
            value: Yaml::Map(fields.into_iter().map(Field::to_entry).collect()),
            line: 0,
        });
    }
    Ok(Yaml::Map(entries))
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
        is_hidden: false,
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
            if !steps.iter().any(Step::judges) {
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
        is_hidden: false,
        line: field.line,
        question: prose(keys.need("question")?)?,
        signs: signs.iter().map(|sign| sign.to_lowercase()).collect(),
    })
}

/// Text for people, in which a random value's name stays as it is.
fn prose(field: Field) -> Result<String, Problem> {
    Ok(Values::default().text(field.filled_text()?.trim()))
}
