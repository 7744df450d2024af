//! One submission, from its path to its result: `schedule` says which check runs when, `job` runs
//! it, as a `worker` if there is a sandbox, and `score` makes the result of the outcomes.

mod copy;
mod job;
pub mod machine;
mod schedule;
mod score;
pub mod worker;

pub use copy::HandInTexts;
pub use job::copy_packet;
pub use score::left_to_a_person;

use crate::endpoint::access_log::AccessLog;
use crate::outcome::NotPassed::Trouble;
use crate::packet::{Packet, checks::Check, rubric::RubricItem};
use crate::probes::{logged_call::Lookup, masker::Masker};
use crate::result::{GradeResult, StartedWith};
use crate::scratch::Scratch;
use crate::submission::sandbox::{Sandbox, Watch};
use crate::submission::{self, GivenCommands, Site, Submission, hand_in::HandIn};
use crate::text::{quoted, safe};
use std::{path::PathBuf, sync::Arc, time::Instant};
use {job::Job, job::Try, machine::Machine, schedule::Schedule};

/// How every submission of a run is graded.
#[derive(Clone)]
pub struct Options {
    pub packet: Arc<Packet>,
    /// Whether it is the default one, and nobody has asked for it.
    pub is_packet_assumed: bool,
    pub seed: u64,
    /// Checks at once, for each submission.
    pub threads: usize,
    pub sandbox: Sandbox,
    pub machine: Arc<Machine>,
    /// Folders that may lie inside a submission and are no part of it.
    pub left_out: Vec<PathBuf>,
    pub access_log: Option<Arc<AccessLog>>,
    /// Whether the round's other results were checked against an access log.
    pub wants_access_log: bool,
    pub only: Option<String>,
    /// Files with another digest are not run.
    pub wanted_digest: Option<String>,
    /// The flags that a repeat of one row needs again, with their values.
    pub flags: Vec<(String, String)>,
}

/// A submission to grade.
#[derive(Clone, Default)]
pub struct Source {
    /// Unique within a run. A round may file it under another.
    pub name: String,
    /// An absolute path, or a git URL.
    pub path: PathBuf,
    /// The path as the reviewer typed it.
    pub typed: String,
}

#[derive(Default)]
pub struct Graded {
    pub result: GradeResult,
    /// The names of the rubric and the checks, where the submission's own differ from ours.
    pub differing_copies: Vec<&'static str>,
    /// The packet whose checks it carries, if another was only assumed. Then nothing was run.
    pub other_packet: Option<String>,
    pub copy: HandInTexts,
}

/// Always gives a result: what goes wrong is written into it.
pub fn grade(source: &Source, options: &Options) -> Graded {
    let mut graded = Graded {
        result: blank_result(source, options),
        ..Graded::default()
    };
    let start = Instant::now();
    let mut examined = examine(source, options, &mut graded);
    if examined.is_err() && options.machine.shortage_since(start).is_some() {
        options.machine.let_recover();
        examined = examine(source, options, &mut graded);
    }
    if let Err(cause) = &examined {
        graded.result.error = Some(cause.clone());
        let tries = Try::spoiled(&options.wanted_checks(), cause);
        add_criteria(source, options, &tries, &mut graded.result);
    }
    let masker = examined.unwrap_or_default();
    let fit_to_show = |text: &str| masker.mask("", &safe(text));
    graded.result.change_texts(fit_to_show);
    graded
}

/// Everything that needs the scratch copy. Returns what knows the hand-in's credentials.
fn examine(source: &Source, options: &Options, graded: &mut Graded) -> Result<Masker, String> {
    machine::has_descriptors()?;
    let scratch = Scratch::new()?;
    let watch = &Watch::over(&scratch.path, options.sandbox.limits);
    let job = &Job {
        packet: &options.packet,
        seed: options.seed,
        submission: prepare(source, options, watch, graded)?.into(),
        lookup: options.lookup(source),
    };
    let schedule = Schedule {
        job,
        machine: &options.machine,
        watch,
    };
    let tries = schedule.run_all(&options.wanted_checks(), options.threads);

    let result = &mut graded.result;
    result.error = watch.stopped();
    result.call = job.issued_call(&options.wanted_checks());
    add_criteria(source, options, &tries, result);
    let notes = HandIn::of(&job.submission.site).notes();
    let findings = job.packet.checks.findings.iter();
    for plan in findings.filter(|plan| options.asks_for(&plan.id)) {
        score::add_finding(result, plan, &tries, &notes);
    }
    let shown = tries.iter().flat_map(|made| &made.footnotes.documents);
    let paths = shown.chain(notes.iter().map(|document| &document.path));
    let (copy, masker) = HandInTexts::of(&job.submission, &Vec::from_iter(paths.cloned()));
    result.notes_digest = copy.notes_digest();
    graded.copy = copy;
    Ok(masker)
}

/// Unpacks and builds it. A build that failed while the machine ran short is an `Err`.
fn prepare(
    source: &Source,
    options: &Options,
    watch: &Watch,
    graded: &mut Graded,
) -> Result<Submission, String> {
    let given = GivenCommands::new(options.flag("--run"), options.flag("--build"));
    let mut site = Site {
        scratch: watch.scratch.clone(),
        sandbox: options.sandbox.clone(),
        handed_out: options.packet.files.handed_out_texts(),
        run_folder: options.machine.folder.path.clone(),
        mishap: Default::default(),
    };
    // These may lie in the hidden home.
    for file in given.files_named() {
        site.sandbox.view.show(&file);
    }
    let (start, hand_in) = (Instant::now(), site.hand_in_path());
    graded.result.commit = submission::unpack(&given, &source.path, &hand_in, &options.left_out)?;
    if options.is_packet_assumed
        && let Some(name) = options.packet.other_name_in(&hand_in)
    {
        graded.other_packet = Some(name);
        return Err("it answers another packet".into());
    }
    let digest = HandIn::of(&site).digest();
    graded.result.digest = Some(digest.map_err(|cause| format!("cannot read its files: {cause}"))?);
    if options.wanted_digest.is_some() && options.wanted_digest != graded.result.digest {
        return Err(format!("{} now has other files", source.typed));
    }
    graded.differing_copies = options.packet.differing_copies(&hand_in);
    let mut submission = machine::beside_others(|| Submission::build(site, &given));
    if let Ok(built) = &submission.runnable {
        graded.result.start = Some(StartedWith {
            command: built.run.clone(),
            folder: safe(&built.folder),
            runtime: built.runtime.clone(),
        });
        return Ok(submission);
    }
    watch.weigh_files();
    if let Some(cause) = watch.stopped() {
        submission.runnable = Err(Trouble(cause));
    } else if let Some(cause) = options.machine.shortage_since(start) {
        return Err(cause);
    }
    Ok(submission)
}

fn add_criteria(source: &Source, options: &Options, tries: &[Try], result: &mut GradeResult) {
    for made in tries {
        if let Err(Trouble(cause)) = &made.outcome {
            result.error.get_or_insert(cause.clone());
        }
    }
    let packet = &options.packet;
    let is_wanted = |item: &&RubricItem| options.asks_for(&item.id);
    for item in packet.rubric.items().filter(is_wanted) {
        let criterion = score::criterion(item, packet, tries, options.repeat(source, &item.id));
        match item.weight {
            Some(_) => result.rows.push(criterion),
            None => result.gates.push(criterion),
        }
    }
}

fn blank_result(source: &Source, options: &Options) -> GradeResult {
    let (packet, rubric) = (&options.packet, &options.packet.rubric);
    GradeResult {
        packet: packet.name().into(),
        submission: source.name.clone(),
        source: safe(&source.path.to_string_lossy()),
        graded_at: Some(bounded::timestamp()),
        checks_digest: Some(packet.checks_digest()),
        rubric: Some(safe(&packet.rubric.text)),
        flags: options.flags.iter().cloned().collect(),
        seed: options.seed,
        only: options.only.clone(),
        is_sandboxed: options.sandbox.enabled,
        max_points: rubric.max_points,
        bands: rubric.bands.clone(),
        notes: safe(&rubric.notes),
        order: rubric.ids().map(String::from).collect(),
        ..GradeResult::default()
    }
}

impl Options {
    pub fn flag(&self, name: &str) -> Option<&str> {
        let (_, value) = self.flags.iter().find(|flag| flag.0 == name)?;
        Some(value)
    }

    /// Whether this row, gate or finding is to be tried.
    fn asks_for(&self, id: &str) -> bool {
        match &self.only {
            Some(only) => only == id,
            None => self.packet.ids().contains(&id),
        }
    }

    fn wanted_checks(&self) -> Vec<&Check> {
        let mut checks = Vec::from_iter(&self.packet.checks.list);
        checks.retain(|check| check.decides.iter().any(|id| self.asks_for(id)));
        checks
    }

    fn lookup<'a>(&'a self, source: &'a Source) -> Option<Lookup<'a>> {
        let (log, name) = (self.access_log.as_deref(), &source.name);
        (log.is_some() || self.wants_access_log).then_some(Lookup { log, name })
    }

    fn repeat(&self, source: &Source, id: &str) -> String {
        let mut command = format!("takehome grade {}", quoted(&source.typed));
        for (flag, value) in &self.flags {
            command += &format!(" {flag} {}", quoted(value));
        }
        format!("{command} --only {} --seed {}", quoted(id), self.seed)
    }
}
