//! Credentials in handed-in files. Proof fails a row; a suspicion goes to a person.

use super::{arguments::Arguments, trial::Trial};
use crate::outcome::{AS_HANDED_IN, CheckOutcome, NotPassed, expect};
use crate::submission::file_kind::{self, FileKind};
use crate::submission::hand_in::Document;
use crate::submission::work_dir::{START_TIME, WorkDir};
use crate::text::{self, mentions};
use crate::{process::Output, random::Random};
use bounded::Secrets;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};

/// A larger file in the history is data, not something that a person wrote.
const MAX_TEXT_BYTES: usize = 1 << 20;
/// A longer line was made by a program.
const MAX_LINE_BYTES: usize = 2000;

/// How providers begin their keys, and we our tokens.
const KEY_PREFIXES: [&str; 14] = [
    crate::endpoint::tokens::PREFIX,
    "sk-",
    "sk_live_",
    "gsk_",
    "hf_",
    "ghp_",
    "gho_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
    "dop_v1_",
];
const SECRET_NAMES: [&str; 7] = [
    "key",
    "token",
    "secret",
    "password",
    "passwd",
    "credential",
    "authorization",
];
const PLACEHOLDER_SIGNS: &str = "example test fake dummy your xxx change placeholder replace sample demo mock local redacted todo insert here paste none unused needed ollama ... *** < $ {";
/// What a person types for an invented key, and a real one may hold by chance.
const RUNS: [&str; 3] = ["12345", "abcde", "00000"];

#[derive(Debug, PartialEq)]
pub enum Sign {
    Suspicion,
    Proof,
}

/// What one line of the file at `path` shows.
pub fn sign(path: &str, line: &str) -> Option<Sign> {
    let is_env_file = file_kind::is_env_file(path);
    let values = secret_values(line);
    if begins_private_key(line)
        || !provider_keys(line).is_empty()
        || (is_env_file && !values.is_empty() && !line.trim_start().starts_with('#'))
    {
        // Tests are where invented keys belong.
        let is_for_tests = matches!(file_kind::of(path), FileKind::Test | FileKind::Fixture);
        let may_be_invented = is_for_tests || mentions(line, &RUNS);
        return Some(if may_be_invented {
            Sign::Suspicion
        } else {
            Sign::Proof
        });
    }
    // A key may also be the default of a variable, which is no assignment.
    let quoted = line
        .split(['"', '\''])
        .skip(1)
        .step_by(2)
        .filter(|_| mentions(line, &SECRET_NAMES));
    quoted
        .chain(values)
        .any(looks_random)
        .then_some(Sign::Suspicion)
}

/// The file's text without its proved credentials, which are added to `secrets`.
pub fn mask(file: &Document, secrets: &mut Secrets) -> String {
    let (mut masked, mut is_in_private_key) = (String::new(), false);
    for line in file.text.split_inclusive('\n') {
        let is_proof = line.len() < MAX_LINE_BYTES && sign(&file.path, line) == Some(Sign::Proof);
        is_in_private_key &= !line.starts_with("-----END");
        let mut values = Vec::new();
        if is_in_private_key && !line.trim().is_empty() {
            values.push(line.trim());
        } else if is_proof {
            values = [provider_keys(line), secret_values(line)].concat();
            is_in_private_key = begins_private_key(line) && !line.contains("-----END");
        }
        let mut shown = line.to_owned();
        for value in values {
            secrets.add(value);
            shown = shown.replace(value, "[redacted]");
        }
        masked += &shown;
    }
    masked
}

fn begins_private_key(line: &str) -> bool {
    line.starts_with("-----BEGIN") && line.contains("PRIVATE KEY")
}

fn provider_keys(line: &str) -> Vec<&str> {
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    let is_key = |word: &&str| {
        KEY_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) && looks_random(word)
    };
    words.filter(is_key).collect()
}

/// What the line gives to names such as `API_KEY`, placeholders and plain numbers aside.
fn secret_values(line: &str) -> Vec<&str> {
    let is_gap = |c: char| c.is_whitespace() || "\"',;".contains(c);
    let assignments = line.match_indices(['=', ':']).filter_map(|(at, _)| {
        let name = line[..at]
            .trim_end_matches(is_gap)
            .rsplit(is_gap)
            .next()?
            .to_lowercase();
        let rest = line[at + 1..].trim_start_matches(is_gap);
        let value = rest
            .strip_prefix("Bearer ")
            .unwrap_or(rest)
            .split(is_gap)
            .next()?;
        let is_real = value.len() >= 6 && value.parse::<u64>().is_err() && !is_placeholder(value);
        (is_real && SECRET_NAMES.iter().any(|ending| name.ends_with(ending))).then_some(value)
    });
    assignments.collect()
}

/// A short sign may turn up by chance inside a real key, so there it must stand as a word.
fn is_placeholder(value: &str) -> bool {
    let value = value.to_lowercase();
    let stands_out = |sign: &str| value.split(['-', '_']).any(|word| word == sign);
    let is_long = value.len() > 32;
    let is_weak = |sign: &str| is_long && sign.len() < 5 && sign.starts_with(char::is_alphabetic);
    PLACEHOLDER_SIGNS.split(' ').any(|sign| {
        if is_weak(sign) {
            stands_out(sign)
        } else {
            value.contains(sign)
        }
    })
}

fn looks_random(value: &str) -> bool {
    let mixes = |part: &str| {
        let has = |kind: fn(char) -> bool| part.contains(kind);
        let kinds = [
            has(char::is_numeric),
            has(char::is_lowercase),
            has(char::is_uppercase),
        ];
        let distinct = BTreeSet::from_iter(part.chars()).len();
        part.len() >= 12 && distinct >= 8 && kinds.iter().filter(|&&kind| kind).count() >= 2
    };
    let is_token = value
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-+/=".contains(c));
    value.len() >= 20
        && is_token
        && !is_placeholder(value)
        && !mentions(value, &RUNS)
        && value.split(['-', '_']).any(mixes)
}

pub fn none_in_the_tree(trial: &Trial, _: &Arguments) -> CheckOutcome {
    judge(trial.hand_in().texts(), AS_HANDED_IN)
}

/// Git runs where the submission does, because a repository's settings can name commands.
pub fn none_in_git_history(trial: &Trial, _: &Arguments) -> CheckOutcome {
    if !trial.hand_in().has(".git") {
        return Ok(());
    }
    let log = "git -c core.quotePath=false log --all --patch --full-index --unified=0 --format= --no-color --no-ext-diff --no-textconv --src-prefix=a/ --dst-prefix=b/ -- :/ ':(top,exclude)*node_modules/*' ':(top,exclude)*venv/*'";
    let mut work_dir = WorkDir::new(trial.submission)?;
    let output = work_dir.spawn(log, &Vec::new())?.end_within(START_TIME * 3);
    let added_lines = |change: &str| {
        let (path, rest) = change.split_once('\n').unwrap_or_default();
        let added = Vec::from_iter(rest.lines().filter_map(|line| line.strip_prefix('+')));
        Document {
            path: path.trim_end().to_owned(),
            text: added.join("\n"),
        }
    };
    judge(
        output.stdout.split("\n+++ b/").skip(1).map(added_lines),
        "git log --all --patch",
    )?;
    judge(
        texts_taken_for_binary(&mut work_dir, &output.stdout)?.into_iter(),
        "git log --all --patch, and git cat-file for what it calls binary",
    )?;
    read_to_the_end(&output)
}

fn read_to_the_end(output: &Output) -> CheckOutcome {
    if output.code() != Some(0) || output.flooded {
        return Err(NotPassed::Review(format!(
            "The git history could not all be read.\n{}",
            output.summary()
        )));
    }
    Ok(())
}

/// Git shows no lines of a file in UTF-16, or of one that `.gitattributes` calls binary. Their
/// bytes come through a file, since a process's output is read as UTF-8.
fn texts_taken_for_binary(work_dir: &mut WorkDir, log: &str) -> Result<Vec<Document>, NotPassed> {
    let changes = BTreeSet::from_iter(log.split("\nindex ").filter_map(binary_change));
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let name = Random::fresh().hex();
    let list = String::from_iter(changes.iter().map(|(id, path)| format!("{id} {path}\n")));
    work_dir.plant(&name, &list)?;
    let script = format!(
        r#"git cat-file --batch-check='%(objectsize) %(objectname) %(rest)' <{name} >{name}.sizes &&
        while read -r size rest; do
            [ "$size" -gt {MAX_TEXT_BYTES} ] || printf '%s\n' "$rest"
        done <{name}.sizes | git cat-file --batch='%(objectsize) %(rest)' >{name}.blobs"#
    );
    read_to_the_end(
        &work_dir
            .spawn(&script, &Vec::new())?
            .end_within(START_TIME * 3),
    )?;
    let blobs = work_dir.find(&format!("{name}.blobs"));
    let blobs = File::open(blobs.ok_or(io::Error::other("git's output is gone"))?)?;
    Ok(texts_among(BufReader::new(blobs))?)
}

/// The new blob's id and its path, from `OLD..NEW` and `Binary files a/x and b/x differ`.
fn binary_change(change: &str) -> Option<(&str, &str)> {
    let mut lines = change.lines();
    let id = lines.next()?.split_once("..")?.1.split(' ').next()?;
    let files = lines.next()?.strip_prefix("Binary files ")?;
    Some((id, files.strip_suffix(" differ")?.rsplit_once(" and b/")?.1))
}

/// Each blob is a line with its size and its path, then its bytes and a line break.
fn texts_among(mut blobs: impl BufRead) -> io::Result<Vec<Document>> {
    let mut texts = Vec::new();
    while let Some(head) = blobs.by_ref().lines().next().transpose()? {
        let (size, path) = head.split_once(' ').unwrap_or_default();
        let size: usize = size.parse().map_err(io::Error::other)?;
        let mut bytes = vec![0; size.min(MAX_TEXT_BYTES)];
        blobs.read_exact(&mut bytes)?;
        blobs.skip_until(b'\n')?;
        let text = text::decode(&bytes);
        if !text.contains('\0') {
            texts.push(Document {
                path: path.into(),
                text,
            });
        }
    }
    Ok(texts)
}

/// Names the place and never the value, which may be a live key.
fn judge(files: impl Iterator<Item = Document>, sent: &str) -> CheckOutcome {
    let (mut proofs, mut suspicions) = (Vec::new(), Vec::new());
    for file in files {
        for (number, line) in (1..)
            .zip(file.text.lines())
            .filter(|(_, line)| line.len() < MAX_LINE_BYTES)
        {
            match sign(&file.path, line) {
                Some(Sign::Proof) => proofs.push(format!("{}:{number}", file.path)),
                Some(Sign::Suspicion) => suspicions.push(format!("{}:{number}", file.path)),
                None => {}
            }
        }
    }
    let found = format!("a credential at {}", proofs.join(", "));
    expect(
        proofs.is_empty(),
        sent,
        "no credential; a placeholder is fine",
        &found,
    )?;
    if suspicions.is_empty() {
        return Ok(());
    }
    Err(NotPassed::Review(format!(
        "A key-like string, which may be invented, is at {}",
        suspicions.join(", ")
    )))
}
