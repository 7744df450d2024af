//! Takes what lay beside a wrapper, such as a document or `.git`, along into the hand-in.

use crate::submission::{solution_folder, tree};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The hand-in's own file keeps its place. A namesake goes to `docs`, where a check still finds
/// it if the hand-in's own is only the untouched outline.
pub fn take_along(paths: &[PathBuf], root: &Path) -> io::Result<()> {
    let solution = root.join(solution_folder(root)?);
    for path in paths {
        let name = path.file_name().unwrap_or_default();
        let is_in = |folder: &Path| {
            let found = tree::find(folder, &name.to_string_lossy());
            folder.join(name).symlink_metadata().is_ok() || matches!(found, Ok(Some(_)))
        };
        let would_hide = path.is_file() && is_in(&solution);
        let mut folder = root.to_owned();
        if would_hide || is_in(root) {
            let numbered = (2..).map(|number| format!("docs-{number}"));
            let spares = ["docs".to_owned()].into_iter().chain(numbered);
            folder = spares
                .map(|spare| root.join(spare))
                .find(|spare| !spare.is_symlink() && !spare.is_file() && !is_in(spare))
                .expect("the numbers do not end");
            fs::create_dir_all(&folder)?;
        }
        fs::rename(path, folder.join(name))?;
    }
    Ok(())
}
