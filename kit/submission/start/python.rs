//! Python: a script, a package's module, a project's command, or a web app with no main.

use super::place::{Place, SourceFile};
use super::way::{Basis, BuildStep, Way, Work};
use super::{entry, shell};
use crate::text::{quoted, unquoted};

/// The reviewer's own Python is never installed into, and `sandbox` puts this one first on `PATH`.
pub const MAKE_VENV: &str = r#"python3 -m venv --system-site-packages "$HOME/.venv""#;
/// For our own install it borrows the system's pip, which saves seconds and needs no ensurepip.
const MAKE_LIGHT_VENV: &str = r#"python3 -m venv --system-site-packages --without-pip "$HOME/.venv" && hash -r && { python3 -c 'import pip' 2>/dev/null || python3 -m ensurepip; } && for pip in pip pip3; do printf '#!/bin/sh\nexec python3 -m pip "$@"\n' >"$HOME/.venv/bin/$pip" && chmod +x "$HOME/.venv/bin/$pip"; done"#;
const LIST_PACKAGES: &str = include_str!("list_packages.py");
/// A launcher that calls one of these gets its packages from it, and so from its lock file.
const MANAGERS: [&str; 3] = ["uv", "poetry", "pipenv"];
/// The options by which `uv run` is told what else to fetch.
const UV_OPTIONS: [&str; 5] = [
    "--with",
    "--with-requirements",
    "--python",
    "--extra",
    "--group",
];
const INLINE_METADATA: &str = "# /// script";
const SCRIPT_TABLES: [&str; 2] = ["[project.scripts]", "[tool.poetry.scripts]"];
const ASGI_CLASSES: [&str; 4] = ["FastAPI(", "Starlette(", "Quart(", "Litestar("];
const WSGI_CLASS: &str = "Flask(";
const SELF_START_SIGNS: [&str; 5] = [
    "__main__",
    "uvicorn.run(",
    "app.run(",
    ".serve(",
    "\nserve(",
];
/// An access log can hold a secret, and that of a server which we chose is not the candidate's doing.
const QUIET_UVICORN: &str = "-m uvicorn --no-access-log";
const QUIET_FLASK: &str = r#"-c 'import flask.cli, logging; logging.getLogger("werkzeug").disabled = True; flask.cli.main()'"#;
const FACTORY: &str = "create_app";

pub fn ways(place: &Place) -> Vec<Way> {
    let points = entry::points(place.sources(&["py"]));
    let ways = entry::ranked(points.into_iter().map(|file| way(place, file)).collect());
    let is_evident = ways.iter().any(|way| way.basis == Basis::Script);
    match project_command(place) {
        Some(command) if !is_evident => vec![command],
        _ => ways,
    }
}

fn way(place: &Place, file: &SourceFile) -> Way {
    let (search_path, module) = module_of(place, file);
    let python = format!("PYTHONPATH={search_path} python3");
    if let Some(server) = web_server(place, file, &module) {
        return Way::new(&file.path, Basis::Guess, format!("{python} {server}"));
    }
    let package = module
        .rsplit_once('.')
        .map(|_| module.split('.').next().unwrap_or_default());
    match package {
        Some(package)
            if file.stem() == "__main__" || imports(file, ".") || imports(file, package) =>
        {
            let basis = if file.stem() == "__main__" {
                Basis::Script
            } else {
                entry::basis(file)
            };
            let module = quoted(module.trim_end_matches(".__main__"));
            Way::new(&file.path, basis, format!("{python} -m {module}"))
        }
        _ => entry::script(file, "python3"),
    }
}

/// The folder that `file` is imported from, and its dotted name there.
fn module_of(place: &Place, file: &SourceFile) -> (&'static str, String) {
    let dotted = |path: &str| path[..path.len() - ".py".len()].replace('/', ".");
    let own_name = place.folder.rsplit('/').next().unwrap_or_default();
    let is_in_package =
        |name: &str| imports(file, name) || file.folder() == "src" && imports(file, ".");
    match file.path.strip_prefix("src/") {
        Some(rest) if !is_in_package("src") => ("src", dotted(rest)),
        None if !own_name.is_empty()
            && (imports(file, own_name) || file.folder().is_empty() && imports(file, ".")) =>
        {
            ("..", format!("{own_name}.{}", dotted(&file.path)))
        }
        _ => (".", dotted(&file.path)),
    }
}

/// Whether it imports from `package`, or for `.`, from its own.
fn imports(file: &SourceFile, package: &str) -> bool {
    let rests = ["from ", "import "].map(|word| {
        file.text
            .lines()
            .filter_map(move |line| line.trim_start().strip_prefix(word)?.strip_prefix(package))
    });
    rests
        .into_iter()
        .flatten()
        .any(|rest| package == "." || rest.starts_with(['.', ' ']))
}

/// For a file that makes a web app and leaves it to a server: Python's arguments for that server.
fn web_server(place: &Place, file: &SourceFile, module: &str) -> Option<String> {
    if SELF_START_SIGNS.iter().any(|sign| file.text.contains(sign)) {
        return None;
    }
    let mut classes = ASGI_CLASSES.into_iter().chain([WSGI_CLASS]);
    let class = classes.find(|class| place.files.iter().any(|other| other.text.contains(class)))?;
    let at_top = || {
        file.text
            .lines()
            .filter(|line| line.starts_with(char::is_alphabetic))
    };
    let names_app = |line: &str| {
        line.starts_with("app =") || line.starts_with("app:") || line.ends_with("import app")
    };
    let made = at_top().find(|line| line.contains(class) && line.contains('='));
    let name = match made.and_then(|line| entry::words(line).next()) {
        Some(name) => name,
        None if at_top().any(names_app) => "app",
        None => file.after("def create_app(").map(|_| FACTORY)?,
    };
    let app = quoted(&format!("{module}:{name}"));
    let server = match (class, name) {
        (WSGI_CLASS, _) => format!("{QUIET_FLASK} --app {app} run"),
        (_, FACTORY) => format!("{QUIET_UVICORN} --factory {app}"),
        _ => format!("{QUIET_UVICORN} {app}"),
    };
    Some(format!(r#"{server} --host 127.0.0.1 --port "$PORT""#))
}

/// The one command that pyproject.toml declares, run from the source.
fn project_command(place: &Place) -> Option<Way> {
    let lines = place.text("pyproject.toml")?.lines().map(str::trim);
    let table = lines
        .skip_while(|line| !SCRIPT_TABLES.contains(line))
        .skip(1)
        .take_while(|line| !line.starts_with('['));
    let targets = table
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| {
            line.split_once('=')?
                .1
                .split(['"', '\''])
                .nth(1)?
                .split_once(':')
        });
    let [(module, function)] = Vec::from_iter(targets)[..] else {
        return None;
    };
    let call = format!("import sys, {module}; sys.exit({module}.{function}())");
    Some(Way::new(
        "pyproject.toml",
        Basis::Manifest,
        format!("PYTHONPATH=src python3 -c {}", quoted(&call)),
    ))
}

/// Each list gets a run of pip to itself, since one that has hashes allows no package without.
pub fn install(place: &Place, launcher: &str) -> Vec<BuildStep> {
    let mut commands = Vec::new();
    let lists_packages = |file: &&SourceFile| {
        file.text
            .lines()
            .any(|line| line.starts_with(char::is_alphanumeric) || line.starts_with(['-', '.']))
    };
    if !MANAGERS.iter().any(|tool| shell::calls(launcher, tool)) {
        commands.extend(install_tables(place));
    }
    if let Some(file) = place.file("requirements.txt").filter(lists_packages) {
        commands.push(format!("pip install --quiet -r {}", quoted(&file.path)));
    }
    if commands.is_empty() {
        return Vec::new();
    }
    let is_asgi = |file: &SourceFile| ASGI_CLASSES.iter().any(|class| file.text.contains(class));
    if place.sources(&["py"]).into_iter().any(is_asgi) {
        commands
            .push("python3 -c 'import uvicorn' 2>/dev/null || pip install --quiet uvicorn".into());
    }
    commands.insert(0, MAKE_LIGHT_VENV.into());
    install_steps(&commands)
}

/// pip reads neither pyproject.toml nor a script's metadata, short of building a package.
fn install_tables(place: &Place) -> Vec<String> {
    let mut files = with_inline_metadata(place);
    files.extend(place.file("pyproject.toml"));
    files.retain(|file| file.text.contains("dependencies"));
    let mut commands = Vec::new();
    if files.iter().any(|file| file.text.contains("[tool.poetry")) {
        commands.push("pip install --quiet poetry-core".into());
    }
    let paths = Vec::from_iter(files.iter().map(|file| quoted(&file.path))).join(" ");
    if !paths.is_empty() {
        let list = format!("python3 -I -c {} {paths}", quoted(LIST_PACKAGES));
        commands.push(format!(r#"{list} >"$HOME/.packages""#));
        commands.push(r#"pip install --quiet -r "$HOME/.packages""#.into());
    }
    commands
}

/// Has the manager that the launcher calls fetch now what it would otherwise fetch at the start.
pub fn warm_up(place: &Place, launcher: &str) -> Vec<BuildStep> {
    let mut commands = Vec::new();
    if shell::calls(launcher, "uv") {
        let options = uv_options(launcher);
        commands.push(format!("uv run --quiet{options} python --version"));
        for file in with_inline_metadata(place) {
            commands.push(format!("uv sync --quiet --script {}", quoted(&file.path)));
        }
    }
    if shell::calls(launcher, "poetry") {
        commands.push("poetry install --no-interaction --no-root".into());
    }
    if shell::calls(launcher, "pipenv") {
        commands.push("pipenv install".into());
    }
    install_steps(&commands)
}

fn uv_options(launcher: &str) -> String {
    let mut options = String::new();
    let mut words = unquoted(launcher).into_iter();
    while let Some(word) = words.next() {
        if UV_OPTIONS.contains(&word.as_str()) {
            options += &format!(" {word} {}", quoted(&words.next().unwrap_or_default()));
        } else if UV_OPTIONS.contains(&word.split('=').next().unwrap_or_default()) {
            options += &format!(" {}", quoted(&word));
        }
    }
    options
}

fn with_inline_metadata(place: &Place) -> Vec<&SourceFile> {
    let mut files = place.sources(&["py"]);
    files.retain(|file| file.after(INLINE_METADATA).is_some());
    files
}

fn install_steps(commands: &[String]) -> Vec<BuildStep> {
    let step = |command: &String| BuildStep::new(Work::Install, command);
    commands.iter().map(step).collect()
}

pub fn least_version(place: &Place) -> Option<String> {
    let in_project = place
        .file("pyproject.toml")
        .and_then(|file| file.after("requires-python").or(file.after("python =")));
    let inline = || {
        place
            .files
            .iter()
            .find_map(|file| file.after("# requires-python"))
    };
    in_project
        .or_else(inline)
        .or(place.text(".python-version"))
        .map(String::from)
}
