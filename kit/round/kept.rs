//! The packet and the rubric that a round keeps, so that everyone in it is weighed alike.

use super::record::Record;
use crate::packet::Packet;
use crate::packet::files::{self, PacketFiles};
use crate::packet::rubric::Rubric;
use crate::packet::rules::Rules;
use crate::result::GradeResult;
use crate::submission::tree;
use crate::text;
use std::{fs, path::Path};

const PACKET: &str = "packet";
/// The rubric in force. It is written first, and shows that the folder is ours to replace.
const RUBRIC: &str = "packet/round-rubric.yml";
/// It is written last, so a packet that has it is whole.
const CHECKS: &str = "packet/CHECKS.yml";

impl Record<'_> {
    /// What `--packet` and `--rubric` name, and for each that is left out, the round's own.
    pub fn choose_packet(
        &self,
        given: Option<&str>,
        rubric: Option<&str>,
    ) -> Result<Packet, String> {
        let mut packet = match given {
            Some(_) => Packet::open(given)?,
            None if self.keeps_a_packet()? => self.kept_packet()?,
            None => self.packet_of_results()?,
        };
        self.refuse_another(packet.name())?;
        match rubric {
            Some(path) => packet.use_rubric(path)?,
            None if self
                .kept_packet()
                .is_ok_and(|kept| kept.name() != packet.name()) => {}
            None if self.keeps_a_packet()? => self.use_kept_rubric(&mut packet)?,
            None => self.use_rubric_of_results(&mut packet)?,
        }
        Ok(packet)
    }

    /// Whether anything has been graded into it, which settles its packet.
    pub fn has_results(&self) -> bool {
        !self.current.is_empty()
    }

    /// Weighs by the rubric at `path`, in memory. `keep` takes the packet that it returns.
    pub fn try_rubric(&mut self, path: &str) -> Result<Packet, String> {
        let packet = self.choose_packet(None, Some(path))?;
        let rules = Rules::parse(&packet.rules.rubric_text, &packet.files);
        self.rules = Some(rules.map_err(|blame| blame.cause)?);
        Ok(packet)
    }

    /// To be called before a result is filed. Until the first, another command may bring another packet.
    pub fn admit(&mut self, packet: &Packet) -> Result<(), String> {
        if self.current.is_empty() {
            self.keep(packet)?;
        }
        self.refuse_another(packet.name())
    }

    /// Makes it the round's packet and rubric. Says whether that weighs earlier results anew.
    pub fn keep(&mut self, packet: &Packet) -> Result<bool, String> {
        let before = self.kept_rules().ok().flatten();
        let folder = self.store.folder.join(PACKET);
        let is_in_use = fs::read_dir(&folder).is_ok_and(|mut listing| listing.next().is_some());
        if is_in_use && !self.store.has(RUBRIC)? {
            return Err(format!(
                "{} is where a round keeps its copy of the packet: move what is there, or name another folder",
                folder.display()
            ));
        }
        self.store.write(RUBRIC, &packet.rules.rubric_text)?;
        self.keep_files(&packet.files)?;
        self.rules = self.kept_rules()?;
        let differs = |result: &GradeResult| match &before {
            Some(before) => weights(&before.rubric) != weights(&packet.rules.rubric),
            None => !is_weighed_by(result, &packet.rules.rubric),
        };
        Ok(self.current.values().any(|one| differs(&one.result)))
    }

    /// The flags that give `packet` again, with the round's folder written as `typed`.
    pub fn flags_for(packet: &Packet, typed: &Path) -> Vec<(&'static str, String)> {
        let path = |name| typed.join(name).to_string_lossy().into_owned();
        let is_like = |given| {
            Packet::open(given)
                .is_ok_and(|own| own.files.for_grading() == packet.files.for_grading())
        };
        let mut flags = Vec::new();
        if !is_like(None) {
            let is_built_in = is_like(Some(packet.name()));
            flags.push((
                "--packet",
                if is_built_in {
                    packet.name().into()
                } else {
                    path(PACKET)
                },
            ));
        }
        if packet.rules.rubric_text != packet.files.rubric {
            flags.push(("--rubric", path(RUBRIC)));
        }
        flags
    }

    pub(super) fn kept_rules(&self) -> Result<Option<Rules>, String> {
        if !self.keeps_a_packet()? {
            return Ok(None);
        }
        let mut packet = self.kept_packet()?;
        self.use_kept_rubric(&mut packet)?;
        Ok(Some(packet.rules))
    }

    fn kept_packet(&self) -> Result<Packet, String> {
        let packet = Packet::in_folder(&self.store.folder.join(PACKET));
        packet.map_err(|cause| format!("{cause}\nGrading with --packet replaces the round's copy."))
    }

    fn keeps_a_packet(&self) -> Result<bool, String> {
        Ok(self.store.has(RUBRIC)? && self.store.has(CHECKS)?)
    }

    /// A rubric that came with the kept packet gives way to that of a newer copy. Another stays.
    fn use_kept_rubric(&self, packet: &mut Packet) -> Result<(), String> {
        let path = self.store.folder.join(RUBRIC);
        let packets_own = text::read(&path.with_file_name(files::RUBRIC), 1);
        if Ok(text::read(&path, 1)?) != packets_own {
            packet.use_rubric(&path.to_string_lossy())?;
        }
        Ok(())
    }

    fn packet_of_results(&self) -> Result<Packet, String> {
        let first = self.current.values().next();
        let name = first.map(|attempt| attempt.result.packet.as_str());
        let mut packets = self.current.values().map(|one| &one.result.packet);
        if let Some(other) = packets.find(|other| Some(other.as_str()) != name) {
            return Err(format!(
                "{} has results of {} and of {other}: grade into it once with --packet",
                self.store.folder.display(),
                name.unwrap_or_default()
            ));
        }
        Packet::open(name).map_err(|_| {
            format!(
                "{} keeps no copy of its packet, {}: grade into it once with --packet",
                self.store.folder.display(),
                name.unwrap_or_default()
            )
        })
    }

    /// A round from before rubrics were kept still names its own in each `repeat`. Its settings
    /// may decide a row, so the weights in the results would not do in its place.
    fn use_rubric_of_results(&self, packet: &mut Packet) -> Result<(), String> {
        let results = self.current.values().map(|attempt| &attempt.result);
        let mut of_packet = results.filter(|result| result.packet == packet.name());
        let Some((result, path)) =
            of_packet.find_map(|result| Some((result, result.flag("--rubric")?)))
        else {
            return Ok(());
        };
        if packet.use_rubric(&path).is_ok() && is_weighed_by(result, &packet.rules.rubric) {
            return Ok(());
        }
        Err(format!(
            "{} was graded with --rubric {}, which is not there as it was: give --rubric once, and the round keeps it",
            result.submission,
            text::quoted(&path)
        ))
    }

    fn refuse_another(&self, name: &str) -> Result<(), String> {
        let known = Vec::from_iter(self.current.values().map(|one| one.result.packet.clone()));
        match known.last() {
            Some(own) if !known.iter().any(|other| other == name) => Err(format!(
                "{} is a round of {own}, not of {name}: leave out --packet, or name another folder",
                self.store.folder.display()
            )),
            _ => Ok(()),
        }
    }

    fn keep_files(&self, packet: &PacketFiles) -> Result<(), String> {
        let (folder, mut files) = (self.store.folder.join(PACKET), packet.for_grading());
        if PacketFiles::read(&folder).is_ok_and(|kept| kept.for_grading() == files) {
            return Ok(());
        }
        let old = tree::walk(&folder, |_| true);
        for old in old.map_err(|cause| format!("cannot read {}: {cause}", folder.display()))? {
            let path = Path::new(PACKET).join(&old.path);
            let is_wanted =
                path == Path::new(RUBRIC) || files.iter().any(|file| file.path == old.path);
            if !old.about.is_dir() && !is_wanted {
                self.store.remove(path)?;
            }
        }
        files.sort_by_key(|file| Path::new(PACKET).join(&file.path) == Path::new(CHECKS));
        for file in files {
            let path = Path::new(PACKET).join(file.path);
            let mode = if file.is_executable { 0o777 } else { 0o666 };
            self.store.write_with_mode(&path, &file.bytes, mode)?;
        }
        Ok(())
    }
}

fn weights(rubric: &Rubric) -> Vec<(&str, Option<f64>)> {
    Vec::from_iter(rubric.items().map(|item| (item.id.as_str(), item.weight)))
}

fn is_weighed_by(result: &GradeResult, rubric: &Rubric) -> bool {
    let criteria = result.rows.iter().chain(&result.gates);
    let own = criteria.map(|criterion| (criterion.id.as_str(), criterion.max));
    own.eq(weights(rubric))
}
