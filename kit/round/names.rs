//! The name under which each submission is known in a round.

use super::store;
use crate::{grading::Source, text};
use std::path::{Path, PathBuf};

/// No part of a name. Where two fit, the longer comes first.
const ENDINGS: &str = ".git.zip .zip .git.tar.gz .tar.gz .tgz .tar.bz2 .tbz2 .tar.xz .txz .tar.zst \
    .tar .git.bundle .bundle .git";

/// A path keeps the name that it has in the results folder, since marks are kept by name.
/// Another path with the same name gets a number. Each path comes with the way that it was typed.
pub fn assign(paths: Vec<(PathBuf, String)>, out: Option<&Path>) -> Result<Vec<Source>, String> {
    let stored = out.map(store::results).transpose()?.unwrap_or_default();
    let mut taken = Vec::from_iter(
        stored
            .into_iter()
            .map(|result| (result.submission, result.source)),
    );
    let mut sources = Vec::new();
    for (path, typed) in paths
        .into_iter()
        .filter(|(path, _)| Some(path.as_path()) != out)
    {
        let shown = text::safe(&path.to_string_lossy());
        let name = match taken.iter().find(|(_, source)| *source == shown) {
            Some((name, _)) => name.clone(),
            None => free_name(&stem(&path), &taken),
        };
        taken.push((name.clone(), shown));
        sources.push(Source { name, path, typed });
    }
    Ok(sources)
}

fn free_name(stem: &str, taken: &[(String, String)]) -> String {
    let is_free = |name: &String| {
        taken
            .iter()
            .all(|other| other.0.to_lowercase() != name.to_lowercase())
    };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    [stem.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(is_free)
        .expect("the numbers do not end")
}

/// Fit for a file's name and for one line of a terminal.
fn stem(path: &Path) -> String {
    let name = last_part(path);
    let has =
        |ending: &&str| name.to_ascii_lowercase().ends_with(ending) && name.len() > ending.len();
    let ending = ENDINGS.split(' ').find(has).unwrap_or_default();
    let name = text::safe(&name[..name.len() - ending.len()]).replace('\n', " ");
    name.char_indices()
        .take_while(|(at, _)| *at < 200)
        .map(|(_, c)| c)
        .collect()
}

/// The name of a file, a folder or a repository. A relative path is a git URL.
fn last_part(path: &Path) -> String {
    let part = path.iter().rfind(|part| *part != ".git" && *part != "/");
    let part = part.unwrap_or("root".as_ref()).to_string_lossy();
    match part.split_once(':') {
        Some((_, repository)) if path.is_relative() => repository.to_owned(),
        _ => part.into_owned(),
    }
}
