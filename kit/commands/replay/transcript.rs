//! Runs commands in a scratch folder, and shows each one with what it really printed.

use crate::packet::files::NamedFile;
use crate::process::{Output, Process, wait_until};
use crate::text::{self, quoted, say};
use crate::{http::HttpRequest, scratch::Scratch};

use std::path::{Path, PathBuf};
use std::{env, net::SocketAddr, process::Command, time::Duration};

const STEP_TIME: Duration = Duration::from_secs(300);
/// All that a step sees of the user's environment, so that their own settings change nothing.
const KEPT: [&str; 2] = ["HOME", "TMPDIR"];

pub struct Transcript {
    /// Declared first, so that they stop before their folder goes.
    running: Vec<Process>,
    _scratch: Scratch,
    folder: PathBuf,
    /// The `PATH` of every step.
    search_path: String,
}

impl Transcript {
    pub fn new(binaries: &Path, files: &[NamedFile]) -> Result<Transcript, String> {
        let scratch = Scratch::new()?;
        let folder = scratch.path.join("sample");
        for file in files {
            file.write_into(&folder)?;
        }
        Ok(Transcript {
            running: Vec::new(),
            _scratch: scratch,
            folder,
            search_path: search_path(binaries)?,
        })
    }

    pub fn heading(&self, words: &str) {
        say(&format!("\n# {words}"));
    }

    /// A step that ends otherwise than the story says stops the replay.
    pub fn run(&self, line: &str, code: i32) -> Result<(), String> {
        say(&format!("$ {line}"));
        let output =
            Process::run(&mut self.shell(line), STEP_TIME).map_err(|cause| cause.to_string())?;
        show(&output);
        if code != 0 {
            say(&format!("(exit {})", output.code().unwrap_or(-1)));
        }
        if output.code() == Some(code) {
            Ok(())
        } else {
            Err(format!("that step should have ended with exit {code}"))
        }
    }

    /// Starts a server, and returns the address from its `listening` line.
    pub fn serve(&mut self, line: &str) -> Result<SocketAddr, String> {
        say(&format!("$ {line} &"));
        let mut process =
            Process::spawn(&mut self.shell(line)).map_err(|cause| cause.to_string())?;
        wait_until(Duration::from_secs(30), || {
            process.output().stderr.contains('\n') || process.has_ended()
        });
        let output = process.output();
        show(&output);
        self.running.push(process);
        let first: serde_json::Value = serde_json::from_str(&output.stderr).unwrap_or_default();
        first["addr"]
            .as_str()
            .and_then(|address| address.parse().ok())
            .ok_or("that server did not start".into())
    }

    /// HandIn by our own client, so that the replay does not need curl.
    pub fn curl(
        &self,
        address: SocketAddr,
        path: &str,
        body: Option<&str>,
        status: u16,
    ) -> Result<(), String> {
        let data = body.map(|body| format!(" -d {}", quoted(body)));
        say(&format!(
            "$ curl -s {address}{path}{}",
            data.unwrap_or_default()
        ));
        let reply = body
            .map_or(HttpRequest::get(path), |body| HttpRequest::post(path, body))
            .send(address)?;
        say(&text::safe(reply.text().trim_end()));
        if reply.status() == status {
            Ok(())
        } else {
            Err(format!("that request got {}, not {status}", reply.status()))
        }
    }

    /// Stops the newest server, and shows the log lines of one kind that it wrote.
    pub fn stop(&mut self, event: Option<&str>) {
        say("$ kill $!");
        let log = self
            .running
            .pop()
            .map(|process| process.stop().stderr)
            .unwrap_or_default();
        if let Some(event) = event {
            say(&format!("(it logged these {event} lines)"));
            log.lines()
                .filter(|line| line.contains(event))
                .for_each(|line| say(&text::safe(line)));
        }
    }

    fn shell(&self, line: &str) -> Command {
        let mut command = crate::process::shell(line);
        command.current_dir(&self.folder);
        command.envs(
            KEPT.into_iter()
                .filter_map(|name| Some((name, env::var_os(name)?))),
        );
        command.env("PATH", &self.search_path);
        command
    }
}

fn search_path(binaries: &Path) -> Result<String, String> {
    let folder = binaries.to_string_lossy();
    if folder.contains(':') {
        return Err(format!(
            "cannot put {folder} on PATH: move the programs to a path with no colon"
        ));
    }
    Ok(format!("{folder}:{}", crate::process::system_path()))
}

fn show(output: &Output) {
    if !output.text().is_empty() {
        say(&text::safe(
            format!("{}{}", output.stderr, output.stdout).trim_end(),
        ));
    }
}
