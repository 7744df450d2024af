//! `takehome fork`: a packet without its answer, as a folder for an author to edit.

use super::{Quit, args::Args, new};
use crate::packet::{Packet, as_argument, checks::Checks, files::NamedFile, yaml};
use crate::text::{self, quoted};

pub fn command(args: &Args) -> Result<u8, Quit> {
    let [name, folder] = &args.operands[..] else {
        let usage = "name a packet and a new folder, as in: takehome fork quote-proxy tickets";
        return Err(Quit::Usage(usage.into()));
    };
    let original = Packet::open(Some(name))?.files;
    let checks = renamed(&original.checks, folder).unwrap_or(original.checks.clone());
    let files = original.fork(&checks)?;
    write(folder, &files, include_str!("help/after_fork.txt"))
}

/// Writes an author's packet, and then the `advice`, in which `{folder}` stands for its folder.
pub fn write(folder: &str, files: &[NamedFile], advice: &str) -> Result<u8, Quit> {
    new::write_all(folder, files)?;
    let advice = advice.replace("{folder}", &quoted(&as_argument(folder)));
    text::say(&text::safe(advice.trim_end()));
    Ok(0)
}

/// The checks under the folder's name, so that results do not pass for those of the original.
/// `None` if they would not load with that name.
pub fn renamed(checks: &str, folder: &str) -> Option<String> {
    let whole = std::path::absolute(folder).ok()?;
    let name = serde_json::json!(whole.file_name()?.to_string_lossy());
    let mut lines = Vec::from_iter(checks.split('\n').map(String::from));
    lines[yaml::parse(checks).ok()?.get("name")?.line - 1] = format!("name: {name}");
    let renamed = lines.join("\n");
    Checks::parse(&renamed, &[]).is_ok().then_some(renamed)
}
