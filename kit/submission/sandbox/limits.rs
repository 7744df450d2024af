//! How much of the machine a stranger's command may use.
//!
//! Address space is never limited, since Java, Go and Node reserve far more than they use.

use std::os::unix::fs::MetadataExt;
use std::{fs, sync::LazyLock};

/// No core dump, and no file over 1 GiB.
const FILES: &str = "ulimit -c 0; ulimit -f 2097152";
/// When memory runs out, the kernel ends the submission before anything of the reviewer's.
const FIRST_TO_GO: &str = "echo 1000 >/proc/self/oom_score_adj";
/// Each thread's whole stack counts as memory, so a small machine must still allow this much.
const MIN_MEMORY_KIB: u64 = 4 << 20;
/// Processes and threads together.
const MAX_TASKS: u32 = 4096;
/// Earlier versions of Linux count all of a user's tasks together, not each sandbox's apart.
const COUNTS_APART_SINCE: [u32; 2] = [5, 14];

/// For each process: half of the machine's, which is twice the heap that Java allows itself.
static MEMORY_KIB: LazyLock<Option<u64>> = LazyLock::new(|| {
    let about = fs::read_to_string("/proc/meminfo").ok()?;
    let total = about.strip_prefix("MemTotal:")?.split_whitespace().next()?;
    Some(MIN_MEMORY_KIB.max(total.parse::<u64>().ok()? / 2))
});

static COUNTS_APART: LazyLock<bool> = LazyLock::new(|| {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let numbers = release
        .split(['.', '-'])
        .map_while(|part| part.parse::<u32>().ok());
    numbers.ge(COUNTS_APART_SINCE)
});

/// Shell commands that set the limits. One fails in silence where a stricter limit already holds.
pub fn script(is_sandboxed: bool) -> String {
    let mut script = FILES.to_owned();
    if let Some(kib) = *MEMORY_KIB {
        script += &format!("; ulimit -d {kib}; {FIRST_TO_GO}");
    }
    if is_sandboxed && *COUNTS_APART {
        // Dash has its own letter for this limit.
        script += &format!("; ulimit -u {MAX_TASKS} || ulimit -p {MAX_TASKS}");
    }
    format!("{{ {script}; }} 2>/dev/null")
}

/// What the sandbox cannot limit on this system, and why, for the reviewer.
pub fn missing_limit() -> Option<&'static str> {
    if fs::metadata("/proc/self").is_ok_and(|about| about.uid() == 0) {
        Some("a submission's processes are not limited, because Linux exempts root")
    } else if !*COUNTS_APART {
        Some("a submission's processes are not limited, because that needs Linux 5.14")
    } else {
        None
    }
}
