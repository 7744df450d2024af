//! The table of stacks: how each is recognised, installed, built and run.

use super::place::Place;
use super::way::{BuildStep, Way};
use super::{cargo, entry, go, java, launchers, node, python, shell};

/// Set for every build and start. Gradle takes its home from passwd, and Go and rustup would
/// fetch another toolchain. Poetry and Pipenv would keep their packages by the path of the copy.
pub const TOOL_SETTINGS: &str = r#"export GOTOOLCHAIN=local RUSTUP_AUTO_INSTALL=0 POETRY_VIRTUALENVS_IN_PROJECT=true PIPENV_VENV_IN_PROJECT=1 GOFLAGS=-modcacherw GRADLE_USER_HOME="$HOME/.gradle" npm_config_update_notifier=false PIP_DISABLE_PIP_VERSION_CHECK=1"#;

pub struct Stack {
    /// The files that show this stack, where no command does.
    manifests: &'static [&'static str],
    /// Each way in which it could start what is there.
    pub ways: fn(&Place) -> Vec<Way>,
    /// Fetches the packages that the place lists, for a launcher with this text.
    pub install: fn(&Place, &str) -> Vec<BuildStep>,
    /// For a launcher with this text, which would otherwise compile within its time to start.
    pub warm_up: fn(&Place, &str) -> Vec<BuildStep>,
    /// The programs by which a command is known to use this stack.
    pub tools: &'static [&'static str],
    /// The command that prints the runtime's version, and fails if the runtime cannot run.
    version: &'static str,
    /// Text that begins with the least version that the place asks for.
    least_version: fn(&Place) -> Option<String>,
}

const PLAIN: Stack = Stack {
    manifests: &[],
    ways: |_| Vec::new(),
    install: |_, _| Vec::new(),
    warm_up: |_, _| Vec::new(),
    tools: &[],
    version: "",
    least_version: |_| None,
};

pub static STACKS: [Stack; 9] = [
    Stack {
        ways: launchers::ways,
        ..PLAIN
    },
    Stack {
        manifests: &["Cargo.toml"],
        ways: cargo::ways,
        warm_up: cargo::warm_up,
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
        version: "javac -version >/dev/null && java -version",
        least_version: java::least_version,
        ..PLAIN
    },
    Stack {
        manifests: &["requirements.txt", "pyproject.toml"],
        ways: python::ways,
        install: python::install,
        warm_up: python::warm_up,
        tools: &["python3", "python", "uvicorn", "gunicorn", "flask"],
        version: "python3 --version",
        least_version: python::least_version,
    },
    Stack {
        manifests: &["package.json"],
        ways: node::ways,
        install: node::install,
        tools: &["node", "npm", "npx", "tsx"],
        version: "version=$(node --version) && echo node $version",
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

/// What runs the submission on this machine.
pub struct Runtime {
    /// The command that prints its version.
    pub version_command: &'static str,
    least: Vec<u32>,
}

impl Runtime {
    /// Those that the way's commands call, or else the first whose manifest is there.
    pub(super) fn all(place: &Place, way: &Way, launcher: &str) -> Vec<Runtime> {
        let steps = Vec::from_iter(way.build.iter().map(BuildStep::text));
        let commands = format!("{}\n{launcher}", steps.join("\n"));
        let is_called =
            |stack: &&Stack| stack.tools.iter().any(|tool| shell::calls(&commands, tool));
        let is_there = |stack: &&Stack| {
            stack
                .manifests
                .iter()
                .any(|name| place.file(name).is_some())
        };
        let mut stacks = Vec::from_iter(STACKS.iter().filter(is_called));
        if stacks.is_empty() {
            stacks.extend(STACKS.iter().find(is_there));
        }
        Vec::from_iter(stacks.into_iter().map(|stack| Runtime {
            version_command: stack.version,
            least: numbers(&(stack.least_version)(place).unwrap_or_default()),
        }))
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
