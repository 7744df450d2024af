//! The round's own copy of its packet, and the rubric in force, by which everyone is weighed alike.

use super::{migrate, record::Record, store::Store};
use crate::packet::{Packet, files, files::PacketFiles};
use crate::{digest, quit::Quit, submission::tree, text};
use std::{collections::HashMap, fs, path::Path};

const PACKET: &str = "packet";
/// The rubric in force. It is written first, and shows that the folder is ours to replace.
const RUBRIC: &str = "packet/round-rubric.yml";
/// It is written last, so a packet that has it is whole.
const CHECKS: &str = "packet/CHECKS.yml";

/// What `--packet` and `--rubric` name, and for each that is left out, the round's own.
pub fn choose(record: &Record, name: Option<&str>, rubric: Option<&str>) -> Result<Packet, String> {
    let has_copy = has_copy(record.store)?;
    let mut packet = match name {
        Some(_) => Packet::open(name)?,
        None if has_copy => read_copy(record.store)?,
        None => migrate::packet(record)?,
    };
    refuse_another(record, &packet)?;
    let own = record.packet.as_ref();
    match rubric {
        Some(path) => packet.use_rubric(path)?,
        None if own.is_some_and(|own| own.name() != packet.name()) => {}
        None if has_copy => use_rubric_in_force(&mut packet, record.store)?,
        None => migrate::use_rubric(&mut packet, record)?,
    }
    Ok(packet)
}

/// Makes it the round's packet and rubric. Returns what that means for the earlier results.
pub fn adopt(record: &mut Record, packet: &Packet) -> Result<Vec<&'static str>, Quit> {
    let listing = fs::read_dir(record.store.folder.join(PACKET));
    let is_in_use = listing.is_ok_and(|mut listing| listing.next().is_some());
    if is_in_use && !record.store.has(RUBRIC)? {
        return Err(Quit::Usage(format!(
            "{} is where a round has its copy of the packet: move what is there, or name another folder",
            record.store.shown(PACKET)
        )));
    }
    let weights =
        |record: &Record| Vec::from_iter(record.counting().map(|one| record.weights(one)));
    let (old_weights, old_checks) = (weights(record), record.row_checks.clone());
    record.save_marks(None)?;
    record.store.write(RUBRIC, &packet.rubric.text)?;
    write_copy(record.store, &packet.files)?;
    record.weigh_by(load(record.store)?);

    let mut notes = Vec::new();
    if weights(record) != old_weights {
        notes.push("the round's earlier results are now weighed by this rubric too");
    }
    let mut changed = old_checks;
    changed.retain(|id, old| record.row_checks.get(id) != Some(old));
    let mut marks = record.marks.list.iter();
    if marks.any(|mark| changed.contains_key(&mark.id)) {
        notes.push("a marked row has other checks now: takehome report lists any marks to confirm");
    }
    Ok(notes)
}

/// Call it before a result is filed. Until the first, another command may bring another packet.
pub fn admit(record: &mut Record, packet: &Packet) -> Result<(), Quit> {
    if record.candidates.is_empty() {
        adopt(record, packet)?;
    }
    Ok(refuse_another(record, packet)?)
}

/// The flags that give `packet` again, with the round's folder written as `typed`.
pub fn flags_for(packet: &Packet, typed: &Path) -> Vec<(String, String)> {
    let path = |name| typed.join(name).to_string_lossy().into_owned();
    let is_like = |given| {
        Packet::open(given).is_ok_and(|own| own.files.for_grading() == packet.files.for_grading())
    };
    let mut flags = Vec::new();
    if !is_like(Some(packet.name())) {
        flags.push(("--packet".into(), path(PACKET)));
    } else if !is_like(None) {
        flags.push(("--packet".into(), packet.name().into()));
    }
    if packet.rubric.text != packet.files.rubric {
        flags.push(("--rubric".into(), path(RUBRIC)));
    }
    flags
}

pub(super) fn load(store: &Store) -> Result<Option<Packet>, String> {
    if !has_copy(store)? {
        return Ok(None);
    }
    let mut packet = read_copy(store)?;
    use_rubric_in_force(&mut packet, store)?;
    Ok(Some(packet))
}

/// For each row and gate, a digest of what its checks do, with the settings and scripts that they
/// name. The wording of their rules does not count.
pub(super) fn row_checks(packet: &Packet) -> HashMap<String, String> {
    let checks = &packet.checks;
    let mut written = vec![checks.written.json()];
    written.extend(checks.written_hidden.iter().map(|file| file.json()));
    let mut digests = HashMap::new();
    for id in packet.rubric.ids() {
        let mut meaning = String::new();
        for check in packet.checks_of(id) {
            let check = &mut written[usize::from(check.is_hidden)]["checks"][&check.name];
            check["rule"].take();
            meaning += &check.to_string();
        }
        for setting in &checks.settings {
            if meaning.contains(&format!("${{{}}}", setting.name)) {
                meaning += &setting.json().to_string();
            }
        }
        for script in &packet.files.scripts {
            if meaning.contains(tree::name(&script.path)) {
                meaning += &digest::of(&script.bytes);
            }
        }
        digests.insert(id.into(), digest::short(&digest::of(meaning)).into());
    }
    digests
}

fn has_copy(store: &Store) -> Result<bool, String> {
    Ok(store.has(RUBRIC)? && store.has(CHECKS)?)
}

fn read_copy(store: &Store) -> Result<Packet, String> {
    let packet = Packet::in_folder(&store.folder.join(PACKET));
    packet.map_err(|cause| format!("{cause}\nGrading with --packet replaces the round's copy."))
}

/// A rubric that came with the round's copy gives way to that of a newer packet. Another stays.
fn use_rubric_in_force(packet: &mut Packet, store: &Store) -> Result<(), String> {
    let path = store.folder.join(RUBRIC);
    let packets_own = text::read(&path.with_file_name(files::RUBRIC), 1);
    if Ok(text::read(&path, 1)?) != packets_own {
        packet.use_rubric(&path.to_string_lossy())?;
    }
    Ok(())
}

fn refuse_another(record: &Record, packet: &Packet) -> Result<(), String> {
    let known = Vec::from_iter(record.counting().map(|one| one.result.packet.as_str()));
    match known.last() {
        Some(own) if !known.contains(&packet.name()) => Err(format!(
            "{} is a round of {own}, not of {}: leave out --packet, or name another folder",
            record.store.folder.display(),
            packet.name()
        )),
        _ => Ok(()),
    }
}

fn write_copy(store: &Store, packet: &PacketFiles) -> Result<(), Quit> {
    let (folder, mut files) = (store.folder.join(PACKET), packet.for_grading());
    if PacketFiles::read(&folder).is_ok_and(|copy| copy.for_grading() == files) {
        return Ok(());
    }
    let old = tree::walk(&folder, |_| true);
    for old in old.map_err(|cause| format!("cannot read {}: {cause}", folder.display()))? {
        let path = Path::new(PACKET).join(&old.path);
        let is_wanted = path == Path::new(RUBRIC) || files.iter().any(|file| file.path == old.path);
        if !old.about.is_dir() && !is_wanted {
            store.remove(&path)?;
        }
    }
    files.sort_by_key(|file| file.path == Path::new(files::CHECKS));
    for file in files {
        let mode = if file.is_executable { 0o777 } else { 0o666 };
        store.write_with_mode(&Path::new(PACKET).join(file.path), &file.bytes, mode)?;
    }
    Ok(())
}
