//! A text file's content: the `---` and `+++` lines, and the hunks under them.
//!
//! Hunks are read by their line counts, as `git apply` reads them. So a fence inside a hunk is
//! content, blank context at the end is kept, and a cut-off diff is refused.

const MISCOUNTED: &str = "a hunk is cut off, or has other lines than its header counts";

pub fn starts_file(lines: &[&str]) -> bool {
    let [old, new, hunk, ..] = lines else {
        return false;
    };
    old.starts_with("--- ") && new.starts_with("+++ ") && hunk.starts_with("@@")
}

/// How many lines the content at the start of `lines` takes.
pub fn file_length(lines: &[&str]) -> Result<usize, &'static str> {
    let mut length = 2;
    while lines.get(length).is_some_and(|line| line.starts_with("@@")) {
        length += hunk_length(&lines[length..])?;
    }
    if runs_on(&lines[length..]) {
        return Err(MISCOUNTED);
    }
    Ok(length)
}

/// How many lines the hunk at the start of `lines` takes, its header included.
fn hunk_length(lines: &[&str]) -> Result<usize, &'static str> {
    let (mut old_left, mut new_left) =
        counts(lines[0]).ok_or("a hunk's header is not @@ -N,N +N,N @@")?;
    let (mut length, mut changes) = (1, false);
    while (old_left, new_left) != (0, 0) {
        let (old, new) = match lines.get(length).and_then(|line| line.chars().next()) {
            // An editor on the way may have taken the space from a blank line.
            Some(' ' | '\n' | '\r') => (1, 1),
            Some('-') => (1, 0),
            Some('+') => (0, 1),
            _ => return Err(MISCOUNTED),
        };
        old_left = old_left.checked_sub(old).ok_or(MISCOUNTED)?;
        new_left = new_left.checked_sub(new).ok_or(MISCOUNTED)?;
        changes |= old != new;
        length += 1;
        if lines.get(length).is_some_and(|line| is_no_newline(line)) {
            length += 1;
        }
    }
    if !changes {
        return Err("a hunk changes nothing");
    }
    Ok(length)
}

/// `\ No newline at end of file` may be translated. git takes it from 12 bytes on.
fn is_no_newline(line: &str) -> bool {
    line.starts_with("\\ ") && line.len() >= 12
}

/// Whether the lines after a file's last hunk go on with it, and would be dropped as prose.
fn runs_on(lines: &[&str]) -> bool {
    let Some(gap) = lines.iter().position(|line| !line.trim().is_empty()) else {
        return false;
    };
    let line = lines[gap];
    // "-- " starts a mail's signature.
    if starts_file(&lines[gap..]) || line.trim_end() == "--" {
        return false;
    }
    if lines[..gap].iter().all(|blank| blank.starts_with(' ')) {
        return line.starts_with(['+', '-', ' ', '\\']);
    }
    // After an empty line, prose may start with a rule or with a list's bullet.
    let is_bullet = matches!(line.as_bytes(), [_, b' ', word, ..] if *word != b' ');
    line.starts_with(['+', '-']) && !line.starts_with("--") && !is_bullet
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
