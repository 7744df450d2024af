//! Holds one submission to its limits.
//!
//! The system's own limits are for one process or one file, and groups of processes need rights
//! that a reviewer may lack. So we add up what a submission uses, several times a second.

use super::limits::{Limits, MAX_TASKS, PAUSE, free_disk_kib};
use crate::process::{self, about, field, listing};
use crate::{parallel, submission::tree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{fs, os::unix::fs::MetadataExt};

/// The variable that tells whose a process is. It holds the name of the scratch folder.
pub const OWNER: &str = "TAKEHOME_OWNER";

pub struct Watch {
    limits: Limits,
    pub scratch: PathBuf,
    /// The first limit that it passed.
    excess: OnceLock<String>,
    seen: Mutex<Census>,
}

/// What one look leaves for the next. A process is known by its folder in `/proc`.
#[derive(Default)]
struct Census {
    /// The submission's processes: those with our variable, and those whose parent is one of them.
    members: BTreeSet<PathBuf>,
    /// How often each of the machine's processes has been looked at.
    looks: BTreeMap<PathBuf, u8>,
    most_free_kib: u64,
}

impl Watch {
    /// Watches the submission in `scratch` for as long as the value lives. Once it has passed a
    /// limit, its processes are killed and what they wrote is removed.
    pub fn over(scratch: &Path, limits: Limits) -> Arc<Watch> {
        let watch = Arc::new(Watch {
            limits,
            scratch: scratch.to_owned(),
            excess: OnceLock::new(),
            seen: Mutex::default(),
        });
        parallel::watch(&watch, PAUSE, Watch::look);
        watch
    }

    /// Why the submission was stopped, if it was.
    pub fn stopped(&self) -> Option<String> {
        let excess = self.excess.get()?;
        Some(format!("it was stopped, because {excess}"))
    }

    /// For when it has failed, since it may have died of a limit between two looks.
    pub fn weigh_files(&self) {
        self.weigh(&BTreeSet::new());
    }

    fn weigh(&self, members: &BTreeSet<PathBuf>) {
        let mut nameless = BTreeMap::new();
        // A file that is open takes room even if it has no name.
        for descriptor in members.iter().flat_map(|one| listing(one.join("fd"))) {
            if let Ok(open) = descriptor.metadata()
                && open.nlink() == 0
            {
                nameless.insert(open.ino(), open.blocks() / 2);
            }
        }
        let named = process::ask(r#"du -sk "$0""#, &self.scratch);
        let kib = figure(&named, "") + nameless.values().sum::<u64>();
        let limit = self.limits.disk_mib;
        if kib >= limit << 10 {
            self.note(format!(
                "its files took over {limit} MiB of disk; --max-disk sets that limit"
            ));
        }
    }

    fn look(&self) {
        let mut seen = self.seen.lock().expect("no panic");
        seen.update_members(&format!("{OWNER}={}", tree::name(&self.scratch)));
        self.count(&seen.members);
        // To add up files is slow, so it waits until the disk has lost an eighth of the limit.
        let free_kib = free_disk_kib().unwrap_or(0);
        seen.most_free_kib = seen.most_free_kib.max(free_kib);
        if seen.most_free_kib - free_kib >= (self.limits.disk_mib << 10) / 8 {
            seen.most_free_kib = free_kib;
            self.weigh(&seen.members);
        }
        if self.excess.get().is_some() {
            self.stop(&seen.members);
        }
    }

    fn count(&self, members: &BTreeSet<PathBuf>) {
        let statuses = Vec::from_iter(members.iter().map(|one| about(one, "status")));
        let total = |name| -> u64 { statuses.iter().map(|text| figure(text, name)).sum() };
        let limit = self.limits.memory_mib;
        if total("RssAnon:") + total("RssShmem:") + total("VmSwap:") > limit << 10 {
            self.note(format!(
                "its processes took over {limit} MiB of memory; --max-memory sets that limit"
            ));
        }
        if total("Threads:") > MAX_TASKS {
            self.note(format!("it had over {MAX_TASKS} processes and threads"));
        }
    }

    fn note(&self, excess: String) {
        self.excess.get_or_init(|| excess);
    }

    /// Whatever outlives this is met again at the next look.
    fn stop(&self, members: &BTreeSet<PathBuf>) {
        let pids = Vec::from_iter(members.iter().map(|one| tree::name(one)));
        process::ask("kill -s KILL $0", pids.join(" "));
        for written in ["copies", "shared"].map(|name| self.scratch.join(name)) {
            let _ = tree::unlock(&written, |_| true);
            let _ = fs::remove_dir_all(written);
        }
    }
}

impl Census {
    /// A new process is looked at twice, since it may not have begun its program at the first look.
    fn update_members(&mut self, mark: &str) {
        let living = process::all();
        let is_living = BTreeSet::from_iter(living.clone());
        self.looks.retain(|one, _| is_living.contains(one));
        self.members.retain(|one| is_living.contains(one));
        for one in living {
            let looks = self.looks.entry(one.clone()).or_default();
            if *looks == 2 {
                continue;
            }
            *looks += 1;
            let parent = one.with_file_name(field(&about(&one, "status"), "PPid:"));
            if self.members.contains(&parent) || about(&one, "environ").contains(mark) {
                self.members.insert(one);
            }
        }
    }
}

fn figure(text: &str, name: &str) -> u64 {
    field(text, name).parse().unwrap_or(0)
}
