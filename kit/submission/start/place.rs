//! A folder that a program might be started in, with the files that say how. They are read once,
//! so that a failed read is an error here, and is never taken for a missing file later.

use crate::submission::{file_kind, mishaps::unreadable, stand_in, tree};
use crate::text;
use std::path::Path;

/// The extensions of source files. With any such file, "nothing to run" is not proved.
const CODE: &str = "py js mjs cjs rb pl php java sh bash rs go ts mts c cc cpp cs fs kt kts scala clj swift ex exs erl hs ml lua dart zig nim jl r ps1 jar tcl";
/// The files that mark a project's folder.
const MANIFESTS: &str = "run.sh Procfile Makefile Cargo.toml go.mod pom.xml requirements.txt pyproject.toml package.json";
/// Besides code and manifests.
const HINTS: [&str; 4] = [".python-version", ".nvmrc", ".node-version", "build.gradle"];
/// A larger file is listed, and its text is left empty.
const MAX_FILE_MIB: u64 = 1;

pub struct Place {
    /// From the root.
    pub folder: String,
    pub files: Vec<SourceFile>,
}

#[derive(Clone)]
pub struct SourceFile {
    /// From its place.
    pub path: String,
    pub text: String,
}

impl Place {
    /// The solution's folder if there is one, and the root.
    pub fn all(root: &Path, handed_out: &[String]) -> Result<Vec<Place>, String> {
        let mut whole = Place::read(root)?;
        whole
            .files
            .retain(|file| !stand_in::is_untouched(file.path.as_ref(), &file.text, handed_out));
        let solution = solution_folder(root).map_err(unreadable)?;
        Ok(if solution.is_empty() {
            vec![whole.settled()]
        } else {
            vec![whole.inside(&solution).settled(), whole]
        })
    }

    fn read(root: &Path) -> Result<Place, String> {
        let is_own =
            |folder: &Path| !file_kind::is_bulky(folder) && !tree::name(folder).starts_with('.');
        let mut files = Vec::new();
        for entry in tree::walk(root, is_own).map_err(unreadable)? {
            let name = tree::name(&entry.path);
            if !is_code(&entry.path)
                && !is_manifest(name)
                && !HINTS.iter().any(|hint| name.starts_with(hint))
            {
                continue;
            }
            let Some(real) =
                tree::file_inside(&root.join(&entry.path), root).map_err(unreadable)?
            else {
                continue;
            };
            let is_small = real.metadata().map_err(unreadable)?.len() <= MAX_FILE_MIB << 20;
            files.push(SourceFile {
                path: entry.path.to_string_lossy().into_owned(),
                text: if is_small {
                    text::read(&real, MAX_FILE_MIB)?
                } else {
                    String::new()
                },
            });
        }
        Ok(Place {
            folder: String::new(),
            files,
        })
    }

    fn inside(&self, folder: &str) -> Place {
        let moved = |file: &SourceFile| {
            Some(SourceFile {
                path: file.path.strip_prefix(folder)?.strip_prefix('/')?.into(),
                text: file.text.clone(),
            })
        };
        Place {
            folder: Path::new(&self.folder)
                .join(folder)
                .to_string_lossy()
                .into_owned(),
            files: self.files.iter().filter_map(moved).collect(),
        }
    }

    /// With nothing at its own top, it gives way to the one project below it, such as `backend/`.
    fn settled(self) -> Place {
        let manifests = self.files.iter().filter(|file| is_manifest(file.name()));
        let mut projects = Vec::from_iter(manifests.map(SourceFile::folder));
        projects.sort();
        projects.dedup_by(|later, first| Path::new(later).starts_with(first));
        match projects[..] {
            [only] if self.files.iter().all(|file| !file.folder().is_empty()) => self.inside(only),
            _ => self,
        }
    }

    pub fn has_manifest(&self) -> bool {
        self.files.iter().any(|file| is_manifest(&file.path))
    }

    /// Its name may be in any case.
    pub fn file(&self, path: &str) -> Option<&SourceFile> {
        self.files
            .iter()
            .find(|file| file.path.eq_ignore_ascii_case(path))
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.file(path).map(|file| file.text.as_str())
    }

    pub fn sources(&self, extensions: &[&str]) -> Vec<&SourceFile> {
        let is_wanted = |file: &&SourceFile| {
            let extension = Path::new(&file.path).extension().unwrap_or_default();
            extensions
                .iter()
                .any(|wanted| extension.eq_ignore_ascii_case(wanted))
        };
        self.files.iter().filter(is_wanted).collect()
    }
}

impl SourceFile {
    pub fn name(&self) -> &str {
        tree::name(self.path.as_ref())
    }

    pub fn stem(&self) -> &str {
        self.name()
            .rsplit_once('.')
            .map_or(self.name(), |parts| parts.0)
    }

    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |parts| parts.0)
    }

    /// What follows `start` on the first line that begins with it, indent aside.
    pub fn after(&self, start: &str) -> Option<&str> {
        self.text
            .lines()
            .find_map(|line| line.trim_start().strip_prefix(start))
    }
}

pub fn is_solution(path: &Path) -> bool {
    tree::name(path).to_lowercase().replace(['-', ' '], "_") == "sample_solution"
}

/// The name of the `sample_solution` folder, or an empty one.
pub fn solution_folder(root: &Path) -> std::io::Result<String> {
    let entries = tree::walk(root, |_| false)?;
    let found = entries
        .iter()
        .find(|entry| entry.about.is_dir() && is_solution(&entry.path));
    Ok(found.map_or("", |entry| tree::name(&entry.path)).to_owned())
}

pub fn is_code(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let mut known = CODE.split(' ');
    known.any(|code| extension.eq_ignore_ascii_case(code)) && !stand_in::has_its_name(path)
}

fn is_manifest(name: &str) -> bool {
    let mut manifests = MANIFESTS.split(' ');
    manifests.any(|manifest| manifest.eq_ignore_ascii_case(name))
}
