//! A folder that a program might be started in, with the files that say how. They are read once,
//! so that a failed read is an error here, and is never taken for a missing file later.

use crate::submission::file_kind::{self, has_extension, is_among, is_code};
use crate::{submission::Document, submission::tree, text};
use std::{io, path::Path};

/// The files that mark a project's folder, in lower case.
const MANIFESTS: &str = "run.sh procfile makefile cargo.toml go.mod pom.xml \
    requirements.txt pyproject.toml package.json";
/// Besides code and manifests.
const HINTS: [&str; 4] = [".python-version", ".nvmrc", ".node-version", "build.gradle"];
/// Of a larger file, only the start is read.
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Place {
    /// From the root.
    pub folder: String,
    /// By their paths from that folder.
    pub files: Vec<Document>,
}

impl Place {
    /// The solution's folder if there is one, and the root.
    pub fn all(root: &Path, handed_out: &[String]) -> io::Result<Vec<Place>> {
        let whole = Place::read(root, handed_out)?;
        let solution = file_kind::solution_folder(root)?;
        if solution.is_empty() {
            return Ok(vec![whole.settled()]);
        }
        Ok(vec![whole.inside(&solution).settled(), whole])
    }

    fn read(root: &Path, handed_out: &[String]) -> io::Result<Place> {
        let is_own = |path: &Path| !file_kind::is_bulky(path) && !tree::name(path).starts_with('.');
        let mut whole = Place::default();
        for tree::TreeEntry { path, .. } in tree::walk(root, is_own)? {
            let name = tree::name(&path);
            let is_hint = HINTS.iter().any(|hint| name.starts_with(hint));
            if (is_code(&path) || is_manifest(name) || is_hint)
                && let Some(real) = tree::file_inside(&root.join(&path), root)?
            {
                let (path, text) = (path.display().to_string(), small_text(&real)?);
                if !file_kind::is_ours(path.as_ref(), &text, handed_out) {
                    whole.files.push(Document { path, text });
                }
            }
        }
        Ok(whole)
    }

    fn inside(&self, inner: &str) -> Place {
        let mut files = Vec::new();
        for file in &self.files {
            if let Some(path) = file.path.strip_prefix(&format!("{inner}/")) {
                let (path, text) = (path.into(), file.text.clone());
                files.push(Document { path, text });
            }
        }
        let folder = Path::new(&self.folder).join(inner).display().to_string();
        Place { folder, files }
    }

    /// With nothing at its own top, it gives way to the one project below it, such as `backend/`.
    fn settled(self) -> Place {
        let manifests = self.files.iter().filter(|file| is_manifest(file.name()));
        let mut projects = Vec::from_iter(manifests.map(Document::folder));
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
    pub fn file(&self, path: &str) -> Option<&Document> {
        let mut files = self.files.iter();
        files.find(|file| file.path.eq_ignore_ascii_case(path))
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.file(path).map(|file| file.text.as_str())
    }

    pub fn sources(&self, extensions: &str) -> Vec<&Document> {
        let is_wanted = |file: &&Document| has_extension(file.path.as_ref(), extensions);
        self.files.iter().filter(is_wanted).collect()
    }

    pub fn has_any(&self, signs: &[&str]) -> bool {
        self.files.iter().any(|file| file.has_any(signs))
    }
}

pub fn small_text(path: &Path) -> io::Result<String> {
    Ok(text::decode(&tree::first_bytes(path, MAX_FILE_BYTES)?))
}

fn is_manifest(name: &str) -> bool {
    is_among(MANIFESTS, &name.to_ascii_lowercase())
}
