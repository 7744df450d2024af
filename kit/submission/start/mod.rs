//! How to install, build and start a submission, worked out from its files.

mod entry;
mod go;
mod java;
mod launchers;
mod node;
mod place;
mod python;
mod stacks;

pub use stacks::{Runtime, TOOL_SETTINGS};

use super::{file_kind, mishaps::unreadable, stand_in, tree};
use crate::text::{self, quoted};
use place::{Place, SourceFile};
use stacks::{Basis, STACKS, Way};
use std::path::Path;

/// The extensions of source files. With any such file, "nothing to run" is not proved.
const CODE: &str = "py js mjs cjs rb pl php java sh bash rs go ts mts c cc cpp cs fs kt kts scala clj swift ex exs erl hs ml lua dart zig nim jl r ps1 jar tcl";
/// What Cargo says before their names.
pub const SEVERAL_BINARIES: &str = "available binaries: ";
const FOR_THE_CANDIDATE: &str = "If this is your own answer, add run.sh";

#[derive(Default)]
pub struct Start {
    /// Where the build runs, from the root.
    pub build_folder: String,
    pub build: Option<String>,
    /// Whether the build fills `node_modules`, so that one which was handed in can be left out.
    pub fills_node_modules: bool,
    /// Where the program runs, from the root.
    pub folder: String,
    /// `None` when the build prints it.
    pub run: Option<String>,
    /// The prompt does not promise this start, so it proves nothing if it does not work.
    pub is_guess: bool,
    pub runtime: Option<Runtime>,
}

impl Start {
    /// For a build in which Cargo has `said` that it has several.
    pub fn choice_of_binaries(&self, said: &str) -> String {
        let rest = said.rsplit(SEVERAL_BINARIES).next().unwrap_or_default();
        let names = rest.lines().next().unwrap_or_default().split(", ");
        let way = |name| {
            Way::new(
                name,
                Basis::Manifest,
                format!("cargo run --quiet --bin {} --", quoted(name)),
            )
        };
        ambiguous(&self.build_folder, &Vec::from_iter(names.map(way)))
    }

    /// The reviewer's command runs at the root, and Cargo must still name its binary.
    pub fn replace_build(&mut self, command: &str) {
        let naming = self.build.take().filter(|_| self.run.is_none());
        let (up, naming) = (way_up(&self.build_folder), naming.unwrap_or("true".into()));
        self.build = Some(format!("(cd {up} && {command}\n) && {naming}"));
        self.fills_node_modules = node::is_installed_by(command);
    }
}

pub fn is_solution(path: &Path) -> bool {
    tree::name(path).to_lowercase().replace(['-', ' '], "_") == "sample_solution"
}

/// The name of the `sample_solution` folder, or an empty one.
pub fn solution_folder(root: &Path) -> std::io::Result<String> {
    let entries = tree::walk(root, |_| false)?;
    let found = entries
        .iter()
        .find(|entry| entry.about.is_dir() && is_solution(&entry.path));
    Ok(found.map_or("", |entry| tree::name(&entry.path)).to_owned())
}

pub fn is_code(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let mut known = CODE.split(' ');
    known.any(|code| extension.eq_ignore_ascii_case(code)) && !stand_in::has_its_name(path)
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
    let build_sh = place.file("build.sh");
    let mut steps = match build_sh {
        Some(script) => own_build(script),
        None => installs(places, place, &way.calls),
    };
    // What we are going to run must be built in our way, whatever else has been done.
    steps.extend(way.build.clone());
    let build = steps.join(" && ");
    Start {
        build_folder: place.folder.clone(),
        fills_node_modules: node::is_installed_by(build_sh.map_or(&build, |script| &script.text)),
        build: (!build.is_empty()).then_some(build),
        folder: if way.is_run_from_root {
            String::new()
        } else {
            place.folder.clone()
        },
        run: way.run.clone(),
        is_guess: false,
        runtime: Runtime::of(place, way),
    }
}

fn own_build(script: &SourceFile) -> Vec<String> {
    let venv = script
        .text
        .contains("pip")
        .then(|| python::MAKE_VENV.to_owned());
    let command = launchers::script_command(&script.path, &script.text);
    venv.into_iter().chain([command]).collect()
}

fn installs(places: &[Place], place: &Place, calls: &str) -> Vec<String> {
    let root = places.iter().find(|other| other.folder.is_empty());
    let mut steps = Vec::new();
    for stack in &STACKS {
        // Packages may be listed at the root, for code that is in the solution's folder.
        let at_root = || {
            let install = (stack.install)(root?)?;
            Some(format!("(cd {} && {install})", way_up(&place.folder)))
        };
        steps.extend((stack.install)(place).or_else(at_root));
        steps.extend((stack.warm_up)(place, calls).map(String::from));
    }
    steps
}

/// From `folder` to the root.
fn way_up(folder: &str) -> String {
    "../".repeat(Path::new(folder).iter().count()) + "."
}

fn ambiguous(folder: &str, ways: &[Way]) -> String {
    let there = |command: &str| match folder {
        "" => quoted(command),
        folder => quoted(&format!("cd {} && {command}", quoted(folder))),
    };
    let choices = Vec::from_iter(ways.iter().map(|way| way.name.as_str())).join(", ");
    let example = ways
        .iter()
        .find(|way| way.run.is_some())
        .unwrap_or(&ways[0]);
    let build = example
        .build
        .as_deref()
        .map(|build| format!("--build {} ", there(build)));
    format!(
        "it could be started from any of {choices}: choose with {}--run {}\n{FOR_THE_CANDIDATE}.",
        build.unwrap_or_default(),
        there(example.run.as_deref().unwrap_or("cargo run"))
    )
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
