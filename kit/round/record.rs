//! A round as its folder holds it, read under the one lock that every command takes.

use super::marks::Marks;
use super::store::{RESULTS, Store};
use crate::digest;
use crate::grading::KeptCopy;
use crate::json_object::JsonObject;
use crate::packet::rules::Rules;
use crate::result::GradeResult;
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const ATTEMPTS: &str = "attempts";
pub const FILES: &str = "files";

pub struct Round {
    store: Store,
    seen: Mutex<ReadResults>,
}

/// The results that have been read, so that only a changed one is read again.
type ReadResults = HashMap<PathBuf, (FileStamp, Arc<GradeResult>)>;
/// The inode, the size, and the time of the last change.
type FileStamp = (u64, u64, i64, i64);

/// Holds the lock for as long as it lives.
pub struct Record<'round> {
    pub(super) store: &'round Store,
    /// `None` until the round keeps a packet.
    pub(super) rules: Option<Rules>,
    /// The attempt that counts, for each name.
    pub(super) current: BTreeMap<String, Attempt>,
    /// Each name's other attempts, oldest first.
    pub(super) others: BTreeMap<String, Vec<Attempt>>,
    /// Those made without a name come first.
    pub(super) marks: Vec<Marks>,
    _locks: (File, MutexGuard<'round, ReadResults>),
}

/// The result of one set of files under one name.
#[derive(Clone)]
pub struct Attempt {
    /// From the round's folder.
    pub path: PathBuf,
    pub result: Arc<GradeResult>,
}

impl Round {
    pub fn at(folder: impl Into<PathBuf>) -> Round {
        let folder = folder.into();
        Round {
            store: Store { folder },
            seen: Mutex::default(),
        }
    }

    pub fn create(folder: &str) -> Result<Round, String> {
        let make = || {
            fs::create_dir_all(folder)?;
            let round = Round::at(fs::canonicalize(folder)?);
            round.store.make_folder(&round.folder().join(RESULTS))?;
            Ok(round)
        };
        make().map_err(|cause: std::io::Error| format!("cannot make the folder {folder}: {cause}"))
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    pub fn open(&self) -> Result<Record<'_>, String> {
        let mut record = self.open_without_rules()?;
        record.rules = record.kept_rules()?;
        Ok(record)
    }

    /// For work that weighs nothing, or that may have to replace a damaged packet.
    pub fn open_without_rules(&self) -> Result<Record<'_>, String> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let lock = self.store.lock()?;
        let current = self.read_current(&mut seen)?;
        let others = self.read_others(&mut seen, &current)?;
        Ok(Record {
            store: &self.store,
            rules: None,
            marks: Marks::load_all(&self.store, &current, &others)?,
            current,
            others,
            _locks: (lock, seen),
        })
    }

    fn read_current(&self, seen: &mut ReadResults) -> Result<BTreeMap<String, Attempt>, String> {
        let mut current = BTreeMap::new();
        for path in self.store.list(RESULTS)? {
            let attempt = self.read(path.clone(), seen)?;
            if let Some(twin) = current.insert(attempt.result.submission.clone(), attempt) {
                return Err(format!(
                    "{} and {} are both results of {}: move one away",
                    self.folder().join(twin.path).display(),
                    self.folder().join(path).display(),
                    twin.result.submission
                ));
            }
        }
        Ok(current)
    }

    fn read_others(
        &self,
        seen: &mut ReadResults,
        current: &BTreeMap<String, Attempt>,
    ) -> Result<BTreeMap<String, Vec<Attempt>>, String> {
        let mut others = BTreeMap::<_, Vec<Attempt>>::new();
        for path in self.store.list(ATTEMPTS)? {
            let attempt = self.read(path, seen)?;
            let (name, number) = (attempt.result.submission.clone(), attempt.result.attempt());
            // A kill can leave the current attempt in both folders.
            if current
                .get(&name)
                .is_none_or(|one| one.result.attempt() != number)
            {
                let list = others.entry(name).or_default();
                list.push(attempt);
                list.sort_by_key(|attempt| attempt.result.attempt());
            }
        }
        Ok(others)
    }

    fn read(&self, path: PathBuf, seen: &mut ReadResults) -> Result<Attempt, String> {
        let whole = self.folder().join(&path);
        let about = fs::metadata(&whole)
            .map_err(|cause| format!("cannot read {}: {cause}", whole.display()))?;
        let stamp = (about.ino(), about.len(), about.ctime(), about.ctime_nsec());
        if let Some((_, result)) = seen.get(&path).filter(|known| known.0 == stamp) {
            let result = Arc::clone(result);
            return Ok(Attempt { path, result });
        }
        let not_ours = |cause: &str| {
            let path = whole.display();
            format!("{path} is not a result of takehome grade ({cause}): move it away")
        };
        let result = GradeResult::from_json(&self.store.read(&path)?);
        let result = Arc::new(result.map_err(|cause| not_ours(&cause))?);
        if result.submission.contains('/') {
            return Err(not_ours("its submission has a / in its name"));
        }
        seen.insert(path.clone(), (stamp, Arc::clone(&result)));
        Ok(Attempt { path, result })
    }
}

impl Record<'_> {
    /// The current one comes last.
    pub(super) fn attempts_of(&self, name: &str) -> impl Iterator<Item = &Attempt> + use<'_> {
        let others = self.others.get(name).into_iter().flatten();
        others.chain(self.current.get(name))
    }

    /// The name as the round spells it. Case never tells two apart, as on a Mac's disk.
    pub(super) fn spelling(&self, name: &str) -> Option<&str> {
        let lower = name.to_lowercase();
        let mut names = self.current.keys().map(String::as_str);
        let exact = self
            .current
            .get_key_value(name)
            .map(|found| found.0.as_str());
        exact.or_else(|| names.find(|known| known.to_lowercase() == lower))
    }

    /// Takes `NAME`, or `NAME@2` for one attempt.
    pub fn find(&self, address: &str) -> Result<Attempt, String> {
        if let Some(name) = self.spelling(address) {
            return Ok(self.current[name].clone());
        }
        let (name, number) = address.rsplit_once('@').unwrap_or((address, ""));
        let Some(name) = self.spelling(name) else {
            let names = Vec::from_iter(self.current.keys().map(String::as_str)).join(", ");
            return Err(format!(
                "no submission is called {address}; there are: {names}"
            ));
        };
        let mut attempts = self.attempts_of(name);
        let found = attempts.find(|attempt| attempt.result.attempt().to_string() == number);
        found
            .cloned()
            .ok_or(format!("{name} has no attempt {number}"))
    }

    /// What `find` takes to give this attempt.
    pub(super) fn address(&self, result: &GradeResult) -> String {
        match self.current.get(&result.submission) {
            Some(current) if current.result.attempt() == result.attempt() => {
                result.submission.clone()
            }
            _ => format!("{}@{}", result.submission, result.attempt()),
        }
    }

    /// `None` where the files could not be unpacked, or were graded before rounds kept them.
    pub fn copy_of(&self, result: &GradeResult) -> Result<Option<KeptCopy>, String> {
        let path = match copy_path(result) {
            Some(path) if self.store.has(&path)? => path,
            _ => return Ok(None),
        };
        let copy = KeptCopy::from_json(JsonObject(&self.store.read(&path)?));
        copy.map(Some).map_err(|cause| {
            let path = self.store.folder.join(path);
            format!("{} is damaged ({cause}): grade it again", path.display())
        })
    }
}

pub fn attempt_path(result: &GradeResult) -> String {
    format!("{ATTEMPTS}/{}@{}.json", result.submission, result.attempt())
}

pub fn copy_path(result: &GradeResult) -> Option<String> {
    let digest = digest::short(result.provenance.digest.as_ref()?);
    Some(format!("{FILES}/{}@{digest}.json", result.submission))
}

pub fn evidence_path(name: &str) -> String {
    format!("evidence/{name}.txt")
}
