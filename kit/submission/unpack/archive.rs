//! Extracts a zip or a tar archive, wholly or not at all.

use super::clutter::{VENV_MARK, VENV_PARTS};
use super::limits::{self, Bulk, MAX_MIB};
use super::packing::Packing;
use super::{cannot_copy, tool};
use crate::submission::tree;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, symlink};
use std::path::{Path, PathBuf};

/// Far more than the names of all the files that a submission may have.
const MAX_LISTING_MIB: u64 = 64;

/// The scripts for one format. They know the archive only as `../packed`, because unzip would take
/// its own name as a pattern.
struct Extractor {
    list: &'static str,
    print: &'static str,
    write: &'static str,
    /// The arguments that leave out a name at any depth, and one path.
    without_name: fn(&str) -> Vec<String>,
    without_path: fn(&str) -> Vec<String>,
}

/// An empty password keeps unzip from asking for one. Its exit 1 is a warning.
const UNZIP: Extractor = Extractor {
    list: "unzip -Z1 ../packed || [ $? = 1 ]",
    print: r#"unzip -P '' -p ../packed -x "$@""#,
    write: r#"unzip -P '' -o ../packed -x "$@" || [ $? = 1 ]"#,
    without_name: |name| vec![format!(r"{name}[/\\]*"), format!(r"*[/\\]{name}[/\\]*")],
    without_path: |path| vec![format!(r"{path}[/\\]*")],
};
const TAR: Extractor = Extractor {
    list: "tar -tf ../packed",
    print: r#"tar "$@" -xOf ../packed"#,
    write: r#"tar "$@" --no-same-owner -xf ../packed"#,
    without_name: |name| vec![format!("--exclude={name}")],
    without_path: |path| vec![format!("--exclude={path}")],
};

/// Lists, then measures, and only then writes. The size is counted, since a stated one can lie.
/// Returns a folder in `place`. `used` is what the submission has unpacked to so far.
pub fn extract(file: &Path, packing: Packing, place: &Path, used: Bulk) -> Result<PathBuf, String> {
    let extractor = if packing == Packing::Zip { UNZIP } else { TAR };
    if packing == Packing::Tar && !ends_as_tar_does(file).map_err(cannot_copy)? {
        return Err("cannot open the archive: it is cut short".into());
    }
    let into = place.join("extracted");
    fs::create_dir(&into).map_err(cannot_copy)?;
    symlink(file, place.join("packed")).map_err(cannot_copy)?;
    let run = |script: String, arguments: &[String]| {
        tool::run(tool::script(&script, &into).args(arguments), "archive")
    };

    run(format!("({}) > ../listing", extractor.list), &[])?;
    let listing = read_listing(&place.join("listing"))?;
    let environments = environment_parts(&listing);
    let skips = limits::sparing(|names| {
        let is_kept = |entry: &&str| {
            !parts(entry).any(|part| names.contains(&part))
                && !environments.iter().any(|path| entry.starts_with(path))
        };
        let files = listing.lines().filter(is_kept).count();
        used.plus(Bulk { files, bytes: 0 })?;
        let skips = extractor.skips(names, &environments);
        let most = (MAX_MIB << 20) + 1;
        let count = format!("{} 2>/dev/null | head -c {most} | wc -c", extractor.print);
        let bytes = run(count, &skips)?.trim().parse().unwrap_or(u64::MAX);
        used.plus(Bulk { files, bytes }).map(|_| skips)
    })?;
    let write = format!("({}) > /dev/null; chmod -R u+rwX .", extractor.write);
    run(write, &skips)?;
    if packing == Packing::Zip {
        split_at_backslashes(&into).map_err(cannot_copy)?;
    }
    Ok(into)
}

impl Extractor {
    fn skips(&self, names: &[&str], paths: &[String]) -> Vec<String> {
        let names = names.iter().map(|name| (self.without_name)(&literal(name)));
        let paths = paths.iter().map(|path| (self.without_path)(&literal(path)));
        names.chain(paths).flatten().collect()
    }
}

/// The pattern that matches only `text`.
fn literal(text: &str) -> String {
    let escape = |text: String, special| text.replace(special, &format!("\\{special}"));
    ['\\', '*', '?', '['].into_iter().fold(text.into(), escape)
}

/// Windows tools may write a backslash between the parts of a name.
fn parts(entry: &str) -> impl Iterator<Item = &str> {
    entry.split(['/', '\\'])
}

fn read_listing(file: &Path) -> Result<String, String> {
    if file.metadata().map_err(cannot_copy)?.len() > MAX_LISTING_MIB << 20 {
        return Err(limits::too_large());
    }
    let listing = String::from_utf8_lossy(&fs::read(file).map_err(cannot_copy)?).into_owned();
    let is_outside =
        |entry: &&str| entry.starts_with(['/', '\\']) || parts(entry).any(|part| part == "..");
    if let Some(entry) = listing.lines().find(is_outside) {
        return Err(format!(
            "refused: the entry {entry} reaches outside the archive"
        ));
    }
    if listing.is_empty() {
        return Err("cannot open the archive: no file can be found in it".into());
    }
    Ok(listing)
}

/// The paths that belong to virtual environments. One at the very top is left for the copy to
/// drop, because tar would match its `lib` at every depth.
fn environment_parts(listing: &str) -> Vec<String> {
    let folders = listing
        .lines()
        .filter_map(|entry| entry.strip_suffix(VENV_MARK))
        .filter(|folder| folder.ends_with(['/', '\\']) && *folder != "./");
    folders
        .flat_map(|folder| VENV_PARTS.map(|part| format!("{folder}{part}")))
        .collect()
}

/// Tar does not notice a cut between two files, so we look for the zeros that close an archive.
fn ends_as_tar_does(path: &Path) -> io::Result<bool> {
    let (file, mut end) = (File::open(path)?, [0; 512]);
    let Some(offset) = file.metadata()?.len().checked_sub(512) else {
        return Ok(false);
    };
    file.read_exact_at(&mut end, offset)?;
    Ok(end == [0; 512])
}

/// Unzip does this itself only for an archive that says it was made on Windows.
fn split_at_backslashes(root: &Path) -> io::Result<()> {
    let entries = tree::walk(root, |_| true)?;
    // Windows makes no such links, and one could lead a moved file out of `root`.
    if entries.iter().any(|entry| entry.about.is_symlink()) {
        return Ok(());
    }
    for entry in entries.iter().filter(|entry| entry.about.is_file()) {
        let name = entry.path.to_string_lossy();
        let meant = PathBuf::from_iter(parts(&name));
        if name.ends_with('\\') {
            fs::remove_file(root.join(&entry.path))?;
        } else if name.contains('\\') && !tree::leaves_root(&meant) {
            fs::create_dir_all(root.join(&meant).with_file_name(""))?;
            fs::rename(root.join(&entry.path), root.join(meant))?;
        }
    }
    Ok(())
}
