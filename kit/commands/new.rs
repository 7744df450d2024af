//! `takehome new`: what a candidate is sent. It holds no answer, and it never overwrites.

use super::{Quit, args::Args, invitation};
use crate::packet::{Packet, files::NamedFile};
use crate::text;
use std::path::Path;

pub fn command(args: &Args) -> Result<u8, Quit> {
    let folder = args.operand()?.ok_or(Quit::Usage(
        "name a folder, as in: takehome new candidate".into(),
    ))?;
    let packet = Packet::open(args.get("--packet")).map_err(Quit::Usage)?;
    let mut files = packet.hand_out().map_err(Quit::Usage)?;
    if let Some(url) = args.get("--url") {
        invitation::add_url(&mut files, &packet, url).map_err(Quit::Usage)?;
    }
    match (args.get("--for"), args.get("--tokens")) {
        (None, None) => write_all(folder.as_ref(), &files)?,
        (Some(candidate), Some(path)) => {
            let tokens =
                invitation::tokens_for(candidate, path, folder.as_ref()).map_err(Quit::Usage)?;
            write_all(folder.as_ref(), &files)?;
            let token = tokens.add(candidate).map_err(Quit::Trouble)?;
            text::note(&text::safe(&format!(
                "This token for {candidate} is now in {path}. Send it to them apart from the folder:"
            )));
            text::say(&token);
        }
        _ => return Err(Quit::Usage("--for and --tokens go together".into())),
    }
    Ok(0)
}

/// Writes and lists the files, or writes none if one of them exists.
pub fn write_all(folder: &Path, files: &[NamedFile]) -> Result<(), Quit> {
    let mut paths = files.iter().map(|file| folder.join(&file.path));
    if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
        return Err(Quit::Usage(format!(
            "{} exists, so nothing was written: name a new folder",
            taken.display()
        )));
    }
    for file in files {
        file.write_into(folder).map_err(Quit::Usage)?;
        text::say(&text::safe(&folder.join(&file.path).to_string_lossy()));
    }
    Ok(())
}
