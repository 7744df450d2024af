//! Which of the machine's paths can be seen in the sandbox, and the mounts that make it so.
//!
//! Everything stands at its real path, and each link on the way there is made again inside. So no
//! second name leads around a cover. What the view does not name is as its nearest folder is.

use serde_json::{Value, json};
use std::path::{Component, Path, PathBuf};
use std::{collections::BTreeMap, ffi::OsString, process::Command};

/// As many as Linux follows for one path.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct View {
    /// Whether each is shown, or else covered.
    paths: BTreeMap<OsString, bool>,
    /// Where each leads.
    links: BTreeMap<OsString, OsString>,
}

impl View {
    /// Shows a file, or a folder with all that is in it, read-only.
    pub fn show(&mut self, path: &Path) {
        if let Some(real) = self.follow(path)
            && !self.shows(&real)
            && (real.is_file() || real.is_dir())
        {
            self.paths.insert(real.into(), true);
        }
    }

    /// Hides a file or a folder, except for what is shown by name inside it.
    pub fn cover(&mut self, path: &Path) {
        if let Ok(real) = path.canonicalize() {
            self.paths.insert(real.into(), false);
        }
    }

    pub fn shows(&self, real: &Path) -> bool {
        let mut folders = real.ancestors().map(Path::as_os_str);
        folders.find_map(|path| self.paths.get(path)) == Some(&true)
    }

    /// The real path of `path`. The links that lead there are shown, but not what is there.
    pub fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        if !path.is_absolute() || !path.exists() {
            return None;
        }
        let mut path = path.to_owned();
        for _ in 0..=MAX_LINKS {
            let (real, rest) = up_to_a_link(&path);
            let Ok(target) = real.read_link() else {
                return Some(real);
            };
            path = real.with_file_name("").join(&target).join(rest);
            if !self.shows(&real) {
                self.links.insert(real.into(), target.into());
            }
        }
        None
    }

    /// Adds bubblewrap's arguments, with `tmp` as each temporary folder. The order of paths puts
    /// each folder before its content.
    pub fn mount(&self, command: &mut Command, tmp: &Path) {
        for place in ["/tmp", "/var/tmp", "/dev/shm"].map(Path::new) {
            let is_behind_link = self.links.keys().any(|link| place.starts_with(link));
            let real = place.canonicalize().ok().filter(|_| is_behind_link);
            let point = real.unwrap_or(place.into());
            command.arg("--bind").arg(tmp).arg(point);
        }
        let mut empty_folders = Vec::new();
        let is_in_sight = |path: &Path| path.parent().is_some_and(|folder| self.shows(folder));
        // A folder that bubblewrap makes unasked is closed to other users, so each is asked for.
        for (path, &is_shown) in &self.paths {
            let path = Path::new(path);
            if is_shown && !is_in_sight(path) {
                command.arg("--dir").arg(path.with_file_name(""));
                command.arg("--ro-bind-try").arg(path).arg(path);
            } else if !is_shown && is_in_sight(path) && path.is_dir() {
                empty_folders.push(path);
                command.arg("--tmpfs").arg(path);
            } else if !is_shown && is_in_sight(path) && path.exists() {
                command.args(["--ro-bind", "/dev/null"]).arg(path);
            }
        }
        for (path, target) in &self.links {
            let path = Path::new(path);
            if !is_in_sight(path) {
                command.arg("--dir").arg(path.with_file_name(""));
                command.arg("--symlink").arg(target).arg(path);
            }
        }
        for path in empty_folders {
            command.arg("--remount-ro").arg(path);
        }
    }

    /// A path need not be text, and an `OsString` is written as its bytes.
    pub fn to_json(&self) -> Value {
        json!([Vec::from_iter(&self.paths), Vec::from_iter(&self.links)])
    }

    pub fn from_json(written: &Value) -> Option<View> {
        let (paths, links): (Vec<_>, Vec<_>) = serde_json::from_value(written.clone()).ok()?;
        let (paths, links) = (BTreeMap::from_iter(paths), BTreeMap::from_iter(links));
        Some(View { paths, links })
    }
}

/// Splits `path` after its first link. The first part has no `..` left in it.
fn up_to_a_link(path: &Path) -> (PathBuf, PathBuf) {
    let (mut real, mut parts) = (PathBuf::new(), path.components());
    for part in parts.by_ref() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
        if real.is_symlink() {
            break;
        }
    }
    (real, parts.collect())
}
