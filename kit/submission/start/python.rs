//! Python: a script, a package's module, a project's command, or a web app with no main.

use super::place::Place;
use super::way::{Basis, BuildStep, Way, Work};
use super::{entry, shell};
use crate::submission::{Document, file_kind::is_among};
use crate::text::{quoted, unquoted};

/// Our own install borrows the system's pip, which saves seconds and needs no ensurepip.
const MAKE_LIGHT_VENV: &str = r#"python3 -m venv --system-site-packages --without-pip "$HOME/.venv" && hash -r && { python3 -c 'import pip' 2>/dev/null || python3 -m ensurepip; } && for pip in pip pip3; do printf '#!/bin/sh\nexec python3 -m pip "$@"\n' >"$HOME/.venv/bin/$pip" && chmod +x "$HOME/.venv/bin/$pip"; done"#;
const LIST_PACKAGES: &str = include_str!("list_packages.py");
const INSTALL_UVICORN: &str =
    "python3 -c 'import uvicorn' 2>/dev/null || pip install --quiet uvicorn";
/// A launcher that calls one of these gets its packages from it, and so from its lock file.
const MANAGERS: &str = "uv poetry pipenv";
/// The options by which `uv run` is told what else to fetch.
const UV_OPTIONS: &str = "--with --with-requirements --python --extra --group";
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
/// An access log can hold a secret, and the candidate is not to blame for a server that we chose.
const QUIET_UVICORN: &str = "-m uvicorn --no-access-log";
const QUIET_FLASK: &str = r#"-c 'import flask.cli, logging; logging.getLogger("werkzeug").disabled = True; flask.cli.main()'"#;
const FACTORY: &str = "create_app";

pub fn ways(place: &Place) -> Vec<Way> {
    let points = entry::points(place.sources("py"));
    let ways = entry::ranked(points.into_iter().map(|file| way(place, file)).collect());
    let is_evident = ways.iter().any(|way| way.basis == Basis::Script);
    match project_command(place) {
        Some(command) if !is_evident => vec![command],
        _ => ways,
    }
}

fn way(place: &Place, file: &Document) -> Way {
    let (search_path, module) = module_of(place, file);
    let python = format!("PYTHONPATH={search_path} python3");
    if let Some(server) = web_server(place, file, &module) {
        return Way::new(&file.path, Basis::Guess, &format!("{python} {server}"));
    }
    let name = quoted(module.trim_end_matches(".__main__"));
    let as_module = format!("{python} -m {name}");
    match module.split_once('.') {
        Some(_) if file.stem() == "__main__" => Way::new(&file.path, Basis::Script, &as_module),
        Some((package, _)) if imports(file, ".") || imports(file, package) => {
            Way::new(&file.path, entry::basis(file), &as_module)
        }
        _ => entry::script(file, "python3"),
    }
}

/// The folder that `file` is imported from, and its dotted name there.
fn module_of(place: &Place, file: &Document) -> (&'static str, String) {
    let dotted = |path: &str| path[..path.len() - ".py".len()].replace('/', ".");
    let own_name = place.folder.rsplit('/').next().unwrap_or_default();
    // Whether it takes this folder, under this name, for a package.
    let is_package =
        |folder, name| imports(file, name) || file.folder() == folder && imports(file, ".");
    match file.path.strip_prefix("src/") {
        Some(rest) if !is_package("src", "src") => ("src", dotted(rest)),
        None if !own_name.is_empty() && is_package("", own_name) => {
            ("..", format!("{own_name}.{}", dotted(&file.path)))
        }
        _ => (".", dotted(&file.path)),
    }
}

/// Whether it imports from `package`, or for `.`, from its own.
fn imports(file: &Document, package: &str) -> bool {
    let lines = file.text.lines().map(str::trim_start);
    let named =
        lines.filter_map(|line| line.strip_prefix("from ").or(line.strip_prefix("import ")));
    let mut rests = named.filter_map(|module| module.strip_prefix(package));
    rests.any(|rest| package == "." || rest.starts_with(['.', ' ']))
}

/// For a file that makes a web app and leaves it to a server: Python's arguments for that server.
fn web_server(place: &Place, file: &Document, module: &str) -> Option<String> {
    if file.has_any(&SELF_START_SIGNS) {
        return None;
    }
    let mut classes = ASGI_CLASSES.into_iter().chain([WSGI_CLASS]);
    let class = classes.find(|class| place.has_any(&[class]))?;
    let mut at_top = Vec::from_iter(file.text.lines());
    at_top.retain(|line| line.starts_with(char::is_alphabetic));
    let makes_app = |line: &&&str| line.contains(class) && line.contains('=');
    let names_app = |line: &&str| {
        line.starts_with("app =") || line.starts_with("app:") || line.ends_with("import app")
    };
    let name = match at_top.iter().find(makes_app) {
        Some(line) => entry::words(line).next()?,
        None if at_top.iter().any(names_app) => "app",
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
    let mut lines = place.text("pyproject.toml")?.lines().map(str::trim);
    lines.find(|line| SCRIPT_TABLES.contains(line))?;
    let table = lines.take_while(|line| !line.starts_with('['));
    let [(module, function)] = Vec::from_iter(table.filter_map(script_target))[..] else {
        return None;
    };
    let call = format!("import sys, {module}; sys.exit({module}.{function}())");
    let run = format!("PYTHONPATH=src python3 -c {}", quoted(&call));
    Some(Way::new("pyproject.toml", Basis::Manifest, &run))
}

/// The two parts of the value in `name = "module:function"`.
fn script_target(line: &str) -> Option<(&str, &str)> {
    let (_, value) = line.split('#').next()?.split_once('=')?;
    value.split(['"', '\'']).nth(1)?.split_once(':')
}

/// Each list gets a run of pip to itself, since one that has hashes allows no package without.
pub fn install(place: &Place, launcher: &str) -> Vec<BuildStep> {
    let mut commands = Vec::new();
    if !shell::calls(launcher, MANAGERS) {
        commands = install_tables(place);
    }
    let is_entry = |line: &str| line.starts_with(|c: char| c.is_alphanumeric() || "-.".contains(c));
    if let Some(file) = place.file("requirements.txt")
        && file.text.lines().any(is_entry)
    {
        commands.push(format!("pip install --quiet -r {}", quoted(&file.path)));
    }
    if commands.is_empty() {
        return Vec::new();
    }
    let sources = place.sources("py");
    if sources.iter().any(|file| file.has_any(&ASGI_CLASSES)) {
        commands.push(INSTALL_UVICORN.into());
    }
    commands.insert(0, MAKE_LIGHT_VENV.into());
    commands.iter().map(|one| Work::Install.step(one)).collect()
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
    if !files.is_empty() {
        let (list, paths) = (quoted(LIST_PACKAGES), Document::arguments(&files));
        commands.push(format!(
            r#"python3 -I -c {list} {paths} >"$HOME/.packages""#
        ));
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
    commands.iter().map(|one| Work::Install.step(one)).collect()
}

fn uv_options(launcher: &str) -> String {
    let mut options = String::new();
    let mut words = unquoted(launcher).into_iter();
    while let Some(word) = words.next() {
        if is_among(UV_OPTIONS, &word) {
            options += &format!(" {word} {}", quoted(&words.next().unwrap_or_default()));
        } else if is_among(UV_OPTIONS, word.split('=').next().unwrap_or_default()) {
            options += &format!(" {}", quoted(&word));
        }
    }
    options
}

fn with_inline_metadata(place: &Place) -> Vec<&Document> {
    let mut files = place.sources("py");
    files.retain(|file| file.after(INLINE_METADATA).is_some());
    files
}

pub fn least_version(place: &Place) -> Option<&str> {
    let project = place.file("pyproject.toml");
    let declared =
        project.and_then(|file| file.after("requires-python").or(file.after("python =")));
    let mut files = place.files.iter();
    let inline = files.find_map(|file| file.after("# requires-python"));
    declared.or(inline).or(place.text(".python-version"))
}
