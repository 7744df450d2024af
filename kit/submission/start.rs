//! How to build and start a submission, worked out from its files.

use super::tree;
use crate::text::{self, mentions, quoted};
use std::path::Path;

/// An extension, and what runs it.
const INTERPRETERS: [(&str, &str); 8] = [
    ("py", "python3"),
    ("js", "node"),
    ("mjs", "node"),
    ("cjs", "node"),
    ("rb", "ruby"),
    ("pl", "perl"),
    ("php", "php"),
    ("java", "java"),
];
/// Code that we cannot start unaided. With any of it, "nothing to run" is not proved.
const OTHER_CODE: &str = "sh bash rs go ts mts c cc cpp cs fs kt kts scala clj swift ex exs erl hs ml lua dart zig nim jl r ps1 jar tcl";
/// Among several scripts, the one that is meant to be started.
const MAIN_NAMES: [&str; 6] = ["main", "__main__", "server", "app", "index", "cli"];
/// Words in the name of a script that only supports the answer.
const SIDE_WORDS: [&str; 10] = [
    "test", "tests", "spec", "conftest", "setup", "init", "mock", "fake", "stub", "build",
];

/// Cargo hands the binary that it would run to a runner, and ours only prints its path.
const CARGO_BUILD: &str = r#"cargo run --quiet --config 'target."cfg(all())".runner="echo"'"#;
/// The reviewer's own Python is never installed into. `sandbox` puts this one first on `PATH`.
const MAKE_VENV: &str = r#"python3 -m venv --system-site-packages "$HOME/.venv" && hash -r"#;

#[derive(Clone, Default)]
pub struct Start {
    /// Where both commands run, from the root.
    pub folder: String,
    pub build: Option<String>,
    /// `None` when the build prints it.
    pub run: Option<String>,
}

pub fn is_solution(path: &Path) -> bool {
    tree::name(path).to_lowercase().replace(['-', ' '], "_") == "sample_solution"
}

/// The name of the `sample_solution` folder, or an empty one.
pub fn solution_folder(root: &Path) -> String {
    let entries = tree::walk(root, |_| false).unwrap_or_default();
    let found = entries
        .iter()
        .find(|entry| entry.about.is_dir() && is_solution(&entry.path));
    found.map_or("", |entry| tree::name(&entry.path)).to_owned()
}

pub fn is_code(path: &Path) -> bool {
    let extension = extension(path);
    let known = INTERPRETERS.iter().map(|known| known.0);
    known
        .chain(OTHER_CODE.split(' '))
        .any(|code| code == extension)
}

/// `Ok(None)` is proof that there is nothing to run. `Err` is our failure to tell.
pub fn discover(root: &Path) -> Result<Option<Start>, String> {
    let solution = solution_folder(root);
    for folder in [solution.as_str(), ""] {
        if let Some(start) = (Place { root, folder }).start()? {
            return Ok(Some(start));
        }
    }
    if let Some(start) = (Place {
        root,
        folder: &solution,
    })
    .script(&[("sh", "bash")])?
    {
        return Ok(Some(start));
    }
    let entries = tree::walk(root, |folder| !tree::is_bulky(folder)).unwrap_or_default();
    let is_runnable = |entry: &&tree::TreeEntry| {
        let has_shebang = || {
            text::read(&root.join(&entry.path), 1)
                .is_ok_and(|text| text.starts_with("#!") || text.starts_with("\x7fELF"))
        };
        entry.about.is_file()
            && (is_code(&entry.path) || tree::name(&entry.path) == "Makefile" || has_shebang())
    };
    match entries.iter().find(is_runnable) {
        Some(code) => Err(format!(
            "there is code, such as {}, but no evident way to start it: give --run 'COMMAND'",
            code.path.display()
        )),
        None => Ok(None),
    }
}

struct Place<'a> {
    root: &'a Path,
    folder: &'a str,
}

impl Place<'_> {
    fn start(&self) -> Result<Option<Start>, String> {
        if let Some((name, script)) = self.file("run.sh") {
            return Ok(Some(self.run_sh(&name, &script)));
        }
        let npm_start = self.package()["scripts"]["start"]
            .as_str()
            .map(str::to_owned);
        let mut choices = Vec::new();
        if self.file("Cargo.toml").is_some() {
            choices.push(("Cargo.toml", CARGO_BUILD, None));
        }
        if self.file("go.mod").is_some() {
            choices.push((
                "go.mod",
                "go build -o .submission .",
                Some("./.submission".into()),
            ));
        }
        if npm_start.is_some() {
            choices.push(("package.json", "", npm_start));
        }
        match &choices[..] {
            [] => self.script(&INTERPRETERS),
            [(_, build, run)] => Ok(Some(self.plan(build, run.clone()))),
            _ => Err(ambiguous(choices.iter().map(|choice| choice.0), "COMMAND")),
        }
    }

    fn run_sh(&self, name: &str, script: &str) -> Start {
        // A script that calls Cargo itself would otherwise build within its ten seconds to start.
        let build = match (
            script.contains("cargo run") || script.contains("cargo build"),
            script.contains("--release"),
        ) {
            (true, true) => "cargo build --quiet --release",
            (true, false) => "cargo build --quiet",
            (false, _) => "",
        };
        let mut start = self.plan(build, Some(format!("./{name}")));
        // One that names its own folder was written to be run from the root.
        let mut commands = script
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'));
        if !self.folder.is_empty() && commands.any(|line| line.contains(self.folder)) {
            let folder = quoted(self.folder);
            start.build = start.build.map(|build| format!("cd {folder} && {build}"));
            (start.folder, start.run) = (String::new(), Some(format!("{folder}/{name}")));
        }
        start
    }

    fn script(&self, interpreters: &[(&str, &str)]) -> Result<Option<Start>, String> {
        let entries = tree::walk(&self.root.join(self.folder), |folder| {
            folder == Path::new("src")
        });
        let mut scripts = Vec::new();
        for entry in entries
            .unwrap_or_default()
            .iter()
            .filter(|entry| entry.about.is_file())
        {
            let stem = entry
                .path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            let is_side = stem.starts_with('.')
                || stem
                    .split(['_', '-', '.'])
                    .any(|word| SIDE_WORDS.contains(&word));
            let interpreter = interpreters
                .iter()
                .find(|known| known.0 == extension(&entry.path));
            if let Some((_, interpreter)) = interpreter.filter(|_| !is_side) {
                scripts.push((stem, entry.path.to_string_lossy().into_owned(), interpreter));
            }
        }
        let is_main = |stem: &String| MAIN_NAMES.contains(&stem.as_str());
        if scripts.iter().any(|script| is_main(&script.0)) {
            scripts.retain(|script| is_main(&script.0));
        }
        let command =
            |interpreter, path: &str| format!("{interpreter} {}", quoted(&format!("./{path}")));
        match &scripts[..] {
            [] => Ok(None),
            [(_, path, interpreter)] => Ok(Some(self.plan("", Some(command(interpreter, path))))),
            [(_, path, interpreter), ..] => {
                let from_root = Path::new(self.folder).join(path);
                let example = command(interpreter, &from_root.to_string_lossy());
                Err(ambiguous(
                    scripts.iter().map(|script| script.1.as_str()),
                    &example,
                ))
            }
        }
    }

    /// `build.sh` replaces every step that we would guess.
    fn plan(&self, compile: &str, run: Option<String>) -> Start {
        let package = self.package();
        let has_packages = ["dependencies", "devDependencies"].iter().any(|key| {
            package[key]
                .as_object()
                .is_some_and(|list| !list.is_empty())
        });
        let lists_packages = |(_, text): (String, String)| {
            text.lines()
                .any(|line| line.starts_with(char::is_alphanumeric))
        };
        let at_root = Place {
            folder: "",
            ..*self
        };
        let requirements = [
            (self, "requirements.txt"),
            (&at_root, "../requirements.txt"),
        ];
        let requirements = requirements
            .iter()
            .find(|(place, _)| place.file("requirements.txt").is_some_and(lists_packages));
        let pip_install =
            requirements.map(|(_, path)| format!("{MAKE_VENV} && pip install --quiet -r {path}"));
        let steps = [
            (
                pip_install.as_deref().unwrap_or_default(),
                pip_install.is_some(),
            ),
            (
                "npm install --no-audit --no-fund",
                has_packages && !self.root.join(self.folder).join("node_modules").exists(),
            ),
            ("npm run build", package["scripts"]["build"].is_string()),
            (compile, !compile.is_empty()),
        ];
        let steps = Vec::from_iter(steps.iter().filter(|step| step.1).map(|step| step.0));
        let build = match self.file("build.sh") {
            Some((name, script)) if run.is_some() && script.contains("pip") => {
                Some(format!("{MAKE_VENV} && ./{name}"))
            }
            Some((name, _)) if run.is_some() => Some(format!("./{name}")),
            _ => (!steps.is_empty()).then(|| steps.join(" && ")),
        };
        Start {
            folder: self.folder.into(),
            build,
            run,
        }
    }

    fn package(&self) -> serde_json::Value {
        serde_json::from_str(&self.file("package.json").unwrap_or_default().1).unwrap_or_default()
    }

    /// The file's real name, and its text.
    fn file(&self, name: &str) -> Option<(String, String)> {
        let path = tree::find(&self.root.join(self.folder), name)?;
        let text = text::read(&tree::file_inside(&path, self.root)?, 1).ok()?;
        Some((tree::name(&path).to_owned(), text))
    }
}

fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn ambiguous<'a>(choices: impl Iterator<Item = &'a str>, example: &str) -> String {
    let choices = Vec::from_iter(choices).join(", ");
    format!(
        "it could be started from any of {choices}: choose with --run {}",
        quoted(example)
    )
}

/// What this machine lacks, when that is why a command failed. It is not the candidate's fault.
pub fn missing_tool(output: &crate::process::Output) -> Option<String> {
    let line = output
        .stderr
        .lines()
        .rfind(|line| !line.trim().is_empty())?;
    let name = line.rsplit(": ").nth(1).unwrap_or_default();
    let is_tool = !name.contains('/') || name.starts_with("/usr/");
    let not_found =
        output.code() == Some(127) && is_tool && mentions(line, &["not found", "no such file"]);
    let no_version = mentions(&output.stderr, &["pyenv:", "rustup"])
        && mentions(&output.stderr, &["not installed", "command not found"]);
    (not_found || no_version).then(|| {
        format!(
            "this machine lacks a tool that the submission needs: {}",
            output.summary()
        )
    })
}
