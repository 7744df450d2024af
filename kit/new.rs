//! `takehome new`: what a candidate is sent. It holds no answer, and it never overwrites.

use crate::{Quit, args::Args, packet, text};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

pub const OUTLINE: &str = "# How this design misleads

Replace this outline. Describe your own code, not the risks of language models in general.

For each way in which it can mislead a caller, an operator or a reviewer, say:

- what they would believe, and what is true;
- how to see it happen;
- whether you fixed it, and if not, why not.
";
const HOW_TO_START: &str = "Your code goes in this folder.

Add a run.sh that starts it in the foreground and passes on its arguments, for example:

    #!/bin/sh
    exec python3 main.py \"$@\"

If something must be installed or compiled first, add a build.sh. Both run in this folder, and
only build.sh may use the network. You need neither for one evident script, a Cargo.toml, a
go.mod, or a package.json with a start script.
";

pub fn command(args: &Args) -> Result<u8, Quit> {
    let folder = args.operand()?.ok_or(Quit::Usage(
        "name a folder, as in: takehome new candidate".into(),
    ))?;
    let packet = packet::named(args.get("--packet"))?;
    let always = [
        ("PROMPT.md", packet.prompt),
        ("RUBRIC.yml", packet.rubric),
        ("FAILURES.md", OUTLINE),
        ("sample_solution/START.txt", HOW_TO_START),
    ];
    let files = [&always, packet.starter].concat();
    let paths = Vec::from_iter(files.iter().map(|(name, _)| Path::new(folder).join(name)));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Quit::Usage(format!(
            "{} exists, so nothing was written: name a new folder",
            taken.display()
        )));
    }
    for (path, (_, content)) in paths.iter().zip(files) {
        write_new(path, content)
            .map_err(|cause| Quit::Usage(format!("cannot write {}: {cause}", path.display())))?;
        text::say(&text::safe(&path.to_string_lossy()));
    }
    Ok(0)
}

pub fn write_new(path: &Path, content: &str) -> io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    let mode = if content.starts_with("#!") {
        0o777
    } else {
        0o666
    };
    File::options()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path)?
        .write_all(content.as_bytes())
}
