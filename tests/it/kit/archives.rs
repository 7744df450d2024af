use super::grade::{STATUS_SERVICE, grade_status};
use crate::support::{Folder, run};

fn python(folder: &Folder, script: &str) {
    run(folder
        .command("python3", &[])
        .args(["-c", &format!("import io, tarfile, zipfile\n{script}")]))
    .exits(0);
}

#[test]
#[ignore = "needs Python and unzip"]
fn archives_as_people_send_them_are_graded() {
    let folder = Folder::new();
    python(
        &folder,
        &format!(
            r##"
files = {{"Sample_Solution/run.sh": "\ufeff#!/bin/sh\r\nexec '{STATUS_SERVICE}'\r\n", "STATUS_NOTE.MD": "I stopped.".encode("utf-16")}}
with zipfile.ZipFile("mac é.zip", "w") as archive:
    archive.writestr("__MACOSX/._x", "junk")
    archive.writestr(".DS_Store", "junk")
    for name, content in files.items(): archive.writestr("my café/final/" + name, content)
with zipfile.ZipFile("-windows.ZIP", "w") as archive:
    for name, content in files.items():
        entry = zipfile.ZipInfo("work\\" + name.replace("/", "\\"))
        entry.create_system = 0
        archive.writestr(entry, content)
with zipfile.ZipFile("mac é.zip") as archive: archive.extractall("tree")
with tarfile.open("linux[1].tar.gz", "w:gz") as archive: archive.add("tree", ".")
import shutil; shutil.copy("mac é.zip", "mac [1].zip")
"##
        ),
    );
    let paths = [
        "mac é.zip",
        "mac [1].zip",
        "./-windows.ZIP",
        "linux[1].tar.gz",
    ];
    let ran = folder
        .takehome(
            &[
                &[
                    "grade",
                    "--packet",
                    "status-budget",
                    "--sandbox",
                    "off",
                    "--json",
                ][..],
                &paths,
            ]
            .concat(),
        )
        .exits(0);
    assert_eq!(
        ran.results()
            .iter()
            .filter(|result| result["points"] == 6)
            .count(),
        4
    );
}

#[test]
#[ignore = "needs Python and unzip"]
fn an_archive_that_is_too_large_or_reaches_outside_is_refused() {
    let folder = Folder::new();
    python(
        &folder,
        r#"
import os
with zipfile.ZipFile("up.zip", "w") as archive: archive.writestr("a/../../escaped", "x")
with zipfile.ZipFile("large.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive: archive.writestr("zeros", bytes(257 << 20))
with zipfile.ZipFile("many.zip", "w") as archive: [archive.writestr(str(n), "") for n in range(50001)]
with tarfile.open("absolute.tar.gz", "w:gz") as archive: archive.addfile(tarfile.TarInfo(os.path.abspath("escaped")))
with tarfile.open("link.tar.gz", "w:gz") as archive:
    link = tarfile.TarInfo("status_note.md")
    link.type, link.linkname = tarfile.SYMTYPE, os.path.abspath("private")
    archive.addfile(link)
open("cut.zip", "wb").write(open("up.zip", "rb").read()[:40])
"#,
    );
    let (outside, limit) = (
        "reaches outside the archive",
        "may unpack to 256 MiB in 50000 files at most",
    );
    for (name, words) in [
        ("up.zip", outside),
        ("absolute.tar.gz", outside),
        ("link.tar.gz", outside),
        ("large.zip", limit),
        ("many.zip", limit),
        ("cut.zip", "cannot open the archive"),
    ] {
        grade_status(&folder, &[name]).exits(3).says(words);
    }
    assert!(!folder.path("escaped").exists());
}

#[test]
fn a_link_out_of_a_folder_is_never_read() {
    let folder = Folder::new();
    folder
        .write("private", "hush")
        .sh("mkdir a; ln -s \"$PWD/private\" a/status_note.md; mkfifo a/pipe");
    assert!(
        !grade_status(&folder, &["a", "--json"])
            .exits(1)
            .text()
            .contains("hush")
    );
}
