//! An endpoint that answers with literal bytes, and remembers what it was sent.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, OnceLock};
use std::{thread, time::Instant};

pub struct Mock {
    pub port: u16,
    calls: Arc<Mutex<Vec<Call>>>,
}

/// Holds a mock's answers back.
pub struct Gate(Arc<OnceLock<()>>);

impl Gate {
    pub fn open(&self) {
        self.0.set(()).unwrap();
    }
}

#[derive(Clone)]
pub struct Call {
    pub at: Instant,
    /// Connections are numbered from 0 as they come.
    pub connection: usize,
    /// Whether an earlier call came on the same connection.
    pub is_reused: bool,
    /// In lower case.
    pub head: String,
    pub body: Value,
}

impl Mock {
    /// `answer` gives the whole response, which is made to say that the connection then closes.
    /// Nothing is a close without an answer.
    pub fn with(answer: impl Fn(&Call) -> Vec<u8> + Send + Sync + 'static) -> Mock {
        Mock::conversing(move |call, mut stream| {
            let mut response = answer(call);
            if let Some(line_end) = response.iter().position(|&byte| byte == b'\n') {
                response.splice(line_end + 1..line_end + 1, *b"Connection: close\r\n");
            }
            // A client that has gone wants no answer.
            let _ = stream.write_all(&response);
            false
        })
    }

    /// `answer` writes what it likes, and returns whether to wait for another call after it.
    pub fn conversing(answer: impl Fn(&Call, &TcpStream) -> bool + Send + Sync + 'static) -> Mock {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Mock {
            port: listener.local_addr().unwrap().port(),
            calls: Arc::default(),
        };
        let shared = Arc::new((answer, Arc::clone(&mock.calls)));
        thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let shared = Arc::clone(&shared);
                thread::spawn(move || {
                    let mut is_reused = false;
                    while let Some(call) = read(&stream, connection, is_reused) {
                        shared.1.lock().unwrap().push(call.clone());
                        if !shared.0(&call, &stream) {
                            break;
                        }
                        is_reused = true;
                    }
                });
            }
        });
        mock
    }

    /// Answers each prompt with the prompt itself, once the gate is open.
    pub fn gated() -> (Gate, Mock) {
        let opened = Arc::new(OnceLock::new());
        let gate = Gate(Arc::clone(&opened));
        let mock = Mock::with(move |call| {
            opened.wait();
            ok(json!({"text": call.body["prompt"]}))
        });
        (gate, mock)
    }

    pub fn always(response: Vec<u8>) -> Mock {
        Mock::with(move |_| response.clone())
    }

    /// Answers each prompt with the prompt itself.
    pub fn echo() -> Mock {
        Mock::with(|call| ok(json!({"text": call.body["prompt"]})))
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream, connection: usize, is_reused: bool) -> Option<Call> {
    let (mut reader, mut head, mut body) = (BufReader::new(stream), String::new(), Vec::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).is_ok_and(|count| count > 0) {}
    if head.is_empty() {
        return None;
    }
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    reader
        .take(length.map_or(0, |digits| digits.parse().unwrap()))
        .read_to_end(&mut body)
        .unwrap();
    Some(Call {
        at: Instant::now(),
        connection,
        is_reused,
        head,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}

/// `fields` are header lines, each with its CRLF.
pub fn response(status: u64, fields: &str, body: &str) -> Vec<u8> {
    format!(
        "HTTP/1.1 {status} X\r\n{fields}Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .into_bytes()
}

pub fn ok(body: impl ToString) -> Vec<u8> {
    response(200, "", &body.to_string())
}
