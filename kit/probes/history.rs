//! Credentials in a git history. Each version of each file is read as a handed-in file is.
//!
//! Git runs where the submission does, because a repository's settings can name commands.

use super::{Arguments, Trial, credentials, files::all_was_read};
use crate::outcome::{CheckOutcome, NotPassed};
use crate::submission::file_kind::{self, NODE_MODULES};
use crate::submission::work_dir::{START_TIME, WorkDir};
use crate::submission::{Document, hand_in::MAX_FILE_MIB};
use crate::{random::Random, text::quoted};
use std::fs::File;
use std::io::{self, BufRead, BufReader};

/// Of all versions together, which are written to the scratch disk to be read.
const MAX_HISTORY_MIB: u64 = 128;

/// One version of one file.
struct Blob {
    bytes: u64,
    id: String,
    path: String,
}

pub fn has_no_credentials(trial: &Trial, _: &Arguments) -> CheckOutcome {
    if !trial.submission.site.hand_in_path().join(".git").exists() {
        return Ok(());
    }
    let mut work_dir = WorkDir::new(trial.submission)?;
    let (mut blobs, mut too_large, mut total) = (Vec::new(), Vec::new(), 0);
    for blob in list_blobs(&work_dir)? {
        total += blob.bytes;
        if blob.bytes > MAX_FILE_MIB << 20 || total > MAX_HISTORY_MIB << 20 {
            too_large.push(blob.path);
        } else {
            blobs.push(blob);
        }
    }

    let list = Random::fresh().hex();
    let ids = String::from_iter(blobs.iter().map(|blob| format!("{}\n", blob.id)));
    work_dir.plant(&list, &ids)?;
    let mut contents = output_of(&work_dir, &format!("git cat-file --batch <{list}"))?;
    let versions = blobs.into_iter().map(|blob| read_next(&mut contents, blob));
    let texts = versions.filter_map(Result::transpose);
    credentials::none_in(texts, "git log --all, and each version of each file")?;
    all_was_read(too_large)
}

/// `None` if it is no text. Its bytes stand between a line about the blob and a line break.
fn read_next(contents: &mut impl BufRead, blob: Blob) -> io::Result<Option<Document>> {
    let mut bytes = vec![0; blob.bytes as usize];
    contents.skip_until(b'\n')?;
    contents.read_exact(&mut bytes)?;
    contents.skip_until(b'\n')?;
    Ok(Document::of(blob.path, &bytes))
}

/// The smallest first. `-m` shows what a merge adds, and `--full-history` what it drops.
fn list_blobs(work_dir: &WorkDir) -> Result<Vec<Blob>, NotPassed> {
    let mut log =
        "git -c core.quotePath=false log --all --full-history -m --root --raw --no-abbrev \
        --no-renames --ignore-submodules --diff-filter=d --format= -- :/"
            .to_owned();
    let packages = [NODE_MODULES, "site-packages"];
    for name in file_kind::names_left_out().iter().chain(&packages) {
        let without = format!(":(top,exclude,glob)**/{name}/**");
        log += &format!(" {}", quoted(&without));
    }
    // A change is `:MODE MODE OLD NEW STATUS`, a tab and the path.
    let changes = Random::fresh().hex();
    let script = format!(
        "{log} >{changes} && grep '^:' {changes} | cut -d ' ' -f 4- | sort -u |
        git cat-file --batch-check='%(objectsize) %(objectname) %(rest)'"
    );
    let mut blobs = Vec::new();
    for line in output_of(work_dir, &script)?.split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        blobs.push(parse_blob(&line).ok_or_else(|| not_read(&line))?);
    }
    blobs.sort_by_key(|blob| blob.bytes);
    Ok(blobs)
}

fn parse_blob(line: &str) -> Option<Blob> {
    let (about, path) = line.split_once('\t')?;
    let mut fields = about.split(' ');
    Some(Blob {
        bytes: fields.next()?.parse().ok()?,
        id: fields.next()?.to_owned(),
        path: path.trim_matches('"').to_owned(),
    })
}

/// It comes through a file, since a process's output is cut short and read as UTF-8.
fn output_of(work_dir: &WorkDir, script: &str) -> Result<BufReader<File>, NotPassed> {
    let name = Random::fresh().hex();
    let script = format!("export GIT_NO_LAZY_FETCH=1 LC_ALL=C; ({script}) >{name}");
    let process = work_dir.spawn(&script, &Vec::new())?;
    let output = process.end_within(START_TIME * 3);
    if output.code() != Some(0) {
        return Err(not_read(&output.summary()));
    }
    let path = work_dir.find(&name);
    let file = File::open(path.ok_or(io::Error::other("git's output is gone"))?)?;
    Ok(BufReader::new(file))
}

fn not_read(cause: &str) -> NotPassed {
    NotPassed::Review(format!("The git history could not all be read.\n{cause}"))
}
