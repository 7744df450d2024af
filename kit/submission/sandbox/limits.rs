//! How much of the machine one submission may use, and the watch that holds it to that.
//!
//! The system's own limits are for one process or one file, and groups of processes need rights
//! that a reviewer may lack. So we add up what a submission uses, ten times a second.

use crate::process::{self, Process};
use crate::scratch;
use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// The variable that tells whose a process is. It holds the name of the scratch folder.
pub const OWNER: &str = "TAKEHOME_OWNER";
const USUAL_MEMORY_MIB: u64 = 8192;
const USUAL_DISK_MIB: u64 = 4096;
/// Processes and threads together.
const MAX_TASKS: u64 = 4096;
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
        let about = fs::read_to_string("/proc/meminfo").unwrap_or_default();
        let half = |kib: Option<u64>| kib.map_or(u64::MAX, |kib| (kib / 2048).max(1));
        Limits {
            memory_mib: USUAL_MEMORY_MIB.min(half(figure(&about, "MemTotal:"))),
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

    /// Does `work`, and meanwhile watches the submission in `scratch`. Past a limit, `stopped` says
    /// which, its processes are killed from then on, and what they wrote is removed.
    pub fn watch<T>(
        &self,
        scratch: &Path,
        stopped: &OnceLock<String>,
        work: impl FnOnce() -> T,
    ) -> T {
        let (working, ended) = mpsc::channel::<()>();
        let mut watch = Watch {
            limits: *self,
            scratch,
            looks: BTreeMap::new(),
            members: BTreeSet::new(),
            most_free_kib: free_disk_kib().unwrap_or(0),
        };
        thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(PAUSE) == Err(mpsc::RecvTimeoutError::Timeout) {
                    watch.find_members();
                    if let Some(excess) = watch.excess() {
                        stopped.get_or_init(|| format!("it was stopped, because {excess}"));
                    }
                    if stopped.get().is_some() {
                        watch.stop();
                    }
                }
            });
            let _working = working;
            work()
        })
    }
}

struct Watch<'a> {
    limits: Limits,
    scratch: &'a Path,
    /// How often each of the machine's processes has been looked at.
    looks: BTreeMap<u64, u8>,
    members: BTreeSet<u64>,
    /// Since the files were last added up.
    most_free_kib: u64,
}

impl Watch<'_> {
    /// A member has our variable, or a member for its parent. A new process is looked at twice,
    /// since it may not have begun its program at the first look.
    fn find_members(&mut self) {
        let items = fs::read_dir("/proc").into_iter().flatten().flatten();
        let living =
            BTreeSet::from_iter(items.flat_map(|item| item.file_name().to_str()?.parse().ok()));
        self.looks.retain(|pid, _| living.contains(pid));
        self.members.retain(|pid| living.contains(pid));
        let mark = format!(
            "{OWNER}={}",
            self.scratch.file_name().unwrap_or_default().display()
        );
        for pid in living {
            let looks = self.looks.entry(pid).or_default();
            if *looks == 2 {
                continue;
            }
            *looks += 1;
            let parent = figure(&about(pid, "status"), "PPid:").unwrap_or(0);
            if self.members.contains(&parent) || about(pid, "environ").contains(&mark) {
                self.members.insert(pid);
            }
        }
    }

    fn excess(&mut self) -> Option<String> {
        let Limits {
            memory_mib,
            disk_mib,
        } = self.limits;
        let statuses = Vec::from_iter(self.members.iter().map(|&pid| about(pid, "status")));
        let total = |name| {
            statuses
                .iter()
                .flat_map(|text| figure(text, name))
                .sum::<u64>()
        };
        if total("RssAnon:") + total("RssShmem:") + total("VmSwap:") > memory_mib << 10 {
            return Some(format!(
                "its processes took over {memory_mib} MiB of memory; --max-memory sets that limit"
            ));
        }
        if total("Threads:") > MAX_TASKS {
            return Some(format!("it had over {MAX_TASKS} processes and threads"));
        }
        // To add up files is slow, so it waits until the disk has lost an eighth of the limit.
        let free_kib = free_disk_kib()?;
        self.most_free_kib = self.most_free_kib.max(free_kib);
        if self.most_free_kib - free_kib < (disk_mib << 10) / 8 {
            return None;
        }
        self.most_free_kib = free_kib;
        (self.bytes_on_disk() >= disk_mib << 20).then(|| {
            format!("its files took over {disk_mib} MiB of disk; --max-disk sets that limit")
        })
    }

    /// A file that is open takes room even if it has no name.
    fn bytes_on_disk(&self) -> u64 {
        let mut sizes = BTreeMap::new();
        for pid in &self.members {
            for open in
                items(format!("/proc/{pid}/fd").as_ref()).flat_map(|item| fs::metadata(item.path()))
            {
                if open.nlink() == 0 {
                    sizes.insert(open.ino(), open.blocks() * 512);
                }
            }
        }
        let mut folders = vec![self.scratch.to_owned()];
        while let Some(folder) = folders.pop() {
            for item in items(&folder) {
                let Ok(about) = item.metadata() else { continue };
                sizes.insert(about.ino(), about.blocks() * 512);
                folders.extend(about.is_dir().then(|| item.path()));
            }
        }
        sizes.values().sum()
    }

    fn stop(&self) {
        let mut kill = process::shell(r#"kill -s KILL "$@""#);
        kill.arg("sh").args(self.members.iter().map(u64::to_string));
        // Whatever outlives these is met again at the next look.
        let _ = Process::run(&mut kill, Duration::from_secs(10));
        for written in ["copies", "shared"].map(|name| self.scratch.join(name)) {
            scratch::unlock(&written);
            let _ = fs::remove_dir_all(written);
        }
    }
}

/// On the disk of the scratch folders. All watches share one look.
fn free_disk_kib() -> Option<u64> {
    static LATEST: Mutex<Option<(Instant, Option<u64>)>> = Mutex::new(None);
    let mut latest = LATEST.lock().expect("no panic");
    if latest.is_none_or(|(at, _)| at.elapsed() > PAUSE) {
        *latest = Some((Instant::now(), ask_df(env::temp_dir())));
    }
    latest.and_then(|(_, free)| free)
}

/// POSIX puts the free space just before the share that is used, such as `42%`.
fn ask_df(folder: PathBuf) -> Option<u64> {
    let mut df = std::process::Command::new("df");
    let output = df
        .env("PATH", process::system_path())
        .arg("-Pk")
        .arg(folder)
        .output()
        .ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let words = Vec::from_iter(text.lines().nth(1)?.split_whitespace());
    let pair = words.windows(2).find(|pair| pair[1].ends_with('%'))?;
    pair[0].parse().ok()
}

fn items(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Empty for a process that has ended.
fn about(pid: u64, file: &str) -> String {
    let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The number on the line that starts with `name`, in a file of `/proc`.
fn figure(text: &str, name: &str) -> Option<u64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
    rest.split_whitespace().next()?.parse().ok()
}
