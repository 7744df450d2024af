//! Mends what an editor or an archive did to a script on its way here.

use crate::submission::{file_kind, tree};
use crate::text;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Gives scripts back their run bit, and takes away the BOM and CRLF that a shell chokes on.
pub fn mend(root: &Path) -> io::Result<()> {
    let entries = tree::walk(root, |folder| !file_kind::is_bulky(folder))?;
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
