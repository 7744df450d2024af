//! The unified diff in a reply, without the prose or the code fence around it.
//!
//! Hunks are read by their line counts, as `git apply` reads them. So a fence inside a hunk is
//! content, blank context at the end is kept, and a cut-off diff is refused.

const GIT_HEADERS: [&str; 9] = [
    "diff ",
    "index ",
    "new file mode",
    "deleted file mode",
    "old mode",
    "new mode",
    "similarity index",
    "rename ",
    "copy ",
];

pub fn extract(reply: &str) -> Result<String, &'static str> {
    let lines = Vec::from_iter(reply.trim_start_matches('\u{feff}').split_inclusive('\n'));
    let (mut rest, mut patch, mut hunks) = (&lines[..], String::new(), 0);
    let mut in_git_header = false;
    while let Some(line) = rest.first() {
        let mut length = 1;
        if starts_file(rest) {
            length = 2;
            while rest.get(length).is_some_and(|line| line.starts_with("@@")) {
                length += hunk_length(&rest[length..])?;
                hunks += 1;
            }
            in_git_header = false;
            patch.extend(rest[..length].iter().copied());
        } else if line.starts_with("@@") {
            return Err("a hunk has no file headers above it");
        } else {
            let is_header = GIT_HEADERS.iter().any(|header| line.starts_with(header));
            in_git_header = line.starts_with("diff --git ") || (in_git_header && is_header);
            patch.extend(in_git_header.then_some(*line));
        }
        rest = &rest[length..];
    }
    if hunks == 0 {
        return Err("the reply has no --- and +++ headers with a hunk under them");
    }
    if !patch.ends_with('\n') {
        patch.push('\n');
    }
    Ok(patch)
}

fn starts_file(lines: &[&str]) -> bool {
    matches!(lines, [old, new, hunk, ..] if old.starts_with("--- ") && new.starts_with("+++ ") && hunk.starts_with("@@"))
}

/// How many lines the hunk at the start of `lines` takes, its header included.
fn hunk_length(lines: &[&str]) -> Result<usize, &'static str> {
    const MISCOUNTED: &str = "a hunk is cut off, or has other lines than its header counts";
    let mut left = counts(lines[0]).ok_or("a hunk's header is not @@ -N,N +N,N @@")?;
    let (mut length, mut changes) = (1, false);
    while left != (0, 0) {
        let (old, new) = match lines.get(length).and_then(|line| line.chars().next()) {
            // An editor on the way may have taken the space from a blank line.
            Some(' ' | '\n' | '\r') => (1, 1),
            Some('-') => (1, 0),
            Some('+') => (0, 1),
            Some('\\') => (0, 0),
            _ => return Err(MISCOUNTED),
        };
        left = left
            .0
            .checked_sub(old)
            .zip(left.1.checked_sub(new))
            .ok_or(MISCOUNTED)?;
        changes |= old != new;
        length += 1;
    }
    length += usize::from(lines.get(length).is_some_and(|line| line.starts_with('\\')));
    // A change beyond the count would be dropped without a word. "-- " ends a mailed patch.
    let runs_on =
        |line: &&str| line.starts_with(['+', '-', ' ']) && !matches!(line.trim(), "" | "--");
    if lines.get(length).is_some_and(runs_on) && !starts_file(&lines[length..]) {
        return Err(MISCOUNTED);
    }
    if changes {
        Ok(length)
    } else {
        Err("a hunk changes nothing")
    }
}

fn counts(header: &str) -> Option<(usize, usize)> {
    let (ranges, _) = header.strip_prefix("@@ -")?.split_once(" @@")?;
    let count = |range: &str| {
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        start.parse::<usize>().and(count.parse()).ok()
    };
    let (old, new) = ranges.split_once(" +")?;
    count(old).zip(count(new))
}
