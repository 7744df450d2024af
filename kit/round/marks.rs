//! One reviewer's marks, and their file. They are kept apart from the results, so that grading
//! again leaves them be, and each names the files that it was given to.
//!
//! `marks` holds the values for the current attempts, as version 1 always has. `about` holds the
//! rest of each of those marks, and `earlier` lists the marks of other attempts.

use super::record::Attempt;
use super::store::Store;
use crate::json_object::JsonObject;
use crate::result::{GradeResult, number};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;

const UNNAMED: &str = "marks.json";
const NAMED: &str = "marks";
/// The `files_key` of a mark of which nobody can tell what it was given to.
pub const UNKNOWN_FILES: &str = "unknown";

pub struct Marks {
    /// `None` for marks made without `--by`.
    pub by: Option<String>,
    /// From the round's folder.
    pub path: PathBuf,
    pub by_submission: BTreeMap<String, Vec<Mark>>,
    /// Whether they hold something that the file does not.
    pub is_unsaved: bool,
}

#[derive(Clone, Default)]
pub struct Mark {
    /// The row or gate.
    pub id: String,
    /// The `files_key` of what was marked. `None` if neither the file nor the round can tell.
    pub files_key: Option<String>,
    /// Points, "pass" or "fail"; null for a comment alone. Anything else is kept and not counted.
    pub value: Value,
    /// The row's weight when it was marked.
    pub of: Option<f64>,
    pub comment: String,
    /// A final mark outranks those with a lower number. Others have 0.
    pub finality: u64,
}

impl Marks {
    pub fn new(by: Option<&str>) -> Marks {
        Marks {
            by: by.map(String::from),
            path: by.map_or(UNNAMED.into(), |by| format!("{NAMED}/{by}.json").into()),
            by_submission: BTreeMap::new(),
            is_unsaved: false,
        }
    }

    pub fn load_all(
        store: &Store,
        current: &BTreeMap<String, Attempt>,
        others: &BTreeMap<String, Vec<Attempt>>,
    ) -> Result<Vec<Marks>, String> {
        let mut all = Vec::from_iter(store.has(UNNAMED)?.then(|| Marks::new(None)));
        for path in store.list(NAMED)? {
            let by = path.file_stem().unwrap_or_default().to_string_lossy();
            let marks = Marks::new(Some(&by));
            all.push(Marks { path, ..marks });
        }
        for marks in &mut all {
            let file = store.read(&marks.path)?;
            let path = store.folder.join(&marks.path);
            marks
                .read(&file)
                .map_err(|cause| format!("{} {cause}", path.display()))?;
            marks.tie_to(current, others);
        }
        Ok(all)
    }

    /// The same reviewer, in whichever case the name is typed.
    pub fn are_by(&self, by: Option<&str>) -> bool {
        self.by.as_deref().map(str::to_lowercase) == by.map(str::to_lowercase)
    }

    pub fn get(&self, result: &GradeResult, id: &str) -> Option<&Mark> {
        let mut given = self.by_submission.get(&result.submission)?.iter();
        given.find(|mark| mark.id == id && mark.is_for(result))
    }

    /// Each mark with the name that it is under.
    pub fn all(&self) -> impl Iterator<Item = (&str, &Mark)> {
        let lists = self.by_submission.iter();
        lists.flat_map(|(name, marks)| marks.iter().map(move |mark| (name.as_str(), mark)))
    }

    /// Returns how many went.
    pub fn remove(&mut self, is_unwanted: impl Fn(&str, &Mark) -> bool) -> usize {
        let before = self.all().count();
        for (name, marks) in &mut self.by_submission {
            marks.retain(|mark| !is_unwanted(name, mark));
        }
        let removed = before - self.all().count();
        self.is_unsaved |= removed > 0;
        removed
    }

    pub fn to_json(&self, current: &BTreeMap<String, Attempt>) -> Value {
        let mut file = json!({"version": 1, "marks": {}, "about": {}});
        let mut earlier = Vec::new();
        for (name, mark) in self.all().filter(|(_, mark)| !mark.is_empty()) {
            let is_current = current.get(name).is_none_or(|one| mark.is_for(&one.result));
            let is_free = file["about"]
                .get(name)
                .is_none_or(|ids| ids.get(&mark.id).is_none());
            let mut about = mark.about();
            if !is_current || !is_free {
                (about["submission"], about["id"]) = (json!(name), json!(mark.id));
                about["mark"] = mark.value.clone();
                earlier.push(about);
                continue;
            }
            file["about"][name][&mark.id] = about;
            if !mark.value.is_null() {
                file["marks"][name][&mark.id] = mark.value.clone();
            }
        }
        file["earlier"] = earlier.into();
        file
    }

    fn read(&mut self, file: &Value) -> Result<(), String> {
        let malformed = "must hold \"marks\": an object for each submission";
        let damaged = |cause| format!("has a damaged mark: {cause}");
        let mut places = std::collections::BTreeSet::new();
        let parts = [Some(&file["marks"]), file.get("about")];
        for part in parts.into_iter().flatten() {
            for (name, ids) in part.as_object().ok_or(malformed)? {
                places.extend(
                    ids.as_object()
                        .ok_or(malformed)?
                        .keys()
                        .map(|id| (name, id)),
                );
            }
        }
        for (name, id) in places {
            let about = JsonObject(&file["about"][name][id]);
            let mark = Mark::read(id, &file["marks"][name][id], about).map_err(damaged)?;
            self.add(name, mark);
        }
        for item in file["earlier"].as_array().into_iter().flatten() {
            let [name, id] = ["submission", "id"].map(|field| JsonObject(item).text(field));
            let mark = Mark::read(&id.map_err(damaged)?, &item["mark"], JsonObject(item));
            self.add(&name.map_err(damaged)?, mark.map_err(damaged)?);
        }
        Ok(())
    }

    fn add(&mut self, name: &str, mark: Mark) {
        if !mark.is_empty() {
            self.by_submission
                .entry(name.into())
                .or_default()
                .push(mark);
        }
    }

    /// A mark that names no files, as the first files of marks have them, is for the name's one
    /// attempt. Among several we do not guess, since they may be different people's.
    fn tie_to(
        &mut self,
        current: &BTreeMap<String, Attempt>,
        others: &BTreeMap<String, Vec<Attempt>>,
    ) {
        for (name, marks) in &mut self.by_submission {
            let Some(Attempt { result, .. }) = current.get(name) else {
                continue;
            };
            let key = match others.get(name) {
                Some(_) => UNKNOWN_FILES.into(),
                None => result.files_key(),
            };
            for mark in marks.iter_mut().filter(|mark| mark.files_key.is_none()) {
                mark.files_key = Some(key.clone());
                mark.of = mark.of.or_else(|| result.criterion(&mark.id)?.max);
                self.is_unsaved = true;
            }
        }
    }
}

impl Mark {
    pub fn is_for(&self, result: &GradeResult) -> bool {
        self.files_key.as_ref().is_some_and(|key| {
            *key == result.files_key() || Some(key) == result.provenance.former_key.as_ref()
        })
    }

    /// As a person would write it.
    pub fn shown(&self) -> String {
        self.value
            .as_str()
            .map_or(self.value.to_string(), String::from)
    }

    fn is_empty(&self) -> bool {
        self.value.is_null() && self.comment.is_empty()
    }

    fn read(id: &str, value: &Value, about: JsonObject) -> Result<Mark, String> {
        Ok(Mark {
            id: id.to_owned(),
            files_key: about.optional("digest", JsonObject::text)?,
            value: value.clone(),
            of: about.optional("of", JsonObject::number)?,
            comment: about
                .optional("comment", JsonObject::text)?
                .unwrap_or_default(),
            finality: about
                .optional("final", JsonObject::whole_number)?
                .unwrap_or(0),
        })
    }

    fn about(&self) -> Value {
        let fields = [
            ("digest", self.files_key.as_ref().map(|key| json!(key))),
            ("of", self.of.map(number)),
            (
                "comment",
                (!self.comment.is_empty()).then(|| json!(self.comment)),
            ),
            ("final", (self.finality > 0).then(|| json!(self.finality))),
        ];
        let given = fields
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
        Value::from_iter(given)
    }
}
