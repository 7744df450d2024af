//! A round as its folder holds it, read under the one lock that every command takes.

use super::marks::{self, Ground, Mark, Marks};
use super::store::{ATTEMPTS, FILES, RESULTS, Store};
use super::{migrate, names, packet, twins::Twins, weighing};
use crate::result::{Criterion, GradeResult, Status};
use crate::spelling::{composed, folded};
use crate::{digest, grading::HandInTexts, json::JsonObject};
use crate::{packet::Packet, quit::Quit, text::joined};
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub struct Round {
    store: Store,
    cache: Mutex<AttemptCache>,
}

/// The results that have been read, with each file's inode, size and time of change.
type AttemptCache = HashMap<PathBuf, ((u64, u64, i64, i64), Arc<Attempt>)>;

/// Holds the lock for as long as it lives, so nothing is printed until it is dropped.
pub struct Record<'round> {
    pub(super) store: &'round Store,
    /// With the rubric in force. `None` until the round has a copy of one.
    pub packet: Option<Packet>,
    /// Of all its checks, and of those of each row and gate.
    pub(super) checks_digest: Option<String>,
    pub(super) row_checks: HashMap<String, String>,
    /// Each name's attempts, with the one that counts last.
    pub(super) candidates: BTreeMap<String, Vec<Arc<Attempt>>>,
    pub twins: Twins,
    pub(super) marks: Marks,
    cache: MutexGuard<'round, AttemptCache>,
    _lock: File,
}

/// The result of one set of files under one name.
pub struct Attempt {
    /// From the round's folder.
    pub(super) path: PathBuf,
    /// What a mark names to say which files it was given to: their digest, if the result has one.
    pub key: String,
    /// What the marks that an older release tied to these files name.
    pub(super) former_key: Option<String>,
    pub result: GradeResult,
}

impl Round {
    pub fn at(folder: impl Into<PathBuf>) -> Round {
        let folder = folder.into();
        Round {
            store: Store { folder },
            cache: Mutex::default(),
        }
    }

    pub fn create(folder: &str) -> Result<Round, Quit> {
        let make = || {
            fs::create_dir_all(folder)?;
            let round = Round::at(fs::canonicalize(folder)?);
            round.store.make_folder(&round.folder().join(RESULTS))?;
            Ok(round)
        };
        make().map_err(|cause| Quit::cannot(&format!("make the folder {folder}"), cause))
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    pub fn open(&self) -> Result<Record<'_>, Quit> {
        self.open_to_mend(false)
    }

    /// A command that `may_mend` can bring a packet or a rubric in place of a damaged one.
    pub fn open_to_mend(&self, may_mend: bool) -> Result<Record<'_>, Quit> {
        let mut record = Record {
            cache: self.cache.lock().unwrap_or_else(PoisonError::into_inner),
            _lock: self.store.lock()?,
            store: &self.store,
            packet: None,
            checks_digest: None,
            row_checks: HashMap::new(),
            candidates: BTreeMap::new(),
            twins: Twins::default(),
            marks: Marks::default(),
        };
        match packet::load(&self.store) {
            Err(_) if may_mend => {}
            loaded => record.weigh_by(loaded?),
        }
        record.read_results()?;
        let mut marks = Marks::load(&self.store, |name| record.spelling(name))?;
        for mark in &mut marks.list {
            migrate::complete_mark(mark, &record);
        }
        record.marks = marks;
        Ok(record)
    }
}

impl Record<'_> {
    /// The attempt that counts, for each name.
    pub fn counting(&self) -> impl Iterator<Item = &Arc<Attempt>> {
        self.candidates.values().filter_map(|all| all.last())
    }

    /// The one that counts comes last.
    pub fn attempts(&self, name: &str) -> &[Arc<Attempt>] {
        self.candidates.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn attempt(&self, name: &str, number: u64) -> Option<&Arc<Attempt>> {
        let mut attempts = self.attempts(name).iter();
        attempts.find(|attempt| attempt.result.attempt() == number)
    }

    /// The name as the round spells it, or would.
    pub fn spelling(&self, name: &str) -> String {
        if self.candidates.contains_key(name) {
            return name.to_owned();
        }
        let wanted = folded(name);
        let known = self.candidates.keys().find(|known| folded(known) == wanted);
        known.cloned().unwrap_or(composed(name))
    }

    /// Takes `NAME`, or `NAME@2` for one attempt.
    pub fn find(&self, address: &str) -> Result<Arc<Attempt>, String> {
        let named = self.attempts(&self.spelling(address)).last();
        if let Some((name, number)) = names::split_attempt(address)
            && let Some(numbered) = self.attempt(&self.spelling(name), number)
        {
            // An older release let a file's name end as an attempt does.
            if named.is_some() {
                let cause = format!("{address} is a candidate, and also an attempt of {name}");
                return Err(format!("{cause}: write {address}@1 or {name}@0{number}"));
            }
            return Ok(Arc::clone(numbered));
        }
        let names = joined(self.candidates.keys(), ", ");
        let unknown = format!("no submission or attempt is called {address}; there are: {names}");
        named.cloned().ok_or(unknown)
    }

    /// Whether the attempt that counts under that name has that key.
    pub fn counts(&self, name: &str, key: &str) -> bool {
        self.attempts(name).last().is_some_and(|one| one.key == key)
    }

    /// The machine's word on it today: under the round's rubric, and beside the other results.
    pub(super) fn weighed(&self, attempt: &Attempt) -> GradeResult {
        let mut result = attempt.result.clone();
        if let Some(packet) = &self.packet {
            weighing::weigh(&mut result, packet);
        }
        self.twins.question_call(&mut result);
        result
    }

    /// The id and weight of each row and gate of `weighed`, without the cost of its evidence.
    pub(super) fn weights(&self, attempt: &Attempt) -> Vec<(String, Option<f64>)> {
        match &self.packet {
            Some(packet) if packet.name() == attempt.result.packet => weighing::weights(packet),
            _ => weighing::stored_weights(&attempt.result),
        }
    }

    /// What a mark would rest on. The checks of a row that is left to a person are no part of it.
    pub(super) fn ground(&self, attempt: &Attempt, weighed: &Criterion) -> Ground {
        let checks = self.row_checks.get(&weighed.id);
        let mut ground = Ground {
            machine: weighed.status,
            checks: checks.filter(|_| weighed.status != Status::Review).cloned(),
            turn: 0,
        };
        let marks = self.marks_on(attempt, &weighed.id).into_iter();
        let decisions = marks.flat_map(|mark| mark.decision.iter().chain(&mark.before));
        let lost = decisions.filter(|one| one.lost_ground(&ground).is_some());
        let turns = lost.map(|one| one.turn().saturating_add(1));
        ground.turn = turns.max().unwrap_or(0);
        ground
    }

    /// Each reviewer's, on one row or gate.
    pub(super) fn marks_on(&self, attempt: &Attempt, id: &str) -> Vec<&Mark> {
        let mut marks = self.marks.on_row(&attempt.result.submission, id);
        marks.retain(|mark| mark.key == attempt.key);
        marks
    }

    /// The hand-in's text files, as far as the round has them.
    pub fn texts_of(&self, attempt: &Attempt) -> Result<HandInTexts, String> {
        let path = texts_path(&attempt.result.submission, &attempt.key);
        if !self.store.has(&path)? {
            return Ok(migrate::texts_quoted_in(&attempt.result));
        }
        let (stored, path) = (self.store.read(&path)?, self.store.shown(path));
        let texts = HandInTexts::from_json(JsonObject(&stored));
        texts.map_err(|cause| format!("{path} is damaged ({cause}): grade it again"))
    }

    /// Writes what is made from the record, such as the report. One file's failure stops no other.
    pub fn publish(&self, files: Vec<(String, String)>) -> Result<(), Quit> {
        let mut outcome = Ok(());
        for (path, text) in files {
            outcome = outcome.and(self.store.write(path, &text));
        }
        outcome
    }

    /// Writes one reviewer's file, or everyone's. The latter comes before any change to the results
    /// or the packet, so that each mark says what it was given to while that is still known.
    pub fn save_marks(&self, only_by: Option<&str>) -> Result<(), Quit> {
        let counts = |Mark { name, key, .. }: &Mark| {
            self.attempts(name).is_empty() || self.counts(name, key)
        };
        for by in &self.marks.reviewers {
            if only_by.is_none_or(|only| folded(only) == folded(by)) {
                let file = self.marks.to_json(by, counts);
                self.store.write_json(marks::path_of(by), &file)?;
            }
        }
        Ok(())
    }

    /// In memory.
    pub fn weigh_by(&mut self, packet: Option<Packet>) {
        self.checks_digest = packet.as_ref().map(Packet::checks_digest);
        self.row_checks = packet.as_ref().map(packet::row_checks).unwrap_or_default();
        self.packet = packet;
    }

    /// To be called again after a result has come, gone or moved.
    pub(super) fn read_results(&mut self) -> Result<(), String> {
        let mut candidates = BTreeMap::<_, Vec<Arc<Attempt>>>::new();
        for path in [self.store.list(ATTEMPTS)?, self.store.list(RESULTS)?].concat() {
            let attempt = self.read_attempt(path)?;
            let name = &attempt.result.submission;
            let attempts = candidates.entry(name.clone()).or_default();
            if let Some(other) = attempts.iter().find(|other| other.is_in_results()) {
                let [one, other] = [other, &attempt].map(|one| self.store.shown(&one.path));
                let cause = format!("{one} and {other} are both results of {name}");
                return Err(cause + ": move one away");
            }
            attempts.retain(|other| other.result.attempt() != attempt.result.attempt());
            attempts.push(attempt);
            attempts.sort_by_key(|one| (one.is_in_results(), one.result.attempt()));
        }
        self.candidates = candidates;
        self.twins = Twins::default();
        for attempts in self.candidates.values() {
            for (index, attempt) in attempts.iter().enumerate() {
                self.twins.add(&attempt.result, index + 1 == attempts.len());
            }
        }
        Ok(())
    }

    fn read_attempt(&mut self, path: PathBuf) -> Result<Arc<Attempt>, String> {
        let shown = self.store.shown(&path);
        let about = fs::metadata(self.store.folder.join(&path));
        let about = about.map_err(|cause| format!("cannot read {shown}: {cause}"))?;
        let stamp = (about.ino(), about.len(), about.ctime(), about.ctime_nsec());
        if let Some((_, attempt)) = self.cache.get(&path).filter(|known| known.0 == stamp) {
            return Ok(Arc::clone(attempt));
        }
        let foreign =
            |cause| format!("{shown} is not a result of takehome grade ({cause}): move it away");
        let attempt = migrate::attempt(path.clone(), &self.store.read(&path)?);
        let attempt = Arc::new(attempt.map_err(foreign)?);
        self.cache.insert(path, (stamp, Arc::clone(&attempt)));
        Ok(attempt)
    }
}

impl Attempt {
    pub(super) fn is_in_results(&self) -> bool {
        self.path.starts_with(RESULTS)
    }
}

pub(super) fn texts_path(name: &str, key: &str) -> PathBuf {
    format!("{FILES}/{name}@{}.json", digest::short(key)).into()
}
