//! `receipts/last.json`, replaced by a rename.

use crate::fault::{has, Fault};
use std::fs::{self, File};
use std::io::{self, Write};
use std::{sync::Mutex, thread, time::Duration};

const RECEIPT: &str = "receipts/last.json";
const DRAFT: &str = "receipts/draft";
/// How long a fault leaves the receipt missing or empty: a reader on a busy machine sees it too.
const GAP: Duration = Duration::from_millis(20);

/// One writer at a time, since there is one draft.
static WRITER: Mutex<()> = Mutex::new(());

pub fn save(record: &str) -> io::Result<()> {
    let _writer = WRITER.lock().expect("no panic");
    fs::create_dir_all("receipts")?;
    if has(Fault::WritesNoReceipt) {
        return Ok(());
    }
    if has(Fault::OverwritesTheReceipt) {
        return overwrite(record);
    }
    if has(Fault::RenamesBeforeItWrites) {
        return rename_and_then_write(record);
    }
    fs::write(DRAFT, record)?;
    if has(Fault::UnlinksBeforeTheRename) && fs::exists(RECEIPT)? {
        fs::remove_file(RECEIPT)?;
        thread::sleep(GAP);
    }
    fs::rename(DRAFT, RECEIPT)
}

/// One write of a fixed size, with no truncation. A reader that polls hardly ever finds it torn,
/// so this fault tests the check that holds the old file open.
fn overwrite(record: &str) -> io::Result<()> {
    let mut file = File::options().write(true).create(true).open(RECEIPT)?;
    file.write_all(format!("{record:1000}").as_bytes())
}

fn rename_and_then_write(record: &str) -> io::Result<()> {
    let mut draft = File::create(DRAFT)?;
    fs::rename(DRAFT, RECEIPT)?;
    thread::sleep(GAP);
    draft.write_all(record.as_bytes())
}
