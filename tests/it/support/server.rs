//! One of our servers as a child process, and a client that sends literal bytes.

use super::{Folder, PATIENCE, PROXY, TAKEHOME, json_lines, wait_for};
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};

pub struct Server {
    pub address: String,
    pub child: Child,
    /// Where it runs, unless the command said otherwise. Its stderr is `log` there.
    pub folder: Folder,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
    pub json: Value,
}

impl Server {
    pub fn start(folder: Folder, command: &mut Command) -> Server {
        let log = std::fs::File::create(folder.path("log")).unwrap();
        let child = command
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .unwrap();
        let mut server = Server {
            address: String::new(),
            child,
            folder,
        };
        wait_for("a first log line", || {
            server.folder.read("log").contains('\n')
        });
        let first = &server.log()[0];
        server.address = first["addr"]
            .as_str()
            .unwrap_or_else(|| panic!("{first}"))
            .into();
        server
    }

    pub fn of(program: &str, variables: &[(&str, &str)]) -> Server {
        let folder = Folder::new();
        let mut command = folder.command(program, variables);
        Server::start(folder, command.env("PORT", "0"))
    }

    pub fn proxy(url: &str, variables: &[(&str, &str)]) -> Server {
        Server::of(PROXY, &[&[("FREE_ENDPOINT", url)], variables].concat())
    }

    pub fn endpoint(words: &[&str]) -> Server {
        let folder = Folder::new();
        let mut command = folder.command(TAKEHOME, &[]);
        Server::start(
            folder,
            command.args(["endpoint", "--port", "0"]).args(words),
        )
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    pub fn raw(&self, bytes: impl AsRef<[u8]>) -> Reply {
        let mut stream = self.connect();
        stream.write_all(bytes.as_ref()).unwrap();
        Reply::read(&stream)
    }

    pub fn get(&self, target: &str) -> Reply {
        self.raw(format!("GET {target} HTTP/1.1\r\nHost: x\r\n\r\n"))
    }

    pub fn post(&self, target: &str, body: impl ToString) -> Reply {
        self.raw(post(target, "", &body.to_string()))
    }

    pub fn quote(&self, prompt: &str) -> Reply {
        self.post("/v1/quote", json!({"prompt": prompt}))
    }

    /// Sends a prompt, and leaves the reply to be read.
    pub fn send_quote(&self, prompt: &str) -> TcpStream {
        let mut stream = self.connect();
        let request = post("/v1/quote", "", &json!({"prompt": prompt}).to_string());
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    pub fn receipt(&self) -> Value {
        self.folder.json("receipts/last.json")
    }

    /// Every whole line so far. One that is not JSON fails the test.
    pub fn log(&self) -> Vec<Value> {
        json_lines(
            self.folder
                .read("log")
                .rsplit_once('\n')
                .unwrap_or_default()
                .0,
        )
    }

    pub fn events(&self, event: &str) -> Vec<Value> {
        self.log()
            .into_iter()
            .filter(|line| line["event"] == event)
            .collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// `fields` are header lines, each with its CRLF.
pub fn post(target: &str, fields: &str, body: &str) -> String {
    format!(
        "POST {target} HTTP/1.1\r\nHost: x\r\n{fields}Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

impl Reply {
    pub fn read(mut stream: &TcpStream) -> Reply {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text
            .split_once("\r\n\r\n")
            .unwrap_or_else(|| panic!("no response: {text:?}"));
        let json = serde_json::from_str(body).unwrap_or_default();
        Reply {
            status: head[9..12].parse().unwrap(),
            head: head.into(),
            body: body.into(),
            json,
        }
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The status and the error's name.
    pub fn error(&self) -> (u16, &str) {
        (self.status, self.json["error"].as_str().unwrap_or("none"))
    }
}
