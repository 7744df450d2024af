//! Turns a folder, an archive or a repository into a clean folder of ours, and keeps count.

use super::limits::{self, Bulk};
use super::{archive, archive::Packing, git, refuse};
use crate::submission::{file_kind::NODE_MODULES, is_code, tree};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Archives and repositories, within or beside each other.
const MAX_OPENED: usize = 10;

pub struct Layers {
    workspace: PathBuf,
    opened: usize,
    used: Bulk,
}

/// A clean folder, and the commit that it holds if it came out of a repository.
pub type Layer = (PathBuf, Option<String>);

impl Layers {
    pub fn new(workspace: PathBuf) -> Layers {
        Layers {
            workspace,
            opened: 0,
            used: Bulk::default(),
        }
    }

    /// Opens what the reviewer named. This is the only place where a URL is followed.
    pub fn open_source(&mut self, source: &Path, left_out: &[PathBuf]) -> io::Result<Layer> {
        if let Some(url) = source.to_str().filter(|text| git::is_git_url(text)) {
            let place = self.new_place()?;
            git::fetch(url, &place)?;
            return self.check_out(&place);
        }
        if !source.is_dir() {
            return self.open_file(source);
        }
        let above = self.workspace.ancestors().map(Path::to_owned);
        let ours = [left_out.to_vec(), above.collect()].concat();
        self.copy(source, self.workspace.join("copy"), &ours)
    }

    /// Opens an archive or a bare repository that lies in an earlier layer. Its content is counted
    /// in its stead.
    pub fn open_inner(&mut self, path: &Path) -> io::Result<Layer> {
        if path.is_file() {
            self.used.bytes = self.used.bytes.saturating_sub(path.metadata()?.len());
            return self.open_file(path);
        }
        let bulk = Bulk::of(&tree::walk(path, |_| true)?);
        self.used.bytes = self.used.bytes.saturating_sub(bulk.bytes);
        self.used.files = self.used.files.saturating_sub(bulk.files);
        let place = self.new_place()?;
        git::adopt(path, &place)?;
        self.check_out(&place)
    }

    fn open_file(&mut self, file: &Path) -> io::Result<Layer> {
        let place = self.new_place()?;
        match archive::packing(file)? {
            Packing::Unknown => refuse(
                "it is not a folder, a .zip or a .tar.gz, nor another tar archive or a git bundle",
            ),
            Packing::Foreign(format) => refuse(format!(
                "it is a {format} archive, which the grader cannot open: unpack it, and grade the folder"
            )),
            Packing::Bundle => {
                git::unbundle(file, &place)?;
                self.check_out(&place)
            }
            packing => {
                let extracted = archive::extract(file, packing, &place, self.used)?;
                refuse_links_out(&extracted)?;
                self.copy(&extracted, place.join("copy"), &[])
            }
        }
    }

    /// The files of the repository in `place`, with its history.
    fn check_out(&mut self, place: &Path) -> io::Result<Layer> {
        let history = tree::walk(&place.join(".git"), |_| true)?;
        self.used = self.used.plus(Bulk::of(&history))?;
        let commit = Some(git::export(place)?);
        let extracted = archive::extract(&place.join("tree.tar"), Packing::Tar, place, self.used)?;
        let (folder, _) = self.copy(&extracted, place.join("copy"), &[])?;
        let files = tree::walk(&folder, |_| true)?;
        if !files.iter().any(|file| is_code(&file.path)) {
            let elsewhere = git::not_taken(place)?.join(", or ");
            if !elsewhere.is_empty() {
                return refuse(format!(
                    "the repository's default branch has no code, which may be in {elsewhere}: \
                     check that out, and grade the folder"
                ));
            }
        }
        fs::rename(place.join(".git"), folder.join(".git"))?;
        Ok((folder, commit))
    }

    fn copy(&mut self, from: &Path, folder: PathBuf, left_out: &[PathBuf]) -> io::Result<Layer> {
        let (used, entries) = limits::sparing(|names| {
            let mut entries = limits::walk_without(from, names, left_out)?;
            entries.retain(|entry| !limits::points_out(from, entry));
            Ok((self.used.plus(Bulk::of(&entries))?, entries))
        })?;
        self.used = used;
        tree::copy(&entries, from, &folder)?;
        Ok((folder, None))
    }

    /// An empty folder for the work on one archive or repository.
    fn new_place(&mut self) -> io::Result<PathBuf> {
        self.opened += 1;
        if self.opened > MAX_OPENED {
            return refuse(format!(
                "refused: at most {MAX_OPENED} archives are opened, within or beside each other, \
                 to find one hand-in: name the hand-in itself"
            ));
        }
        let place = self.workspace.join(self.opened.to_string());
        fs::create_dir_all(&place)?;
        Ok(place)
    }
}

/// A package manager's links may lead anywhere, and say nothing of the candidate.
fn refuse_links_out(root: &Path) -> io::Result<()> {
    let entries = limits::walk_without(root, &[NODE_MODULES], &[])?;
    match entries.iter().find(|one| limits::points_out(root, one)) {
        Some(link) => refuse(format!(
            "refused: the link {} reaches outside the archive",
            link.path.display()
        )),
        None => Ok(()),
    }
}
