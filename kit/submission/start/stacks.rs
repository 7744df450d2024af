//! The table of stacks: how each is recognised, installed, built and run.

use super::place::Place;
use super::{entry, go, java, launchers, node, python};

/// Set for every build and start. Gradle takes its home from passwd, and Go would fetch a newer self.
pub const TOOL_SETTINGS: &str = r#"export GOTOOLCHAIN=local GOFLAGS=-modcacherw GRADLE_USER_HOME="$HOME/.gradle" npm_config_update_notifier=false PIP_DISABLE_PIP_VERSION_CHECK=1"#;
/// Cargo hands the binary that it would run to a runner, and ours only prints its path.
const CARGO_BUILD: &str = r#"cargo run --quiet --config 'target."cfg(all())".runner="echo"'"#;

pub struct Stack {
    /// The files that mark a project's folder.
    pub manifests: &'static [&'static str],
    /// Each way in which it could start what is there.
    pub ways: fn(&Place) -> Vec<Way>,
    /// Fetches the packages that the place lists, however the program is then started.
    pub install: fn(&Place) -> Option<String>,
    /// For a launcher with this text, which would otherwise compile within its time to start.
    pub warm_up: fn(&Place, &str) -> Option<&'static str>,
    /// Words by which a command is known to use this stack.
    tools: &'static [&'static str],
    /// The command that prints the runtime's version.
    version: &'static str,
    /// Text that begins with the least version that the place asks for.
    least_version: fn(&Place) -> Option<String>,
}

const PLAIN: Stack = Stack {
    manifests: &[],
    ways: |_| Vec::new(),
    install: |_| None,
    warm_up: |_, _| None,
    tools: &[],
    version: "",
    least_version: |_| None,
};

pub static STACKS: [Stack; 9] = [
    Stack {
        manifests: &["run.sh", "Procfile", "Makefile"],
        ways: launchers::ways,
        ..PLAIN
    },
    Stack {
        manifests: &["Cargo.toml"],
        ways: cargo_ways,
        warm_up: cargo_warm_up,
        tools: &["cargo"],
        version: "rustc --version",
        least_version: |place| Some(place.file("Cargo.toml")?.after("rust-version")?.into()),
        ..PLAIN
    },
    Stack {
        manifests: &["go.mod"],
        ways: go::ways,
        warm_up: go::warm_up,
        tools: &["go"],
        version: "go version",
        least_version: |place| Some(place.file("go.mod")?.after("go ")?.into()),
        ..PLAIN
    },
    Stack {
        manifests: &["pom.xml"],
        ways: java::ways,
        warm_up: java::warm_up,
        tools: &["java", "mvn", "mvnw"],
        version: "java -version",
        least_version: java::least_version,
        ..PLAIN
    },
    Stack {
        manifests: &["requirements.txt", "pyproject.toml"],
        ways: python::ways,
        install: python::install,
        tools: &["python3", "python", "uvicorn", "gunicorn", "flask"],
        version: "python3 --version",
        least_version: python::least_version,
        ..PLAIN
    },
    Stack {
        manifests: &["package.json"],
        ways: node::ways,
        install: node::install,
        tools: &["node", "npm", "npx", "tsx"],
        version: "echo node $(node --version)",
        least_version: node::least_version,
        ..PLAIN
    },
    Stack {
        ways: |place| entry::scripts(place, "rb", "ruby"),
        tools: &["ruby"],
        version: "ruby --version",
        ..PLAIN
    },
    Stack {
        ways: |place| entry::scripts(place, "pl", "perl"),
        tools: &["perl"],
        version: r#"perl -e 'print "perl $^V"'"#,
        ..PLAIN
    },
    Stack {
        ways: |place| entry::scripts(place, "php", "php"),
        tools: &["php"],
        version: "php --version",
        ..PLAIN
    },
];

/// One way to start a submission.
pub struct Way {
    /// The file or folder that it starts from.
    pub name: String,
    pub basis: Basis,
    pub build: Option<String>,
    /// `None` when the build prints it.
    pub run: Option<String>,
    /// The text of the launcher that `run` leads to, if it leads to one.
    pub calls: String,
    pub is_run_from_root: bool,
    /// Whether its source seems to listen on a port.
    pub serves: bool,
}

/// What a way rests on, the firmest first. From `Recipe` on, the prompt promises nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    RunSh,
    Manifest,
    Procfile,
    Script,
    /// A Makefile's target, which cannot be given arguments.
    Recipe,
    Guess,
    ShellScript,
}

/// What runs the submission on this machine.
pub struct Runtime {
    /// The command that prints its version.
    pub version_command: &'static str,
    least: Vec<u32>,
}

impl Way {
    pub fn new(name: &str, basis: Basis, run: String) -> Way {
        Way {
            name: name.into(),
            basis,
            build: None,
            run: Some(run),
            calls: String::new(),
            is_run_from_root: false,
            serves: false,
        }
    }

    pub fn launched(name: &str, basis: Basis, run: &str, calls: &str) -> Way {
        Way {
            calls: calls.into(),
            ..Way::new(name, basis, run.into())
        }
    }
}

impl Runtime {
    /// The stack that the way's commands name, or else the one whose manifest is there.
    pub(super) fn of(place: &Place, way: &Way) -> Option<Runtime> {
        let commands = [&way.build, &way.run]
            .into_iter()
            .flatten()
            .chain([&way.calls]);
        let words = Vec::from_iter(commands.flat_map(|text| entry::words(text)));
        let runtimes = || STACKS.iter().filter(|stack| !stack.tools.is_empty());
        let named = runtimes().find(|stack| stack.tools.iter().any(|tool| words.contains(tool)));
        let is_there = |stack: &&Stack| {
            stack
                .manifests
                .iter()
                .any(|name| place.file(name).is_some())
        };
        let stack = named.or_else(|| runtimes().find(is_there))?;
        Some(Runtime {
            version_command: stack.version,
            least: numbers(&(stack.least_version)(place).unwrap_or_default()),
        })
    }

    /// Says so, if `version` is older than the submission asks for.
    pub fn shortfall(&self, version: &str) -> Option<String> {
        let least = Vec::from_iter(self.least.iter().map(u32::to_string)).join(".");
        (numbers(version) < self.least)
            .then(|| format!("it asks for version {least}, and this machine has {version}"))
    }
}

/// The parts of the first version in `text`, without zeros at the end: `>=3.12.0` gives 3 and 12.
fn numbers(text: &str) -> Vec<u32> {
    let from_digit = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let version = from_digit
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next();
    let parts = version.unwrap_or_default().split('.');
    let mut numbers = Vec::from_iter(parts.map_while(|part| part.parse().ok()));
    while numbers.last() == Some(&0) {
        numbers.pop();
    }
    numbers
}

fn cargo_ways(place: &Place) -> Vec<Way> {
    Vec::from_iter(place.file("Cargo.toml").map(|file| Way {
        build: Some(CARGO_BUILD.into()),
        run: None,
        ..Way::new(&file.path, Basis::Manifest, String::new())
    }))
}

fn cargo_warm_up(_: &Place, calls: &str) -> Option<&'static str> {
    let build = if calls.contains("--release") {
        "cargo build --quiet --release"
    } else {
        "cargo build --quiet"
    };
    (calls.contains("cargo run") || calls.contains("cargo build")).then_some(build)
}
