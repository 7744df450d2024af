//! The few variables that a stranger's command gets, and where the reviewer's toolchains are.

use crate::process::pass_on;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, process::Command, sync::LazyLock};

/// The variable that locates a toolchain, and its usual folder under the home.
const TOOLCHAINS: [(&str, &str); 7] = [
    ("RUSTUP_HOME", ".rustup"),
    ("PYENV_ROOT", ".pyenv"),
    ("NVM_DIR", ".nvm"),
    ("RBENV_ROOT", ".rbenv"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("VOLTA_HOME", ".volta"),
    ("SDKMAN_DIR", ".sdkman"),
];
const PASSED: &str = "PYENV_VERSION RUSTUP_TOOLCHAIN JAVA_HOME GOROOT";
/// What a package manager needs to reach its registry.
const PASSED_TO_BUILD: &str = "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY \
    SSL_CERT_FILE SSL_CERT_DIR PIP_CERT REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS CARGO_HTTP_CAINFO";
/// These may hold a password, so only a build that is trusted with our own network gets them.
const MIRRORS: &str = "PIP_INDEX_URL UV_DEFAULT_INDEX npm_config_registry GOPROXY";
/// What the submission has installed comes before our tools.
pub const LOCAL_TOOLS: &str =
    r#"PATH="$HOME/.venv/bin:$HOME/.local/bin:$PWD/node_modules/.bin:$PATH""#;
/// Gradle takes its home from passwd, and Go and rustup would fetch another toolchain. Poetry and
/// Pipenv would keep their packages by the path of the copy. All checks share Go's modules.
pub const TOOL_SETTINGS: &str = r#"export GOTOOLCHAIN=local RUSTUP_AUTO_INSTALL=0 \
    POETRY_VIRTUALENVS_IN_PROJECT=true PIPENV_VENV_IN_PROJECT=1 GOFLAGS=-modcacherw \
    GOMODCACHE="$HOME/.cache/go-modules" GRADLE_USER_HOME="$HOME/.gradle" \
    npm_config_update_notifier=false PIP_DISABLE_PIP_VERSION_CHECK=1"#;

/// Our `PATH`, with the real Python ahead of a version manager's shim. A shim can cost more than
/// the start that it leads to, and a grading has dozens of starts.
pub static PATH: LazyLock<OsString> = LazyLock::new(|| {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = real_python(&path).into_iter();
    env::join_paths(folders.chain(env::split_paths(&path))).unwrap_or(path)
});

/// The folder of the Python that a shim leads to, if the first one on `path` is a shim.
fn real_python(path: &OsStr) -> Option<PathBuf> {
    let first = env::split_paths(path).find(|folder| folder.join("python3").is_file())?;
    if !first.ends_with("shims") {
        return None;
    }
    let mut python = Command::new(first.join("python3"));
    python.args(["-I", "-c", "import sys; print(sys.executable)"]);
    let printed = String::from_utf8(python.current_dir("/").output().ok()?.stdout).ok()?;
    Some(Path::new(printed.trim()).parent()?.to_owned())
}

/// Replaces the whole environment with that of a check, whose home folder is `home`.
pub fn set(command: &mut Command, home: &Path) {
    let mut path = PATH.clone();
    path.push(":/usr/bin:/bin");
    command.env_clear().env("PATH", path).env("HOME", home);
    command.envs(toolchains());
    pass_on(command, PASSED);
    command.env("LANG", "C.UTF-8").env("PYTHONUNBUFFERED", "1");
    command.envs([("CARGO_NET_OFFLINE", "true"), ("UV_OFFLINE", "true")]);
    // Java would otherwise take Maven's home from passwd.
    let option = format!("-Duser.home={}", home.display());
    if option.contains(char::is_whitespace) {
        // Maven splits its variable at every space. Java's takes quotes, but is echoed on stderr.
        let escaped = option.replace('"', r#""'"'""#);
        command.env("JAVA_TOOL_OPTIONS", format!("\"{escaped}\""));
    } else {
        command.env("MAVEN_OPTS", option);
    }
}

pub fn add_for_build(command: &mut Command, has_our_network: bool) {
    command.envs([("CARGO_NET_OFFLINE", "false"), ("UV_OFFLINE", "false")]);
    pass_on(command, PASSED_TO_BUILD);
    if has_our_network {
        pass_on(command, MIRRORS);
    }
}

pub fn toolchains() -> impl Iterator<Item = (&'static str, PathBuf)> {
    let located = TOOLCHAINS.map(|(name, usual)| (name, locate(name, usual)));
    located.into_iter().filter(|(_, folder)| folder.is_dir())
}

pub fn crate_caches() -> [PathBuf; 2] {
    ["index", "cache"].map(|part| cargo_home().join("registry").join(part))
}

pub fn cargo_home() -> PathBuf {
    locate("CARGO_HOME", ".cargo")
}

fn locate(variable: &str, usual: &str) -> PathBuf {
    env::var_os(variable).map_or(home().join(usual), PathBuf::from)
}

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or("/nonexistent".into())
}
