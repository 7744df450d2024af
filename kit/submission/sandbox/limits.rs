//! How much of the machine one submission may use, and holding it to that.
//!
//! The system's own limits are for one process or one file, and groups of processes need rights
//! that a reviewer may lack. So we add up what a submission uses, several times a second.

use crate::process::{self, about, field, listing};
use crate::{parallel, submission::tree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{env, fs, os::unix::fs::MetadataExt};

/// The variable that tells whose a process is. It holds the name of the scratch folder.
pub const OWNER: &str = "TAKEHOME_OWNER";
const USUAL_MEMORY_MIB: u64 = 8192;
const USUAL_DISK_MIB: u64 = 4096;
/// Processes and threads together.
const MAX_TASKS: u64 = 4096;
/// Between two looks at what is used.
const PAUSE: Duration = Duration::from_millis(100);

/// For all of a submission's processes together, and for all of its files with our copies of them.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub memory_mib: u64,
    pub disk_mib: u64,
}

impl Limits {
    /// On a small machine, half of what it has.
    pub fn usual() -> Limits {
        let memory = about("/proc", "meminfo");
        let memory_kib = field(&memory, "MemTotal:").parse().ok();
        let half = |kib: Option<u64>| kib.map_or(u64::MAX, |kib| (kib / 2048).max(1));
        Limits {
            memory_mib: USUAL_MEMORY_MIB.min(half(memory_kib)),
            disk_mib: USUAL_DISK_MIB.min(half(free_disk_kib())),
        }
    }

    /// Shell commands for what can grow too fast to be watched. One fails in silence where a
    /// stricter limit already holds. Linux is told to end the submission first if memory runs out.
    pub fn script(&self, is_sandboxed: bool) -> String {
        let blocks = self.disk_mib * 2048;
        let mut script =
            format!("ulimit -c 0; ulimit -f {blocks}; echo 1000 >/proc/self/oom_score_adj");
        if is_sandboxed {
            // Dash has its own letter for this limit.
            script += &format!("; ulimit -u {0} || ulimit -p {0}", 2 * MAX_TASKS);
        }
        format!("{{ {script}; }} 2>/dev/null")
    }
}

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

/// On the disk of the scratch folders. All who ask within two pauses share one look.
fn free_disk_kib() -> Option<u64> {
    static LATEST: Mutex<Option<(Instant, Option<u64>)>> = Mutex::new(None);
    let mut latest = LATEST.lock().expect("no panic");
    if latest.is_none_or(|(at, _)| at.elapsed() > 2 * PAUSE) {
        *latest = Some((Instant::now(), ask_df()));
    }
    latest.and_then(|(_, free)| free)
}

/// POSIX puts the free space just before the share that is used, such as `42%`.
fn ask_df() -> Option<u64> {
    let text = process::ask(r#"df -Pk "$0""#, env::temp_dir());
    let words = Vec::from_iter(text.lines().nth(1)?.split_whitespace());
    let pair = words.windows(2).find(|pair| pair[1].ends_with('%'))?;
    pair[0].parse().ok()
}
