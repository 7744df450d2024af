//! The few variables that a stranger's command gets, and where the reviewer's toolchains are.

use std::ffi::OsString;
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
const PASSED_TO_BUILD: &str = "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR PIP_CERT REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS CARGO_HTTP_CAINFO";
/// These may hold a password, so only a build that is trusted with our own network gets them.
const MIRRORS: &str = "PIP_INDEX_URL UV_DEFAULT_INDEX npm_config_registry GOPROXY";

/// Our `PATH`, with the real Python ahead of a version manager's shim. A shim can cost more than
/// the start that it leads to, and a grading has dozens of starts.
pub static PATH: LazyLock<OsString> = LazyLock::new(|| {
    let path = env::var_os("PATH").unwrap_or_default();
    let first = env::split_paths(&path).find(|folder| folder.join("python3").is_file());
    let real = first
        .filter(|folder| folder.ends_with("shims"))
        .and_then(|shims| {
            let mut python = Command::new(shims.join("python3"));
            python
                .args(["-I", "-c", "import sys; print(sys.executable)"])
                .current_dir("/");
            let printed = String::from_utf8(python.output().ok()?.stdout).ok()?;
            Some(Path::new(printed.trim()).parent()?.to_owned())
        });
    env::join_paths(real.into_iter().chain(env::split_paths(&path))).unwrap_or(path)
});

pub fn variables(is_build: bool, has_our_network: bool) -> Vec<(&'static str, OsString)> {
    let names = PASSED
        .split(' ')
        .chain(PASSED_TO_BUILD.split(' ').filter(|_| is_build))
        .chain(MIRRORS.split(' ').filter(|_| is_build && has_our_network));
    let mut variables = Vec::from_iter(names.filter_map(|name| Some((name, env::var_os(name)?))));
    let mut path = PATH.clone();
    path.push(":/usr/bin:/bin");
    variables.push(("PATH", path));
    variables.extend(toolchains().map(|(name, folder)| (name, folder.into())));
    variables.extend([("LANG", "C.UTF-8".into()), ("PYTHONUNBUFFERED", "1".into())]);
    for name in ["CARGO_NET_OFFLINE", "UV_OFFLINE"] {
        variables.push((name, (!is_build).to_string().into()));
    }
    variables
}

/// The variable that tells Maven its home, which Java would otherwise take from passwd.
pub fn maven_home(home: &Path) -> (&'static str, String) {
    let option = format!("-Duser.home={}", home.display());
    if !option.contains(char::is_whitespace) {
        return ("MAVEN_OPTS", option);
    }
    // Maven splits its own variable at every space. Java's takes quotes, but is echoed on stderr.
    let escaped = option.replace('"', r#""'"'""#);
    ("JAVA_TOOL_OPTIONS", format!("\"{escaped}\""))
}

pub fn toolchains() -> impl Iterator<Item = (&'static str, PathBuf)> {
    let located = TOOLCHAINS.map(|(name, usual)| {
        (
            name,
            env::var_os(name).map_or(home().join(usual), PathBuf::from),
        )
    });
    located.into_iter().filter(|(_, folder)| folder.is_dir())
}

pub fn crate_caches() -> [PathBuf; 2] {
    ["index", "cache"].map(|part| cargo_home().join("registry").join(part))
}

pub fn cargo_home() -> PathBuf {
    env::var_os("CARGO_HOME").map_or(home().join(".cargo"), PathBuf::from)
}

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or("/nonexistent".into())
}
