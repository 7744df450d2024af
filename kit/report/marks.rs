//! A person's marks. They are kept apart from the results, so that grading again leaves them be.

use super::store;
use crate::grade::score::{self, string};
use serde_json::{Value, json};
use std::path::Path;

const FILE: &str = "marks.json";

/// `{"version": 1, "marks": {SUBMISSION: {ROW: POINTS, GATE: "pass"}}}`
pub struct Marks(Value);

impl Marks {
    pub fn load(folder: &Path) -> Result<Marks, String> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(Marks(json!({"version": 1, "marks": {}})));
        }
        let file = store::read(&path)?;
        if !file["marks"]
            .as_object()
            .is_some_and(|all| all.values().all(Value::is_object))
        {
            return Err(format!(
                "{} must hold \"marks\": an object for each submission",
                path.display()
            ));
        }
        Ok(Marks(file))
    }

    pub fn save(&self, folder: &Path) -> Result<(), String> {
        store::write(folder, FILE, &format!("{:#}\n", self.0))
    }

    /// Takes `SUBMISSION:ROW=POINTS` or `SUBMISSION:GATE=pass|fail`. No value removes the mark.
    pub fn set(&mut self, mark: &str, results: &[Value]) -> Result<(), String> {
        let form = format!(
            "write a mark as SUBMISSION:ROW=POINTS or SUBMISSION:GATE=pass|fail, not {mark}"
        );
        let (subject, value) = mark.rsplit_once('=').ok_or(&form)?;
        let (name, id) = subject.rsplit_once(':').ok_or(&form)?;
        let Some(result) = results.iter().find(|result| result["submission"] == name) else {
            let names = Vec::from_iter(results.iter().map(|result| string(&result["submission"])));
            return Err(format!(
                "no submission is called {name}; there are: {}",
                names.join(", ")
            ));
        };
        let parts = score::all_parts(result);
        let Some((_, part)) = parts.iter().find(|part| part.0 == id) else {
            let ids = Vec::from_iter(parts.iter().map(|part| part.0));
            return Err(format!(
                "no row or gate is called {id}; there are: {}",
                ids.join(", ")
            ));
        };
        let mark = value
            .parse()
            .map_or(json!(value), |points: f64| json!(points));
        if !value.is_empty() && !fits(&mark, part) {
            let allowed = part["max"]
                .as_f64()
                .map_or("pass or fail".into(), |max| format!("0 to {max} points"));
            return Err(format!("{id} takes {allowed}, not {value}"));
        }
        let marks = &mut self.0["marks"][name];
        marks[id] = mark.as_f64().map_or(mark, score::number);
        marks
            .as_object_mut()
            .expect("just indexed")
            .retain(|_, mark| *mark != "");
        Ok(())
    }

    /// Puts the marks over the machine's word, which stays under `machine`.
    pub fn apply(&self, result: &mut Value) {
        let marks = self.0["marks"][string(&result["submission"])].clone();
        for kind in ["rows", "gates"] {
            for (id, part) in result[kind].as_object_mut().into_iter().flatten() {
                match &marks[id] {
                    Value::Null => {}
                    mark if fits(mark, part) => overrule(part, mark),
                    // The rubric has changed under it. It is kept, shown and not counted.
                    mark => part["unfit_mark"] = mark.clone(),
                }
            }
        }
        score::tally(result);
    }
}

fn fits(mark: &Value, part: &Value) -> bool {
    match part["max"].as_f64() {
        Some(max) => mark
            .as_f64()
            .is_some_and(|points| (0.0..=max).contains(&points)),
        None => mark == "pass" || mark == "fail",
    }
}

fn overrule(part: &mut Value, mark: &Value) {
    part["machine"] = part["status"].take();
    if mark.is_number() {
        part["points"] = mark.clone();
        part["status"] = if *mark == 0 && part["max"] != 0 {
            "fail"
        } else {
            "pass"
        }
        .into();
    } else {
        part["status"] = mark.clone();
    }
}
