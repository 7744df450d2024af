//! `takehome report`: the page and the spreadsheet, from results and marks. It runs nothing.

use super::{Quit, args::Args};
use crate::round::{self, marks::Marks, store};
use crate::text;
use std::{fs::File, path::Path};

pub fn command(args: &Args) -> Result<u8, Quit> {
    let folder = args.operand()?.ok_or(Quit::Usage(
        "name the folder that takehome grade --out wrote".into(),
    ))?;
    let folder = Path::new(folder);
    let results = store::results(folder).map_err(Quit::Usage)?;
    // Two reviewers may mark at once. Where locks do not work, the later one wins.
    let lock = File::open(folder.join("results")).and_then(|handle| handle.lock().map(|()| handle));
    let mut marks = Marks::load(folder).map_err(Quit::Usage)?;
    let given = args.all("--mark");
    for mark in &given {
        marks.set(mark, &results).map_err(Quit::Usage)?;
    }
    if !given.is_empty() {
        marks.save(folder).map_err(Quit::Trouble)?;
    }
    let results = round::rebuild(folder).map_err(Quit::Trouble)?;
    drop(lock);
    text::say(&text::safe(&round::text::table(&results)));
    announce(folder);
    Ok(0)
}

pub fn announce(folder: &Path) {
    text::note(&text::safe(&format!(
        "The report is {}",
        folder.join(round::PAGE).display()
    )));
}
