//! The reviewers' marks, and each reviewer's file. A mark names the files that it was given to, and
//! what the machine had said of them.
//!
//! In a file, `marks` holds the values for the attempts that count, `about` holds the rest of each
//! of those marks, and `earlier` lists the marks of other attempts.

use super::store::Store;
use crate::json::{JsonObject, without_nulls};
use crate::result::{Status, number};
use crate::spelling::folded;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const UNNAMED: &str = "marks.json";
const NAMED: &str = "marks";
/// The `key` of a mark of which nobody can tell what it was given to.
pub const UNKNOWN_FILES: &str = "unknown";

#[derive(Default)]
pub struct Marks {
    /// Each has a file. The empty name stands for those who gave no `--by`.
    pub reviewers: Vec<String>,
    /// In the order of the candidates' names, and then of the reviewers'.
    pub list: Vec<Mark>,
}

/// All that one reviewer has said of one row or gate of one attempt.
#[derive(Clone, Default)]
pub struct Mark {
    pub by: String,
    /// The candidate's.
    pub name: String,
    pub id: String,
    /// That of the attempt.
    pub key: String,
    pub decision: Option<Decision>,
    /// The one before, which had lost its ground. It returns if `decision` is taken back.
    pub before: Option<Decision>,
    pub comment: String,
    pub to_candidate: String,
}

#[derive(Clone)]
pub struct Decision {
    /// Points, "pass" or "fail". Anything else stays in the file, and is not counted.
    pub value: Value,
    /// The row's weight at the time.
    pub of: Option<f64>,
    /// A final mark outranks those with a lower number. Others have 0.
    pub finality: u64,
    pub ground: Option<Ground>,
}

/// What a decision rests on, besides the files.
#[derive(Clone, Debug)]
pub struct Ground {
    pub machine: Status,
    /// The digest of the checks that said so, where it is known.
    pub checks: Option<String>,
    /// One more than that of any decision on the row that had lost its ground by then.
    pub turn: u64,
}

impl Marks {
    /// `spelling` gives a candidate's name as the round has it.
    pub fn load(store: &Store, spelling: impl Fn(&str) -> String) -> Result<Marks, String> {
        let mut reviewers = Vec::from_iter(store.has(UNNAMED)?.then(String::new));
        for path in store.list(NAMED)? {
            let stem = path.file_stem().unwrap_or_default();
            reviewers.push(stem.to_string_lossy().into());
        }
        let mut list = Vec::new();
        for by in &reviewers {
            let path = path_of(by);
            let damaged = |cause| format!("{} is damaged: {cause}", store.shown(&path));
            for mut mark in read_file(&store.read(&path)?).map_err(damaged)? {
                (mark.by, mark.name) = (by.clone(), spelling(&mark.name));
                list.push(mark);
            }
        }
        let mut marks = Marks { reviewers, list };
        marks.tidy();
        Ok(marks)
    }

    /// On any attempt under that name.
    pub fn on_row(&self, name: &str, id: &str) -> Vec<&Mark> {
        let start = self.list.partition_point(|mark| *mark.name < *name);
        let end = self.list.partition_point(|mark| *mark.name <= *name);
        Vec::from_iter(self.list[start..end].iter().filter(|mark| mark.id == id))
    }

    /// In place of what that reviewer had said of it, in a file of any spelling of their name.
    pub fn put(&mut self, mut new: Mark) {
        match self.reviewers.iter().find(|by| new.is_by(by)) {
            Some(by) => new.by = by.clone(),
            None => self.reviewers.push(new.by.clone()),
        }
        let is_replaced = |old: &Mark| old.place() == new.place() && old.is_by(&new.by);
        self.list.retain(|old| !is_replaced(old));
        self.list.push(new);
        self.tidy();
    }

    fn tidy(&mut self) {
        self.list.retain(|mark| !mark.is_empty());
        let order = |mark: &Mark| (mark.name.clone(), mark.by.clone());
        self.list.sort_by_cached_key(order);
    }

    /// The file of one reviewer. `counts` says whether a mark is on the attempt that counts.
    pub fn to_json(&self, by: &str, counts: impl Fn(&Mark) -> bool) -> Value {
        let mut file = json!({"version": 1, "marks": {}, "about": {}});
        let (mut earlier, mut taken) = (Vec::new(), BTreeSet::new());
        for mark in self.list.iter().filter(|mark| mark.by == by) {
            let (name, id, mut about) = (&mark.name, &mark.id, mark.to_json());
            if counts(mark) && taken.insert((name, id)) {
                if mark.decision.is_some() {
                    file["marks"][name][id] = about["mark"].take();
                }
                file["about"][name][id] = without_nulls(about);
            } else {
                (about["submission"], about["id"]) = (json!(name), json!(id));
                earlier.push(without_nulls(about));
            }
        }
        file["earlier"] = earlier.into();
        file
    }
}

/// Of a reviewer's file, from the round's folder.
pub fn path_of(by: &str) -> String {
    match by {
        "" => UNNAMED.into(),
        by => format!("{NAMED}/{by}.json"),
    }
}

fn read_file(file: &Value) -> Result<Vec<Mark>, String> {
    let malformed = "\"marks\" and \"about\" must hold an object for each submission";
    let mut places = BTreeSet::new();
    for part in [&file["marks"]].into_iter().chain(file.get("about")) {
        for (name, rows) in part.as_object().ok_or(malformed)? {
            let ids = rows.as_object().ok_or(malformed)?.keys();
            places.extend(ids.map(|id| (name, id)));
        }
    }
    let mut marks = Vec::new();
    for (name, id) in places {
        let about = JsonObject(&file["about"][name][id]);
        marks.push(Mark::read(name, id, &file["marks"][name][id], about)?);
    }
    for item in file["earlier"].as_array().into_iter().flatten() {
        let about = JsonObject(item);
        let (name, id) = (about.text("submission")?, about.text("id")?);
        marks.push(Mark::read(&name, &id, &item["mark"], about)?);
    }
    Ok(marks)
}

impl Mark {
    pub fn is_by(&self, by: &str) -> bool {
        folded(&self.by) == folded(by)
    }

    /// The candidate, the attempt and the row.
    pub fn place(&self) -> [&str; 3] {
        [&self.name, &self.key, &self.id]
    }

    pub fn is_empty(&self) -> bool {
        self.decision.is_none() && self.comment.is_empty() && self.to_candidate.is_empty()
    }

    fn read(name: &str, id: &str, value: &Value, about: JsonObject) -> Result<Mark, String> {
        let before = &about.0["before"];
        Ok(Mark {
            by: String::new(),
            name: name.into(),
            id: id.into(),
            key: about.or_default("digest", JsonObject::text)?,
            decision: Decision::read(value, about)?,
            before: Decision::read(&before["mark"], JsonObject(before))?,
            comment: about.or_default("comment", JsonObject::text)?,
            to_candidate: about.or_default("to_candidate", JsonObject::text)?,
        })
    }

    fn to_json(&self) -> Value {
        let mut about = json!(self.decision.as_ref().map(Decision::to_json));
        about["digest"] = json!(self.key);
        about["before"] = json!(self.before.as_ref().map(Decision::to_json));
        about["comment"] = json!((!self.comment.is_empty()).then_some(&self.comment));
        about["to_candidate"] =
            json!((!self.to_candidate.is_empty()).then_some(&self.to_candidate));
        about
    }
}

impl Decision {
    /// As a person would write it.
    pub fn shown(&self) -> String {
        match self.value.as_f64() {
            Some(points) => points.to_string(),
            None => self.value.to_string().replace('"', ""),
        }
    }

    /// What it comes to on a gate, or on a row that is worth `max`. It keeps its share of a row
    /// whose weight has changed. `None` if it does not fit.
    pub fn given(&self, max: Option<f64>) -> Option<Value> {
        let Some(max) = max else {
            return (self.value == "pass" || self.value == "fail").then(|| self.value.clone());
        };
        let (points, of) = (self.value.as_f64()?, self.of.unwrap_or(max));
        let share = if of == max { points } else { points * max / of };
        let fits = (0.0..=of).contains(&points) && share.is_finite();
        // Rounded as it is shown, so that marks which look alike agree.
        fits.then(|| number(share))
    }

    /// What has changed since it was made, if that is no longer its ground.
    pub fn lost_ground(&self, now: &Ground) -> Option<String> {
        let then = self.ground.as_ref()?;
        if then.machine != now.machine {
            let (then, now) = (then.machine.word(), now.machine.word());
            return Some(format!("the machine said {then} then, and says {now} now"));
        }
        if then.turn.saturating_add(1) < now.turn {
            return Some("a later mark took its place".into());
        }
        let is_changed = then.checks.as_ref()? != now.checks.as_ref()?;
        is_changed.then(|| "its checks have changed since".into())
    }

    pub fn turn(&self) -> u64 {
        self.ground.as_ref().map_or(0, |ground| ground.turn)
    }

    fn read(value: &Value, about: JsonObject) -> Result<Option<Decision>, String> {
        if value.is_null() {
            return Ok(None);
        }
        let ground = match about.optional("machine", Status::from_json)? {
            None => None,
            Some(machine) => Some(Ground {
                machine,
                checks: about.optional("checks", JsonObject::text)?,
                turn: about.or_default("turn", JsonObject::whole_number)?,
            }),
        };
        Ok(Some(Decision {
            value: value.clone(),
            of: about.optional("of", JsonObject::number)?,
            finality: about.or_default("final", JsonObject::whole_number)?,
            ground,
        }))
    }

    fn to_json(&self) -> Value {
        without_nulls(json!({
            "mark": self.value,
            "of": self.of.map(number),
            "final": (self.finality > 0).then_some(self.finality),
            "machine": self.ground.as_ref().map(|ground| ground.machine.word()),
            "checks": self.ground.as_ref().map(|ground| &ground.checks),
            "turn": (self.turn() > 0).then_some(self.turn()),
        }))
    }
}
