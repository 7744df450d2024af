//! Follows a story in a scratch folder, and shows each command with what it really printed. A step
//! that ends otherwise than the story says stops the replay.

use crate::packet::files::NamedFile;
use crate::process::{self, Output, Process, wait_until};
use crate::text::{quoted, safe, say};
use crate::{http::HttpRequest, scratch::Scratch};
use std::{net::SocketAddr, path::Path, time::Duration};

const STEP_TIME: Duration = Duration::from_secs(300);
/// All that a step sees of the user's environment, so that their own settings change nothing.
const KEPT: &str = "HOME TMPDIR";

pub struct Transcript {
    /// Declared first, so that they stop before their folder goes.
    running: Vec<Process>,
    /// Of each server, with the name that stands for it in later lines.
    addresses: Vec<(String, SocketAddr)>,
    scratch: Scratch,
    /// The `PATH` of every step.
    search_path: String,
}

impl Transcript {
    pub fn new(binaries: &Path, files: &[NamedFile]) -> Result<Transcript, String> {
        let binaries = binaries.to_string_lossy();
        if binaries.contains(':') {
            let remedy = "move the programs to a path with no colon";
            return Err(format!("cannot put {binaries} on PATH: {remedy}"));
        }
        let scratch = Scratch::new()?;
        for file in files {
            let written = file.write_into(&scratch.path.join("sample"));
            written.map_err(|cause| format!("cannot write {}: {cause}", file.path.display()))?;
        }
        Ok(Transcript {
            running: Vec::new(),
            addresses: Vec::new(),
            scratch,
            search_path: format!("{binaries}:{}", process::system_path()),
        })
    }

    /// One line of a story. `status` and `kill` are about the newest server.
    pub fn follow(&mut self, line: &str) -> Result<(), String> {
        let (step, text) = line.split_once(": ").unwrap_or((line, ""));
        let mut text = text.to_owned();
        for (name, address) in &self.addresses {
            text = text.replace(name, &address.to_string());
        }
        match step.split_once(' ').unwrap_or((step, "")) {
            ("exit", code) => self.run(&text, code)?,
            ("serve", name) => self.serve(&text, name)?,
            ("status", status) => self.curl(&text, status)?,
            ("kill", _) => self.kill(&text),
            ("#" | "", _) => say(line),
            _ => unreachable!("a story has no other step"),
        }
        Ok(())
    }

    pub fn run(&self, line: &str, expected: &str) -> Result<(), String> {
        say(&format!("$ {line}"));
        let output = self.spawn(line)?.end_within(STEP_TIME);
        show(&output);
        let code = output.code().unwrap_or(-1).to_string();
        if expected != "0" {
            say(&format!("(exit {code})"));
        }
        if code != expected {
            return Err(format!("that step should have ended with exit {expected}"));
        }
        Ok(())
    }

    /// Takes its address from its `listening` line.
    fn serve(&mut self, line: &str, name: &str) -> Result<(), String> {
        say(&format!("$ {line} &"));
        let mut server = self.spawn(line)?;
        wait_until(Duration::from_secs(30), || {
            server.output().stderr.contains('\n') || server.has_ended()
        });
        let output = server.output();
        show(&output);
        let first: serde_json::Value = serde_json::from_str(&output.stderr).unwrap_or_default();
        let address = first["addr"].as_str().unwrap_or_default().parse();
        let address = address.or(Err("that server did not start"))?;
        self.running.push(server);
        self.addresses.push((name.into(), address));
        Ok(())
    }

    /// A path, and perhaps a body. Our own client sends it, so that the replay does not need curl.
    fn curl(&self, text: &str, expected: &str) -> Result<(), String> {
        let &(_, server) = self.addresses.last().expect("one was started");
        let (request, shown) = match text.split_once(' ') {
            Some((path, body)) => (
                HttpRequest::post(path, body),
                format!("{path} -d {}", quoted(body)),
            ),
            None => (HttpRequest::get(text), text.into()),
        };
        say(&format!("$ curl -s {server}{shown}"));
        let reply = request.send_on(request.connect(server), server)?.message;
        say(&safe(reply.text().trim_end()));
        let status = reply.status().to_string();
        if status != expected {
            return Err(format!("that request got {status}, not {expected}"));
        }
        Ok(())
    }

    /// With an `event`, it shows the lines that were logged of it.
    fn kill(&mut self, event: &str) {
        say("$ kill $!");
        let log = self.running.pop().expect("one was started").stop().stderr;
        if !event.is_empty() {
            say(&format!("(it logged these {event} lines)"));
            for line in log.lines().filter(|line| line.contains(event)) {
                say(&safe(line));
            }
        }
    }

    fn spawn(&self, line: &str) -> Result<Process, String> {
        let mut command = process::shell(line);
        command.current_dir(self.scratch.path.join("sample"));
        command.env("PATH", &self.search_path);
        process::pass_on(&mut command, KEPT);
        Process::spawn(&mut command).map_err(|cause| cause.to_string())
    }
}

fn show(output: &Output) {
    if !output.text().is_empty() {
        say(&safe((output.stderr.clone() + &output.stdout).trim_end()));
    }
}
