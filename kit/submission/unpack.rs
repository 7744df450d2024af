//! From what a candidate sent, a folder or an archive, to a clean copy of it.

use super::tree::{self, LEFT_OUT, TreeEntry};
use crate::{process::Process, text};
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Unpacked, and without what `LEFT_OUT` names.
const MAX_MIB: u64 = 256;
const MAX_FILES: usize = 50_000;
const TOOL_TIME: Duration = Duration::from_secs(60);

/// Fills `hand_in`. `left_out` are folders that may lie inside the submission and are no part of it.
pub fn unpack(source: &Path, hand_in: &Path, left_out: &[PathBuf]) -> Result<(), String> {
    let opened = hand_in.with_file_name("opened");
    let failed = |cause: io::Error| format!("cannot copy it: {cause}");
    let is_archive = !source.is_dir();
    if is_archive {
        fs::create_dir(&opened).map_err(failed)?;
        extract(source, &opened)?;
    }
    let root = if is_archive { &opened } else { source };
    let is_wanted = |path: &Path| {
        let (name, whole) = (tree::name(path), root.join(path));
        let is_ours = left_out.contains(&whole) || hand_in.starts_with(&whole);
        !LEFT_OUT.contains(&name) && !name.starts_with("._") && !is_ours
    };
    let mut entries = tree::walk(root, is_wanted).map_err(failed)?;
    entries.retain(|entry| is_wanted(&entry.path));
    if let Some(link) = entries
        .iter()
        .find(|entry| is_archive && points_out(root, entry))
    {
        return Err(format!(
            "refused: the link {} reaches outside the archive",
            link.path.display()
        ));
    }
    entries.retain(|entry| !points_out(root, entry));
    within_limits(
        entries.len(),
        entries.iter().map(|entry| entry.about.len()).sum(),
    )?;
    let wrapped = hand_in.with_file_name("wrapped");
    tree::copy(&entries, root, &wrapped).map_err(failed)?;
    fs::rename(unwrap(wrapped).map_err(failed)?, hand_in).map_err(failed)?;
    mend_scripts(hand_in).map_err(failed)
}

fn within_limits(files: usize, bytes: u64) -> Result<(), String> {
    if files > MAX_FILES || bytes > MAX_MIB << 20 {
        return Err(format!(
            "refused: a submission may unpack to {MAX_MIB} MiB in {MAX_FILES} files at most"
        ));
    }
    Ok(())
}

fn points_out(root: &Path, entry: &TreeEntry) -> bool {
    let target = fs::read_link(root.join(&entry.path));
    target.is_ok_and(|target| tree::leaves_root(&entry.path.with_file_name("").join(target)))
}

/// Lists, then measures, and only then writes. The size is counted, since a stated one can lie.
fn extract(archive: &Path, into: &Path) -> Result<(), String> {
    let mut magic = [0; 2];
    let opened = File::open(archive).and_then(|mut file| file.read(&mut magic));
    opened.map_err(|cause| format!("cannot read it: {cause}"))?;
    let zip_skips = LEFT_OUT
        .map(|name| format!("'{name}/*' '*/{name}/*'"))
        .join(" ");
    let tar_skips = LEFT_OUT.map(|name| format!("--exclude={name}")).join(" ");
    let [list, print, write] = match &magic {
        // An empty password keeps unzip from asking for one. Its exit 1 is a warning.
        b"PK" => ["-Z1", "-P '' -p", "-P '' -qo"]
            .map(|mode| format!("{{ unzip {mode} \"$0\" -x {zip_skips} || [ $? = 1 ]; }}")),
        [0x1F, 0x8B] => ["-tzf", "-xOzf", "--no-same-owner -xzf"]
            .map(|mode| format!("tar {tar_skips} {mode} \"$0\"")),
        _ => return Err("it is not a folder, a .zip or a .tar.gz".into()),
    };
    let names = tool(&list, archive, into)?.replace('\\', "/");
    let is_outside =
        |name: &&str| name.starts_with('/') || name.split('/').any(|part| part == "..");
    if let Some(name) = names.lines().find(is_outside) {
        return Err(format!(
            "refused: the entry {name} reaches outside the archive"
        ));
    }
    within_limits(names.lines().count(), 0)?;
    let count = format!("{print} | head -c {} | wc -c", (MAX_MIB << 20) + 1);
    within_limits(
        0,
        tool(&count, archive, into)?
            .trim()
            .parse()
            .unwrap_or(u64::MAX),
    )?;
    tool(&format!("{write} && chmod -R u+rwX ."), archive, into).map(drop)
}

fn tool(script: &str, archive: &Path, folder: &Path) -> Result<String, String> {
    let mut command = crate::process::shell(script);
    command
        .arg(archive)
        .current_dir(folder)
        .env("LC_ALL", "C.UTF-8");
    let mut output = Process::run(&mut command, TOOL_TIME).map_err(|cause| cause.to_string())?;
    if output.flooded {
        within_limits(usize::MAX, 0)?;
    }
    if output.code() != Some(0) {
        output.stderr = Vec::from_iter(
            output
                .stderr
                .lines()
                .filter(|line| !line.starts_with("caution")),
        )
        .join("\n");
        return Err(format!(
            "cannot open the archive (damaged, or locked with a password?): {}",
            output.summary()
        ));
    }
    Ok(output.stdout)
}

/// Steps into a folder that only wraps another, taking hidden files such as `.git` along.
fn unwrap(mut folder: PathBuf) -> io::Result<PathBuf> {
    loop {
        let entries = tree::walk(&folder, |_| false)?;
        let (hidden, shown): (Vec<_>, Vec<_>) = entries
            .iter()
            .partition(|entry| tree::name(&entry.path).starts_with('.'));
        let inner = match shown[..] {
            [only] if only.about.is_dir() && !super::start::is_solution(&only.path) => {
                folder.join(&only.path)
            }
            _ => return Ok(folder),
        };
        for entry in hidden
            .iter()
            .filter(|entry| !inner.join(&entry.path).exists())
        {
            fs::rename(folder.join(&entry.path), inner.join(&entry.path))?;
        }
        folder = inner;
    }
}

/// Gives scripts back their run bit, and takes away the BOM and CRLF that a shell chokes on.
fn mend_scripts(root: &Path) -> io::Result<()> {
    let entries = tree::walk(root, |folder| !tree::is_bulky(folder))?;
    for entry in entries
        .iter()
        .filter(|entry| entry.about.is_file() && entry.about.len() < 1 << 20)
    {
        let path = root.join(&entry.path);
        let bytes = fs::read(&path)?;
        let script = text::decode(&bytes);
        let is_script =
            script.starts_with("#!") || tree::name(&path).to_lowercase().ends_with(".sh");
        if is_script && !script.contains('\u{fffd}') {
            fs::write(&path, script)?;
        }
        if is_script || bytes.starts_with(b"\x7fELF") {
            fs::set_permissions(&path, Permissions::from_mode(0o755))?;
        }
    }
    Ok(())
}
