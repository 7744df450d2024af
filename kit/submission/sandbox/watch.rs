//! Holds one submission to its limits.
//!
//! The system's own limits are for one process or one file, and groups of processes need rights
//! that a reviewer may lack. So we add up what a submission uses, several times a second.

use super::limits::{Limits, MAX_TASKS, PAUSE, figure, free_disk_kib};
use crate::process::{self, Process};
use crate::scratch;
use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{OnceLock, mpsc};
use std::{fs, thread, time::Duration};

/// The variable that tells whose a process is. It holds the name of the scratch folder.
pub const OWNER: &str = "TAKEHOME_OWNER";

pub struct Watch<'a> {
    limits: Limits,
    scratch: &'a Path,
    excess: OnceLock<String>,
}

impl Watch<'_> {
    /// Does `work`, and meanwhile watches the submission in `scratch`. Once it has passed a limit,
    /// its processes are killed and what they wrote is removed.
    pub fn over<T>(scratch: &Path, limits: Limits, work: impl FnOnce(&Watch) -> T) -> T {
        let excess = OnceLock::new();
        let watch = &Watch {
            limits,
            scratch,
            excess,
        };
        let (working, ended) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(move || watch.look_until(&ended));
            // The channel closes when this is dropped.
            let _working = working;
            work(watch)
        })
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

    fn look_until(&self, ended: &mpsc::Receiver<()>) {
        let mut members = Members::default();
        let mut most_free_kib = free_disk_kib().unwrap_or(0);
        while ended.recv_timeout(PAUSE) == Err(mpsc::RecvTimeoutError::Timeout) {
            members.update(self.scratch);
            self.count(&members.pids);
            // To add up files is slow, so it waits until the disk has lost an eighth of the limit.
            let free_kib = free_disk_kib().unwrap_or(0);
            most_free_kib = most_free_kib.max(free_kib);
            if most_free_kib - free_kib >= (self.limits.disk_mib << 10) / 8 {
                most_free_kib = free_kib;
                self.weigh(&members.pids);
            }
            if self.excess.get().is_some() {
                self.stop(&members.pids);
            }
        }
    }

    fn count(&self, pids: &BTreeSet<u64>) {
        let statuses = Vec::from_iter(pids.iter().map(|&pid| about(pid, "status")));
        let total = |name| -> u64 { statuses.iter().flat_map(|text| figure(text, name)).sum() };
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

    fn weigh(&self, pids: &BTreeSet<u64>) {
        let mut blocks = BTreeMap::new();
        // A file that is open takes room even if it has no name.
        for descriptor in pids.iter().flat_map(|pid| items(format!("/proc/{pid}/fd"))) {
            if let Ok(open) = fs::metadata(descriptor.path())
                && open.nlink() == 0
            {
                blocks.insert(open.ino(), open.blocks());
            }
        }
        let mut folders = vec![self.scratch.to_owned()];
        while let Some(folder) = folders.pop() {
            for item in items(folder) {
                let Ok(about) = item.metadata() else { continue };
                blocks.insert(about.ino(), about.blocks());
                if about.is_dir() {
                    folders.push(item.path());
                }
            }
        }
        let limit = self.limits.disk_mib;
        if blocks.values().sum::<u64>() * 512 >= limit << 20 {
            self.note(format!(
                "its files took over {limit} MiB of disk; --max-disk sets that limit"
            ));
        }
    }

    fn note(&self, excess: String) {
        self.excess.get_or_init(|| excess);
    }

    fn stop(&self, pids: &BTreeSet<u64>) {
        let mut kill = process::shell(r#"kill -s KILL "$@""#);
        kill.arg("sh").args(pids.iter().map(u64::to_string));
        // Whatever outlives these is met again at the next look.
        let _ = Process::run(&mut kill, Duration::from_secs(10));
        for written in ["copies", "shared", "layered"].map(|name| self.scratch.join(name)) {
            scratch::unlock(&written);
            let _ = fs::remove_dir_all(written);
        }
    }
}

/// The submission's processes: those with our variable, and those whose parent is one of them.
#[derive(Default)]
struct Members {
    pids: BTreeSet<u64>,
    /// How often each of the machine's processes has been looked at.
    looks: BTreeMap<u64, u8>,
}

impl Members {
    /// A new process is looked at twice, since it may not have begun its program at the first look.
    fn update(&mut self, scratch: &Path) {
        let names = items("/proc").map(|item| item.file_name());
        let living = BTreeSet::from_iter(names.flat_map(|name| name.to_str()?.parse().ok()));
        self.looks.retain(|pid, _| living.contains(pid));
        self.pids.retain(|pid| living.contains(pid));
        let name = scratch.file_name().unwrap_or_default();
        let mark = format!("{OWNER}={}", name.display());
        for pid in living {
            let looks = self.looks.entry(pid).or_default();
            if *looks == 2 {
                continue;
            }
            *looks += 1;
            let parent = figure(&about(pid, "status"), "PPid:").unwrap_or(0);
            if self.pids.contains(&parent) || about(pid, "environ").contains(&mark) {
                self.pids.insert(pid);
            }
        }
    }
}

/// A running program may remove a folder at any time.
fn items(folder: impl AsRef<Path>) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Empty for a process that has ended.
fn about(pid: u64, file: &str) -> String {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
