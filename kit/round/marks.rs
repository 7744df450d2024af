//! A person's marks. They are kept apart from the results, so that grading again leaves them be.

use super::store;
use crate::result::{Criterion, GradeResult, Status, number};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

const FILE: &str = "marks.json";

/// By submission, and then by row or gate.
#[derive(Default)]
pub struct Marks(BTreeMap<String, BTreeMap<String, Mark>>);

enum Mark {
    Points(f64),
    Pass,
    Fail,
    /// Something else that a person wrote into the file. It is kept and never counted.
    Other(Value),
}

impl Marks {
    pub fn load(folder: &Path) -> Result<Marks, String> {
        let (path, mut marks) = (folder.join(FILE), Marks::default());
        if !path.exists() {
            return Ok(marks);
        }
        let file = store::read(&path)?;
        let malformed = || {
            format!(
                "{} must hold \"marks\": an object for each submission",
                path.display()
            )
        };
        for (name, given) in file["marks"].as_object().ok_or_else(malformed)? {
            let given = given
                .as_object()
                .ok_or_else(malformed)?
                .iter()
                .filter(|(_, mark)| !mark.is_null());
            let given = given.map(|(id, mark)| (id.clone(), Mark::from_json(mark)));
            marks.0.insert(name.clone(), given.collect());
        }
        Ok(marks)
    }

    pub fn save(&self, folder: &Path) -> Result<(), String> {
        let mut file = json!({"version": 1, "marks": {}});
        for (name, given) in &self.0 {
            file["marks"][name] = given
                .iter()
                .map(|(id, mark)| (id, mark.to_json()))
                .collect();
        }
        store::write(folder, FILE, &format!("{file:#}\n"))
    }

    /// Takes `SUBMISSION:ROW=POINTS` or `SUBMISSION:GATE=pass|fail`. No value removes the mark.
    pub fn set(&mut self, typed: &str, results: &[GradeResult]) -> Result<(), String> {
        let form = format!(
            "write a mark as SUBMISSION:ROW=POINTS or SUBMISSION:GATE=pass|fail, not {typed}"
        );
        let (subject, value) = typed.rsplit_once('=').ok_or(&form)?;
        let (name, id) = subject.rsplit_once(':').ok_or(&form)?;
        let criterion = find(results, name, id)?;
        if value.is_empty() {
            self.0.entry(name.into()).or_default().remove(id);
            return Ok(());
        }
        let mark = match value.parse() {
            Ok(points) => Mark::Points(points),
            Err(_) => Mark::from_json(&json!(value)),
        };
        if mark.effect_on(criterion).is_none() {
            let allowed = criterion
                .max
                .map_or("pass or fail".into(), |max| format!("0 to {max} points"));
            return Err(format!("{id} takes {allowed}, not {value}"));
        }
        self.0
            .entry(name.into())
            .or_default()
            .insert(id.into(), mark);
        Ok(())
    }

    /// Puts the marks over the machine's word, which stays in `machine_status`.
    pub fn apply(&self, result: &mut GradeResult) {
        let Some(given) = self.0.get(&result.submission) else {
            return;
        };
        for criterion in result.rows.iter_mut().chain(&mut result.gates) {
            let Some(mark) = given.get(&criterion.id) else {
                continue;
            };
            match mark.effect_on(criterion) {
                Some((status, points)) => {
                    criterion.machine_status = Some(criterion.status);
                    (criterion.status, criterion.points) = (status, points);
                }
                // The rubric has changed under it.
                None => criterion.unfit_mark = Some(mark.to_json().to_string().replace('"', "")),
            }
        }
    }
}

impl Mark {
    fn from_json(value: &Value) -> Mark {
        match (value.as_f64(), value.as_str()) {
            (Some(points @ 0.0..), _) => Mark::Points(points),
            (_, Some("pass")) => Mark::Pass,
            (_, Some("fail")) => Mark::Fail,
            _ => Mark::Other(value.clone()),
        }
    }

    fn to_json(&self) -> Value {
        match self {
            Mark::Points(points) => number(*points),
            Mark::Pass => json!("pass"),
            Mark::Fail => json!("fail"),
            Mark::Other(value) => value.clone(),
        }
    }

    /// The status and the points that it gives, or `None` if it does not fit.
    fn effect_on(&self, criterion: &Criterion) -> Option<(Status, f64)> {
        match (self, criterion.max) {
            (Mark::Points(points), Some(max)) if (0.0..=max).contains(points) => {
                let status = if *points == 0.0 && max > 0.0 {
                    Status::Fail
                } else {
                    Status::Pass
                };
                Some((status, *points))
            }
            (Mark::Pass, None) => Some((Status::Pass, 0.0)),
            (Mark::Fail, None) => Some((Status::Fail, 0.0)),
            _ => None,
        }
    }
}

fn find<'a>(results: &'a [GradeResult], name: &str, id: &str) -> Result<&'a Criterion, String> {
    let Some(result) = results.iter().find(|result| result.submission == name) else {
        let names = Vec::from_iter(results.iter().map(|result| result.submission.as_str()));
        return Err(format!(
            "no submission is called {name}; there are: {}",
            names.join(", ")
        ));
    };
    result.criterion(id).ok_or_else(|| {
        let ids = Vec::from_iter(result.criteria().map(|criterion| criterion.id.as_str()));
        format!(
            "no row or gate is called {id}; there are: {}",
            ids.join(", ")
        )
    })
}
