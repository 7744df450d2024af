//! How to install, build and start a submission, worked out from its files.

pub mod cargo;
mod entry;
mod go;
mod java;
mod launchers;
mod node;
mod place;
mod python;
mod runtime;
pub mod shell;
mod way;

pub use launchers::sh;
pub use node::is_an_install;
pub use way::{BuildStep, Work};

use super::{GivenCommands, Site, file_kind, keep_best, site::unreadable, tree};
use crate::text::{first_word, joined, quoted};
use place::Place;
use runtime::Runtime;
use std::{io, path::Path};
use way::{Basis, Way};

pub const FOR_THE_CANDIDATE: &str = "If this is your own answer, add run.sh";

pub struct Start {
    /// Where the build runs, from the root.
    pub build_folder: String,
    pub build: Vec<BuildStep>,
    /// Our own steps for the compiler that `build.sh` calls. If that script fails, they tell an
    /// error in the code from a fetch that failed.
    pub plain_build: Vec<BuildStep>,
    /// Where the program runs, from the root.
    pub folder: String,
    /// `None` when the build prints it.
    pub run: Option<String>,
    /// All the shell text that a start runs, as far as we know it.
    pub launcher: String,
    /// The prompt does not promise this start, so it proves nothing if it does not work.
    pub is_guess: bool,
    pub runtimes: Vec<Runtime>,
}

impl Start {
    /// The command that starts it, after a build whose last step `printed` this.
    pub fn command(&self, printed: &str) -> String {
        let binary = Path::new(".").join(printed.lines().last().unwrap_or_default());
        let run = self.run.clone();
        run.unwrap_or_else(|| quoted(&binary.to_string_lossy()))
    }
}

/// `Ok(None)` is proof that there is nothing to run. `Err` is our failure to tell.
pub fn find(site: &Site, given: &GivenCommands) -> Result<Option<Start>, String> {
    let root = site.hand_in_path();
    let places = Place::all(&root, &site.handed_out).map_err(unreadable)?;
    let mut found = match given.run_in(&root) {
        Some(command) => Some(with_command(&root, &places, &command)),
        None => discover(&places)?,
    };
    if found.is_none()
        && let Some(path) = any_code(&root, &site.handed_out).map_err(unreadable)?
    {
        return Err(format!(
            "there is code, such as {path}, but no evident way to start it: give its command with --run\n{FOR_THE_CANDIDATE}."
        ));
    }
    if let (Some(start), Some(command)) = (&mut found, &given.build) {
        // The reviewer's command runs at the root, and Cargo must still name its binary.
        let naming = start.build.pop().filter(|_| start.run.is_none());
        start.build = vec![Work::Script.step(&at_root(&start.build_folder, command))];
        start.build.extend(naming);
        start.plain_build.clear();
    }
    Ok(found)
}

fn discover(places: &[Place]) -> Result<Option<Start>, String> {
    let mut found = Vec::new();
    for (index, place) in places.iter().enumerate() {
        found.extend(ways(place).into_iter().map(|way| (index, way)));
    }
    // What is certain comes before any guess, and then the solution's folder before the root.
    let rank = |(index, way): &(usize, Way)| (way.basis >= Basis::Recipe, *index, way.basis);
    keep_best(&mut found, rank);
    let Some(&(index, _)) = found.first() else {
        return Ok(None);
    };
    let (place, is_our_choice) = (&places[index], found.len() > 1);
    let mut ways = Vec::from_iter(found.into_iter().map(|(_, way)| way));
    keep_best(&mut ways, entry::unlikeliness);
    let [way] = &ways[..] else {
        return Err(ambiguous(&place.folder, &ways));
    };
    let mut start = plan(places, place, way);
    start.is_guess = is_our_choice || !entry::is_promised(place, way);
    Ok(Some(start))
}

/// Each way to start what is there, in every stack that we know.
fn ways(place: &Place) -> Vec<Way> {
    let mut ways = launchers::ways(place);
    let stacks = [cargo::ways, go::ways, java::ways, python::ways, node::ways];
    ways.extend(stacks.iter().flat_map(|stack| stack(place)));
    for (extension, interpreter) in [("rb", "ruby"), ("pl", "perl"), ("php", "php")] {
        let files = entry::points(place.sources(extension));
        let scripts = files.iter().map(|file| entry::script(file, interpreter));
        ways.extend(entry::ranked(scripts.collect()));
    }
    let recipe = ways.iter().find(|way| way.basis == Basis::Recipe);
    let recipe = recipe.map(|way| way.calls.clone()).unwrap_or_default();
    let has_rival = entry::has_rival(place);
    for way in &mut ways {
        // A recipe that gives the script arguments knows better than we do how to start it.
        let needs_arguments = recipe.contains(&format!("{} ", way.name));
        if way.basis == Basis::Script && (needs_arguments || has_rival) {
            way.basis = Basis::Guess;
        }
    }
    ways
}

/// The reviewer's own command, after whatever the submission needs installed.
fn with_command(root: &Path, places: &[Place], command: &str) -> Start {
    let has_build = |place: &&Place| place.has_manifest() || place.file("build.sh").is_some();
    let place = places.iter().find(has_build).unwrap_or(&places[0]);
    let way = Way::new("--run", Basis::RunSh, command).calling(command);
    let mut start = plan(places, place, &way);
    start.folder.clear();
    // With `cd FOLDER && REST`, that folder is where its files will be looked for.
    if let Some((folder, rest)) = command.strip_prefix("cd ").map(first_word)
        && let Some(rest) = rest.strip_prefix(" && ")
        && !tree::leaves_root(folder.as_ref())
        && root.join(&folder).is_dir()
    {
        (start.folder, start.run) = (folder, Some(rest.into()));
    }
    start
}

fn plan(places: &[Place], place: &Place, way: &Way) -> Start {
    let mut calls = launchers::with_named_scripts(place, way.calls.clone());
    if shell::calls(&calls, "npm") {
        calls += &format!("\n{}", node::script(place, "start").unwrap_or_default());
    }
    let launcher = format!("{}\n{calls}", way.run.as_deref().unwrap_or_default());
    let mut build = launchers::build_sh(place).unwrap_or_else(|| installs(places, place, &calls));
    let plain_build = plain_build(place, &build).unwrap_or_default();
    // What we are going to run must be built in our way, whatever else has been done.
    build.extend(way.build.clone());
    let steps = joined(way.build.iter().map(BuildStep::text), "\n");
    Start {
        build_folder: place.folder.clone(),
        build,
        plain_build,
        folder: way.folder.clone().unwrap_or(place.folder.clone()),
        run: way.run.clone(),
        is_guess: false,
        runtimes: Runtime::all(place, &format!("{steps}\n{launcher}")),
        launcher,
    }
}

/// `None` unless one compiler is all that the script fetches with, and has one thing to build.
fn plain_build(place: &Place, build: &[BuildStep]) -> Option<Vec<BuildStep>> {
    let script = build.iter().find(|step| step.work == Work::Script)?;
    let ways = match shell::installers(&script.calls)[..] {
        ["cargo"] => cargo::ways(place),
        ["go"] => go::ways(place),
        ["mvn" | "mvnw"] => java::ways(place),
        _ => return None,
    };
    (ways.len() == 1).then(|| ways[0].build.clone())
}

/// Fetches the packages that are listed, and compiles what the launcher would otherwise compile
/// within its time to start.
fn installs(places: &[Place], place: &Place, launcher: &str) -> Vec<BuildStep> {
    let mut steps = cargo::warm_up(launcher);
    steps.extend(go::warm_up(place, launcher));
    steps.extend(java::warm_up(place, launcher));
    let root = places.iter().find(|other| other.folder.is_empty());
    for install in [python::install, node::install] {
        let own = install(place, launcher);
        // Packages may be listed at the root, for code that is in the solution's folder.
        if let Some(root) = root.filter(|_| own.is_empty()) {
            for mut step in install(root, launcher) {
                step.command = at_root(&place.folder, &step.command);
                steps.push(step);
            }
        }
        steps.extend(own);
    }
    steps.extend(python::warm_up(place, launcher));
    steps
}

/// `command`, to be run at the root by a shell that is in `folder`.
fn at_root(folder: &str, command: &str) -> String {
    let way_up = "../".repeat(Path::new(folder).iter().count());
    format!("cd {way_up}. && {command}")
}

/// Gives the reviewer the flags that choose each of `ways`.
pub fn ambiguous(folder: &str, ways: &[Way]) -> String {
    let names = joined(ways.iter().map(|way| way.name.as_str()), ", ");
    let flags = joined(ways.iter().map(|way| flags_for(folder, way)), "\nor with ");
    format!("it could be started from any of {names}: choose with {flags}\n{FOR_THE_CANDIDATE}.")
}

fn flags_for(folder: &str, way: &Way) -> String {
    let there = |command: &str| match folder {
        "" => quoted(command),
        folder => quoted(&format!("cd {} && {command}", quoted(folder))),
    };
    let run = there(way.run.as_deref().unwrap_or("cargo run --quiet --"));
    match way.build.iter().find(|step| step.work == Work::Compile) {
        Some(step) => format!("--build {} --run {run}", there(&step.command)),
        None => format!("--run {run}"),
    }
}

/// The path of a file that may be a program or its source.
fn any_code(root: &Path, handed_out: &[String]) -> io::Result<Option<String>> {
    for tree::TreeEntry { path, .. } in file_kind::own_files(root)? {
        let text = place::small_text(&root.join(&path))?;
        let is_program = file_kind::is_program(&root.join(&path))?;
        // The answer may have been written into the stand-in.
        let is_source = file_kind::is_code(&path) || file_kind::is_named_as_stand_in(&path);
        let is_ours = file_kind::is_ours(&path, &text, handed_out);
        if !is_ours && (is_source || is_program || tree::name(&path) == "Makefile") {
            return Ok(Some(path.display().to_string()));
        }
    }
    Ok(None)
}
