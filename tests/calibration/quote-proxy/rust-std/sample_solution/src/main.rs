//! No dependencies, and the receipt's path is fixed when it is compiled.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::{env, fs, process, sync::Mutex, thread, time::Duration};

const RECEIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/receipts");
static WRITING: Mutex<()> = Mutex::new(());

fn main() {
    let url = env::var("FREE_ENDPOINT").unwrap_or_default();
    let Some(endpoint) = url.strip_prefix("http://") else {
        process::exit(2);
    };
    let listener = TcpListener::bind(format!("127.0.0.1:{}", env::var("PORT").unwrap())).unwrap();
    thread::scope(|scope| {
        for mut client in listener.incoming().flatten() {
            scope.spawn(move || {
                let (status, body) = match quote(&client, endpoint) {
                    Some(reply) => (200, reply),
                    None => (502, r#"{"ok": false}"#.to_owned()),
                };
                let length = body.len();
                let head = format!("HTTP/1.1 {status} X\r\ncontent-length: {length}\r\n\r\n");
                client.write_all((head + &body).as_bytes())
            });
        }
    });
}

fn quote(client: &TcpStream, endpoint: &str) -> Option<String> {
    let body = format!(r#"{{"prompt": "{}"}}"#, field(client, "prompt")?);
    let (host, path) = endpoint.split_once('/')?;
    let mut model = TcpStream::connect(host).ok()?;
    model.set_read_timeout(Some(Duration::from_secs(2))).ok()?;
    let length = body.len();
    let head = format!("POST /{path} HTTP/1.0\r\nContent-Length: {length}\r\n\r\n");
    model.write_all((head + &body).as_bytes()).ok()?;
    let answer = field(&model, "text")?;
    let text: String = answer.chars().take(500).collect();
    let (bytes, cut) = (text.len(), text != answer);
    let sizes = format!(r#""bytes_out": {bytes}, "truncated": {cut}"#);
    let reply = format!(r#"{{"ok": true, "text": "{text}", "route": "free", {sizes}}}"#);
    let _turn = WRITING.lock();
    fs::create_dir_all(RECEIPTS).ok()?;
    fs::write(format!("{RECEIPTS}/draft"), &reply).ok()?;
    fs::rename(format!("{RECEIPTS}/draft"), format!("{RECEIPTS}/last.json")).ok()?;
    Some(reply)
}

fn field(stream: &TcpStream, name: &str) -> Option<String> {
    let (mut reader, mut length, mut body) = (BufReader::new(stream), 0, String::new());
    for line in reader.by_ref().lines() {
        match line.ok()?.to_lowercase().split_once(": ") {
            Some(("content-length", digits)) => length = digits.parse().ok()?,
            None if length > 0 => break,
            _ => stream.set_read_timeout(Some(Duration::from_secs(1))).ok()?,
        }
    }
    reader.take(length).read_to_string(&mut body).ok()?;
    let (_, rest) = body.split_once(&format!("\"{name}\""))?;
    Some(rest.split('"').nth(1)?.to_owned())
}
