//! `takehome fork`: a packet without its answer, as a folder for an author to edit.

use super::{Quit, args::Args, new, operands::as_packet};
use crate::packet::Packet;
use crate::text::{self, quoted};
use std::path::Path;

pub fn command(args: &Args) -> Result<u8, Quit> {
    let [name, folder] = &args.operands[..] else {
        return Err(Quit::Usage(
            "name a packet and a new folder, as in: takehome fork quote-proxy tickets".into(),
        ));
    };
    let packet = Packet::open(Some(name)).map_err(Quit::Usage)?;
    let checks = renamed(&packet, folder.as_ref());
    new::write_all(
        folder.as_ref(),
        &packet.files.fork(&checks).map_err(Quit::Usage)?,
    )?;
    let advice = format!(
        include_str!("help/after_fork.txt"),
        folder = quoted(&as_packet(folder))
    );
    text::say(&text::safe(advice.trim_end()));
    Ok(0)
}

/// The checks under the folder's name, so that results do not pass for those of the original. A
/// name that would not load leaves them as they are.
pub fn renamed(packet: &Packet, folder: &Path) -> String {
    let original = &packet.files.checks;
    let whole = std::path::absolute(folder).unwrap_or_default();
    let name = serde_json::json!(whole.file_name().unwrap_or_default().to_string_lossy());
    let mut lines = Vec::from_iter(original.split('\n').map(String::from));
    lines[packet.rules.checks.name_line - 1] = format!("name: {name}");
    let renamed = lines.join("\n");
    match crate::packet::checks::Checks::parse(&renamed, &[]) {
        Ok(_) => renamed,
        Err(_) => original.clone(),
    }
}
