//! A stranger's folders. Nothing here follows a link, so nothing here can be led outside.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind::NotADirectory, ErrorKind::NotFound, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

/// More than any submission, with all its dependencies installed.
const MAX_ENTRIES: usize = 500_000;

pub struct TreeEntry {
    /// From the root of the walk.
    pub path: PathBuf,
    pub about: Metadata,
}

/// Everything under `root`, each folder before its content. `enter` says which to open.
pub fn walk(root: &Path, enter: impl Fn(&Path) -> bool) -> io::Result<Vec<TreeEntry>> {
    let (mut entries, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for item in fs::read_dir(root.join(&folder))? {
            let item = item?;
            // A running program may remove a file between the listing and this look.
            let Some(about) = unless_absent(item.metadata())? else {
                continue;
            };
            let path = folder.join(item.file_name());
            if about.is_dir() && enter(&path) {
                folders.push(path.clone());
            }
            entries.push(TreeEntry { path, about });
        }
        if entries.len() > MAX_ENTRIES {
            return Err(io::Error::other(format!("it has over {MAX_ENTRIES} files")));
        }
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

/// Like `walk`, but first gives us back our rights to each folder. Go makes its module cache
/// read-only, and only the superuser can move or empty such a folder.
pub fn unlock(root: &Path, enter: impl Fn(&Path) -> bool) -> io::Result<Vec<TreeEntry>> {
    walk(root, |folder| {
        let whole = root.join(folder);
        if let Ok(mode) = whole.symlink_metadata().map(|about| about.mode())
            && mode & 0o700 != 0o700
        {
            // What needs the rights fails next, and says so.
            let _ = fs::set_permissions(whole, Permissions::from_mode(mode | 0o700));
        }
        enter(folder)
    })
}

/// Like `walk`, but what is not wanted is not listed either.
pub fn select(root: &Path, is_wanted: impl Fn(&Path) -> bool) -> io::Result<Vec<TreeEntry>> {
    let mut entries = walk(root, &is_wanted)?;
    entries.retain(|entry| is_wanted(&entry.path));
    Ok(entries)
}

/// Keeps times, so that a build tool finds its work fresh. Pipes and devices are left out.
pub fn copy(entries: &[TreeEntry], from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for TreeEntry { path, about } in entries {
        let (source, copy) = (from.join(path), to.join(path));
        if about.is_dir() {
            fs::create_dir(copy)?;
        } else if about.is_symlink() {
            symlink(fs::read_link(source)?, copy)?;
        } else if about.is_file() {
            let mut file = File::create_new(copy)?;
            io::copy(&mut File::open(source)?, &mut file)?;
            let mode = about.permissions().mode() & 0o777 | 0o600;
            file.set_permissions(Permissions::from_mode(mode))?;
            file.set_modified(about.modified()?)?;
        }
    }
    Ok(())
}

pub fn name(path: &Path) -> &str {
    path.file_name().unwrap_or_default().to_str().unwrap_or("")
}

/// An error names the file.
pub fn first_bytes(path: &Path, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(count).read_to_end(&mut bytes));
    let Err(cause) = read else { return Ok(bytes) };
    let message = format!("cannot read {}: {cause}", path.display());
    Err(io::Error::new(cause.kind(), message))
}

/// Whether `path`, taken from a root, leaves that root at any step.
pub fn leaves_root(path: &Path) -> bool {
    let step = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(0, step).is_none()
}

/// The real path of an ordinary file inside `root`. A pipe would block its reader for ever.
pub fn file_inside(path: &Path, root: &Path) -> io::Result<Option<PathBuf>> {
    let real = unless_absent(path.canonicalize())?;
    Ok(real.filter(|real| real.starts_with(root) && real.is_file()))
}

/// `relative` under `folder`, with each name matched in any case.
pub fn find(folder: &Path, relative: &str) -> io::Result<Option<PathBuf>> {
    let mut path = folder.to_owned();
    for wanted in relative.split('/') {
        if path.join(wanted).exists() {
            path.push(wanted);
            continue;
        }
        let items = unless_absent(fs::read_dir(&path))?.into_iter().flatten();
        let items = items.collect::<io::Result<Vec<_>>>()?;
        let mut names = items.iter().map(fs::DirEntry::file_name);
        match names.find(|name| name.eq_ignore_ascii_case(wanted)) {
            Some(name) => path.push(name),
            None => return Ok(None),
        }
    }
    Ok(Some(path))
}

/// Both of the above.
pub fn find_file(folder: &Path, relative: &str, root: &Path) -> io::Result<Option<PathBuf>> {
    find(folder, relative)?.map_or(Ok(None), |path| file_inside(&path, root))
}

/// Only these errors mean that nothing is there. Any other is a look that failed.
pub fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}
