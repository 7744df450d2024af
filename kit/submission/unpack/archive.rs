//! Tells how a file is packed, and extracts a zip or a tar archive, wholly or not at all.

use super::limits::{self, Bulk, MAX_MIB, VENV_MARK, VENV_PARTS};
use super::{refuse, tool};
use crate::submission::tree;
use std::os::unix::fs::{FileExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Zip,
    Tar,
    CompressedTar,
    Bundle,
    /// A format that we cannot open, and what it is called.
    Foreign(&'static str),
    Unknown,
}

/// An offset, the bytes that stand there, and what they mean.
const SIGNATURES: [(usize, &[u8], Packing); 13] = [
    (257, b"ustar", Packing::Tar),
    (0, b"PK\x03\x04", Packing::Zip),
    (0, b"PK\x05\x06", Packing::Zip),
    (0, b"PK\x07\x08", Packing::Zip),
    (0, b"PK00PK", Packing::Zip),
    (0, b"\x1f\x8b", Packing::CompressedTar),
    (4, b"1AY&SY", Packing::CompressedTar),
    (0, b"\xfd7zXZ", Packing::CompressedTar),
    (0, b"\x28\xb5\x2f\xfd", Packing::CompressedTar),
    (0, b"# v2 git bundle", Packing::Bundle),
    (0, b"# v3 git bundle", Packing::Bundle),
    (0, b"7z\xbc\xaf", Packing::Foreign("7z")),
    (0, b"Rar!\x1a", Packing::Foreign("rar")),
];
/// A file with such an ending may hold the hand-in, even if we cannot make out its bytes.
const ARCHIVE_ENDINGS: &str =
    "zip zipx tar tgz gz bz2 xz zst lz lz4 lzma bundle 7z rar cab dmg iso gpg age";
/// These are packed as archives are, and hold a document or data.
const DOCUMENT_ENDINGS: &str = "docx xlsx pptx odt ods odp odg pages numbers key epub vsdx xps \
    whl npz svgz log.gz txt.gz csv.gz json.gz jsonl.gz";

/// Far more than the names of all the files that a submission may have.
const MAX_LISTING_MIB: u64 = 64;

/// For each format, the scripts that list, print and write its files. They know the archive only
/// as `../packed`, because unzip would take its own name as a pattern. An empty password keeps
/// unzip from asking for one, and its exit 1 is a warning.
const UNZIP: [&str; 3] = [
    "unzip -Z1 ../packed || [ $? = 1 ]",
    r#"unzip -P '' -p ../packed -x "$@""#,
    r#"unzip -P '' -o ../packed -x "$@" || [ $? = 1 ]"#,
];
const TAR: [&str; 3] = [
    "tar -tf ../packed",
    r#"tar "$@" -xOf ../packed"#,
    r#"tar "$@" --no-same-owner -xf ../packed"#,
];

/// By its first bytes.
pub fn packing(file: &Path) -> io::Result<Packing> {
    let start = tree::first_bytes(file, 512)?;
    for (at, bytes, packing) in SIGNATURES {
        if start.get(at..at + bytes.len()) == Some(bytes) {
            return Ok(packing);
        }
    }
    Ok(Packing::Unknown)
}

/// Whether the hand-in could be inside `file`.
pub fn is_archive(file: &Path) -> io::Result<bool> {
    let name = tree::name(file).to_lowercase();
    let ends_in = |list: &str| {
        list.split(' ')
            .any(|end| name.ends_with(&format!(".{end}")))
    };
    Ok(!ends_in(DOCUMENT_ENDINGS)
        && (ends_in(ARCHIVE_ENDINGS) || packing(file)? != Packing::Unknown))
}

/// Lists, then measures, and only then writes. The size is counted, since a stated one can lie.
/// Returns a folder in `place`. `used` is what the submission has unpacked to so far.
pub fn extract(file: &Path, packing: Packing, place: &Path, used: Bulk) -> io::Result<PathBuf> {
    let [list, print, write] = if packing == Packing::Zip { UNZIP } else { TAR };
    if packing == Packing::Tar && !ends_as_tar_does(file)? {
        return refuse("cannot open the archive: it is cut short");
    }
    let into = place.join("extracted");
    fs::create_dir(&into)?;
    symlink(file, place.join("packed"))?;
    let run = |script: String, arguments: &[String]| {
        tool::run(tool::script(&script, &into).args(arguments), "archive")
    };

    run(format!("({list}) > ../listing"), &[])?;
    let listing = read_listing(&place.join("listing"))?;
    let environments = environment_parts(&listing);
    let skips = limits::sparing(|names| {
        let is_kept = |entry: &&str| {
            !parts(entry).any(|part| names.contains(&part))
                && !environments.iter().any(|path| entry.starts_with(path))
        };
        let files = listing.lines().filter(is_kept).count();
        used.plus(Bulk { files, bytes: 0 })?;
        let skips = skips(packing, names, &environments);
        let most = (MAX_MIB << 20) + 1;
        let count = format!("{print} 2>/dev/null | head -c {most} | wc -c");
        let bytes = run(count, &skips)?.trim().parse().unwrap_or(u64::MAX);
        used.plus(Bulk { files, bytes }).map(|_| skips)
    })?;
    run(format!("({write}) > /dev/null; chmod -R u+rwX ."), &skips)?;
    if packing == Packing::Zip {
        split_at_backslashes(&into)?;
    }
    Ok(into)
}

/// The arguments that leave out these `paths`, and these `names` at any depth.
fn skips(packing: Packing, names: &[&str], paths: &[String]) -> Vec<String> {
    let mut patterns = Vec::from_iter(names.iter().map(|name| literal(name)));
    patterns.extend(paths.iter().map(|path| literal(path)));
    if packing != Packing::Zip {
        return Vec::from_iter(patterns.iter().map(|one| format!("--exclude={one}")));
    }
    patterns.extend(names.iter().map(|name| format!(r"*[/\\]{}", literal(name))));
    Vec::from_iter(patterns.iter().map(|one| format!(r"{one}[/\\]*")))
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

fn read_listing(file: &Path) -> io::Result<String> {
    if file.metadata()?.len() > MAX_LISTING_MIB << 20 {
        return limits::too_large();
    }
    let listing = String::from_utf8_lossy(&fs::read(file)?).into_owned();
    for name in listing.lines() {
        if name.starts_with(['/', '\\']) || parts(name).any(|part| part == "..") {
            let reason = format!("refused: the entry {name} reaches outside the archive");
            return refuse(reason);
        }
    }
    if listing.is_empty() {
        return refuse("cannot open the archive: no file can be found in it");
    }
    Ok(listing)
}

/// The paths that belong to virtual environments. One at the very top is left for the copy to
/// drop, because tar would match its `lib` at every depth.
fn environment_parts(listing: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for folder in listing.lines().flat_map(|one| one.strip_suffix(VENV_MARK)) {
        if folder.ends_with(['/', '\\']) && folder != "./" {
            paths.extend(VENV_PARTS.map(|part| format!("{folder}{part}")));
        }
    }
    paths
}

/// Tar does not notice a cut between two files, so we look for the zeros that close an archive.
fn ends_as_tar_does(path: &Path) -> io::Result<bool> {
    let (file, mut end) = (fs::File::open(path)?, [0; 512]);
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
