//! What `grade` is given to grade: files, folders and git URLs.

use crate::submission;
use std::path::{Path, PathBuf};

/// Each real path or git URL once, with the way that it was typed.
pub fn existing(typed: &[String]) -> Result<Vec<(PathBuf, String)>, String> {
    if typed.is_empty() {
        return Err("name a folder, an archive or a git URL, as in: takehome grade .".into());
    }
    let mut paths: Vec<(PathBuf, String)> = Vec::new();
    for typed in typed {
        let path = resolve(typed)?;
        if paths.iter().all(|earlier| earlier.0 != path) {
            paths.push((path, typed.clone()));
        }
    }
    Ok(paths)
}

pub fn resolve(typed: &str) -> Result<PathBuf, String> {
    match Path::new(typed).canonicalize() {
        Ok(path) if path.is_file() || path.is_dir() => Ok(path),
        Ok(_) => Err(format!("cannot open {typed}: it is no file or folder")),
        Err(_) if has_password(typed) => Err(
            "a password in a URL would be written into the results: give it to git's credential helper"
                .into(),
        ),
        Err(_) if submission::is_git_url(typed) => Ok(typed.trim_end_matches('/').into()),
        Err(cause) => Err(format!("cannot open {typed}: {cause}")),
    }
}

fn has_password(url: &str) -> bool {
    let (_, rest) = url.split_once("://").unwrap_or_default();
    let host = rest.split('/').next().unwrap_or_default();
    host.rsplit_once('@')
        .is_some_and(|(login, _)| login.contains(':'))
}

/// The folder behind a `file://` URL is hidden from submissions, as any other source is.
pub fn on_disk(source: &Path) -> &Path {
    let local = source.to_str().and_then(|url| url.strip_prefix("file://"));
    local.map_or(source, Path::new)
}
