//! Mends what an editor or an archive did to a script on its way here.

use crate::submission::{file_kind, hand_in::MAX_FILE_MIB, tree};
use crate::text;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Gives scripts back their run bit, and takes away the BOM and CRLF that a shell chokes on.
pub fn mend(root: &Path) -> io::Result<()> {
    let entries = tree::walk(root, |folder| !file_kind::is_bulky(folder))?;
    for entry in entries.iter().filter(|entry| entry.about.is_file()) {
        let path = root.join(&entry.path);
        let mut start = Vec::new();
        File::open(&path)?.take(8).read_to_end(&mut start)?;
        let is_script = text::decode(&start).starts_with("#!")
            || tree::name(&path).to_lowercase().ends_with(".sh");
        if is_script && entry.about.len() <= MAX_FILE_MIB << 20 {
            let script = text::decode(&fs::read(&path)?);
            if !script.contains('\u{fffd}') {
                fs::write(&path, script)?;
            }
        }
        if is_script || start.starts_with(b"\x7fELF") {
            fs::set_permissions(&path, Permissions::from_mode(0o755))?;
        }
    }
    Ok(())
}
