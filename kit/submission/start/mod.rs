//! How to install, build and start a submission, worked out from its files.

pub mod cargo;
mod entry;
mod go;
mod java;
mod launchers;
mod node;
mod place;
mod python;
pub mod shell;
mod stacks;
mod way;

pub use launchers::sh;
pub use place::{is_code, is_solution, solution_folder};
pub use stacks::{Runtime, TOOL_SETTINGS};
pub use way::{BuildStep, Work};

use super::{file_kind, mishaps::unreadable, stand_in, tree};
use crate::text::{self, quoted};
use place::{Place, SourceFile};
use stacks::STACKS;
use std::path::Path;
use way::{Basis, Way};

const FOR_THE_CANDIDATE: &str = "If this is your own answer, add run.sh";

pub struct Start {
    /// Where the build runs, from the root.
    pub build_folder: String,
    pub build: Vec<BuildStep>,
    /// Our own steps for the compiler that `build.sh` calls. If that script fails, they tell an
    /// error in the code from a fetch that failed.
    pub plain_build: Vec<BuildStep>,
    /// Whether the build fills `node_modules`, so that one which was handed in can be left out.
    pub fills_node_modules: bool,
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

    /// The reviewer's command runs at the root, and Cargo must still name its binary.
    pub fn replace_build(&mut self, command: &str) {
        let naming = self.build.pop().filter(|_| self.run.is_none());
        let at_root = format!("cd {} && {command}", way_up(&self.build_folder));
        self.build = vec![BuildStep::new(Work::Script, &at_root)];
        self.build.extend(naming);
        self.plain_build.clear();
        self.fills_node_modules = node::is_installed_by(command);
    }
}

/// `Ok(None)` is proof that there is nothing to run. `Err` is our failure to tell.
pub fn discover(root: &Path, handed_out: &[String]) -> Result<Option<Start>, String> {
    let places = Place::all(root, handed_out)?;
    let mut ways = Vec::new();
    for (index, place) in places.iter().enumerate() {
        let found = Vec::from_iter(STACKS.iter().flat_map(|stack| (stack.ways)(place)));
        let recipe = found.iter().find(|way| way.basis == Basis::Recipe);
        let recipe = recipe.map(|way| way.calls.clone()).unwrap_or_default();
        let has_rival = entry::has_rival(place);
        for mut way in found {
            // A recipe that gives the script arguments knows better than we do how to start it.
            let needs_arguments = recipe.contains(&format!("{} ", way.name));
            if way.basis == Basis::Script && (needs_arguments || has_rival) {
                way.basis = Basis::Guess;
            }
            ways.push((index, way));
        }
    }
    // What is certain comes before any guess, and then the solution's folder before the root.
    let rank = |(index, way): &(usize, Way)| (way.basis >= Basis::Recipe, *index, way.basis);
    let Some(best) = ways.iter().map(rank).min() else {
        return nothing_to_run(root, handed_out);
    };
    ways.retain(|way| rank(way) == best);
    let place = &places[best.1];
    let (ways, is_our_choice) = entry::likeliest(ways.into_iter().map(|way| way.1).collect());
    match &ways[..] {
        [way] => Ok(Some(Start {
            is_guess: is_our_choice || !entry::is_promised(place, way),
            ..plan(&places, place, way)
        })),
        _ => Err(ambiguous(&place.folder, &ways)),
    }
}

/// The reviewer's own command, after whatever the submission needs installed.
pub fn with_command(root: &Path, command: &str, handed_out: &[String]) -> Result<Start, String> {
    let places = Place::all(root, handed_out)?;
    let has_build = |place: &&Place| place.has_manifest() || place.text("build.sh").is_some();
    let place = places.iter().find(has_build).unwrap_or(&places[0]);
    let way = Way::launched("--run", Basis::RunSh, command, command);
    let planned = plan(&places, place, &way);
    // The folder that it moves to is where its files will be looked for.
    let moved = after_cd(command)
        .filter(|(folder, _)| !tree::leaves_root(folder.as_ref()) && root.join(folder).is_dir());
    let (folder, run) = moved.unwrap_or((String::new(), command));
    Ok(Start {
        folder,
        run: Some(run.into()),
        ..planned
    })
}

/// The folder and the rest of a command of the form `cd FOLDER && REST`.
fn after_cd(command: &str) -> Option<(String, &str)> {
    let (folder, rest) = crate::text::first_word(command.strip_prefix("cd ")?);
    Some((folder, rest.strip_prefix(" && ")?))
}

fn plan(places: &[Place], place: &Place, way: &Way) -> Start {
    let mut calls = launchers::with_named_scripts(place, way.calls.clone());
    if shell::calls(&calls, "npm") {
        calls += &format!("\n{}", node::script(place, "start").unwrap_or_default());
    }
    let launcher = format!("{}\n{calls}", way.run.as_deref().unwrap_or_default());
    let mut build = match place.file("build.sh") {
        Some(script) => own_build(place, script),
        None => installs(places, place, &calls),
    };
    let plain_build = plain_build(place, &build);
    // What we are going to run must be built in our way, whatever else has been done.
    build.extend(way.build.clone());
    let fills_node_modules = build.iter().any(|step| node::is_installed_by(&step.text()));
    Start {
        build_folder: place.folder.clone(),
        build,
        plain_build,
        fills_node_modules,
        folder: if way.is_run_from_root {
            String::new()
        } else {
            place.folder.clone()
        },
        run: way.run.clone(),
        is_guess: false,
        runtimes: Runtime::all(place, way, &launcher),
        launcher,
    }
}

fn own_build(place: &Place, script: &SourceFile) -> Vec<BuildStep> {
    let calls = launchers::with_named_scripts(place, launchers::commands(script));
    let mut steps = Vec::new();
    if script.text.contains("pip") || calls.contains("pip") {
        steps.push(BuildStep::new(Work::Install, python::MAKE_VENV));
    }
    let command = launchers::script_command(&script.path, &script.text);
    steps.push(BuildStep::script(&command, &calls));
    steps
}

/// Empty unless one compiler is all that the script fetches with, and has one thing to build.
fn plain_build(place: &Place, build: &[BuildStep]) -> Vec<BuildStep> {
    let Some(script) = build.iter().find(|step| step.work == Work::Script) else {
        return Vec::new();
    };
    let [tool] = shell::installers(&script.calls)[..] else {
        return Vec::new();
    };
    let stacks = STACKS.iter().filter(|stack| stack.tools.contains(&tool));
    match &Vec::from_iter(stacks.flat_map(|stack| (stack.ways)(place)))[..] {
        [way] => way.build.clone(),
        _ => Vec::new(),
    }
}

fn installs(places: &[Place], place: &Place, launcher: &str) -> Vec<BuildStep> {
    let root = places.iter().find(|other| other.folder.is_empty());
    let mut steps = Vec::new();
    for stack in &STACKS {
        let mut own = (stack.install)(place, launcher);
        // Packages may be listed at the root, for code that is in the solution's folder.
        if let Some(root) = root
            && own.is_empty()
        {
            own = (stack.install)(root, launcher);
            for step in &mut own {
                step.command = format!("cd {} && {}", way_up(&place.folder), step.command);
            }
        }
        steps.extend(own);
        steps.extend((stack.warm_up)(place, launcher));
    }
    steps
}

/// From `folder` to the root.
fn way_up(folder: &str) -> String {
    "../".repeat(Path::new(folder).iter().count()) + "."
}

/// Gives the reviewer the flags that choose each of `ways`.
pub fn ambiguous(folder: &str, ways: &[Way]) -> String {
    let names = Vec::from_iter(ways.iter().map(|way| way.name.as_str()));
    let flags = Vec::from_iter(ways.iter().map(|way| flags_for(folder, way)));
    format!(
        "it could be started from any of {}: choose with {}\n{FOR_THE_CANDIDATE}.",
        names.join(", "),
        flags.join("\nor with ")
    )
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

fn nothing_to_run(root: &Path, handed_out: &[String]) -> Result<Option<Start>, String> {
    let entries = tree::walk(root, |folder| !file_kind::is_bulky(folder)).map_err(unreadable)?;
    for entry in entries.iter().filter(|entry| entry.about.is_file()) {
        let is_large = entry.about.len() > 1 << 20;
        let text = if is_large {
            String::new()
        } else {
            text::read(&root.join(&entry.path), 1)?
        };
        if stand_in::is_untouched(&entry.path, &text, handed_out) {
            continue;
        }
        let is_program = text.starts_with("#!") || text.starts_with("\x7fELF");
        // The answer may have been written into the stand-in.
        let is_source = is_code(&entry.path) || stand_in::has_its_name(&entry.path);
        if is_source || is_program || tree::name(&entry.path) == "Makefile" {
            return Err(format!(
                "there is code, such as {}, but no evident way to start it: give its command with --run\n{FOR_THE_CANDIDATE}.",
                entry.path.display()
            ));
        }
    }
    Ok(None)
}

/// For a start that was a guess and did not work.
pub fn blame_the_guess(run: &str, what_happened: &str) -> String {
    format!(
        "we could only guess that it starts with {run}, and that did not work: give its command with --run\n{FOR_THE_CANDIDATE}.\n{what_happened}"
    )
}
