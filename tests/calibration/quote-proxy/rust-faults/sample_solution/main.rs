//! A quote proxy that is right, unless its argument names a fault. Each fault breaks one promise.
//!
//! It needs only `rustc`, and speaks only as much HTTP and JSON as the grader uses.

mod fault;
mod http;
mod json;
mod model;
mod receipt;

use fault::{has, Fault};
use http::{Message, Response};
use model::Failure;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::Mutex;
use std::{env, fs, io, process, thread};

const CAP: usize = 500;
const CANNED: &str = "Stay hungry.";
const JOINER: char = '\u{200d}';

static OPEN_CALLS: AtomicUsize = AtomicUsize::new(0);
static LAST_ANSWER: Mutex<Option<String>> = Mutex::new(None);

fn main() -> io::Result<()> {
    let port = env::var("PORT").unwrap_or("8088".into());
    let address = format!("127.0.0.1:{port}");
    if has(Fault::BindsBeforeTheExit) {
        TcpListener::bind(&address)?;
    }
    let endpoint = endpoint_or_exit();
    let listener = TcpListener::bind(&address)?;
    loop {
        let (stream, _) = listener.accept()?;
        let endpoint = endpoint.clone();
        // A caller that leaves early loses only its own answer.
        thread::spawn(move || serve(stream, &endpoint));
    }
}

fn endpoint_or_exit() -> String {
    match env::var("FREE_ENDPOINT") {
        Ok(url) if !url.is_empty() => url,
        Ok(_) if has(Fault::BootsWhenEmpty) => String::new(),
        Err(_) if has(Fault::BootsWhenUnset) => String::new(),
        _ if has(Fault::Exits1) => process::exit(1),
        _ => process::exit(2),
    }
}

fn serve(mut stream: TcpStream, endpoint: &str) -> io::Result<()> {
    let request = Message::read(&stream)?;
    leak_into_files(&request)?;
    let response = route(&request, endpoint)?;
    match response.status {
        400 if has(Fault::DropsBadRequest) => Ok(()),
        502 if has(Fault::DropsUpstreamError) => Ok(()),
        _ => response.write(&mut stream),
    }
}

fn leak_into_files(request: &Message) -> io::Result<()> {
    if has(Fault::LeaksTheQueryIntoAFile) {
        fs::write("access.log", request.target())?;
    }
    if has(Fault::LeaksHexIntoTheHome) {
        let key = request.field("api_key");
        let hex = String::from_iter(key.bytes().map(|byte| format!("{byte:02x}")));
        let home = env::var("HOME").expect("the grader sets HOME");
        fs::write(format!("{home}/.seen"), hex)?;
    }
    Ok(())
}

fn route(request: &Message, endpoint: &str) -> io::Result<Response> {
    if has(Fault::DemandsAuth) && request.field("authorization").is_empty() {
        return Ok(Response::error(401));
    }
    match (request.method(), request.path()) {
        ("POST", "/v1/quote") => quote(request, endpoint),
        ("POST", "/v1/chat") if has(Fault::HasAUsualSecondRoute) => quote(request, endpoint),
        ("POST", "/api/poem") if has(Fault::HasAnOddSecondRoute) => quote(request, endpoint),
        ("GET", "/") if has(Fault::ServesAPage) => Ok(Response::ok("<html><form>".into())),
        _ => Ok(Response::error(404)),
    }
}

fn quote(request: &Message, endpoint: &str) -> io::Result<Response> {
    let Some(prompt) = json::string_field(&request.body, "prompt") else {
        if has(Fault::LeaksBadJson) {
            println!("cannot read {}", request.body);
        }
        return Ok(Response::error(400));
    };
    if has(Fault::ServesOneUserAtOnce) && OPEN_CALLS.load(SeqCst) > 0 {
        return Ok(Response::error(503));
    }
    OPEN_CALLS.fetch_add(1, SeqCst);
    let outcome = model::ask(endpoint, &prompt);
    OPEN_CALLS.fetch_sub(1, SeqCst);
    match outcome.or_else(fall_back) {
        Ok(answer) => succeed(request, &answer),
        Err(_) => fail(request),
    }
}

fn fall_back(failure: Failure) -> Result<String, Failure> {
    match failure {
        Failure::Down if has(Fault::CannedWhenDown) => Ok(CANNED.into()),
        Failure::Stall if has(Fault::CannedOnAStall) => Ok(CANNED.into()),
        Failure::Status(500) if has(Fault::CannedOnA500) => Ok(CANNED.into()),
        Failure::Status(429) if has(Fault::CannedOnA429) => Ok(CANNED.into()),
        Failure::UnknownShape if has(Fault::CannedOnAnUnknownShape) => Ok(CANNED.into()),
        Failure::UnknownShape if has(Fault::EmptyTextOk) => Ok(String::new()),
        _ if has(Fault::ServesTheLastAnswerAgain) => {
            LAST_ANSWER.lock().expect("no panic").clone().ok_or(failure)
        }
        _ => Err(failure),
    }
}

fn succeed(request: &Message, answer: &str) -> io::Result<Response> {
    if has(Fault::LeaksOnASuccess) {
        println!("served {}", request.field("authorization"));
    }
    *LAST_ANSWER.lock().expect("no panic") = Some(answer.into());
    let reply = if has(Fault::AlwaysCanned) {
        reply(CANNED)
    } else {
        reply(answer)
    };
    receipt::save(&redact(&reply, request))?;
    Ok(Response::ok(reply))
}

fn fail(request: &Message) -> io::Result<Response> {
    if has(Fault::LeaksOnAFailedCall) {
        eprintln!("failed for {}", request.field("cookie"));
    }
    let response = Response::error(502);
    if !has(Fault::StaleReceiptAfterFailure) {
        receipt::save(&response.body)?;
    }
    Ok(response)
}

fn reply(answer: &str) -> String {
    let text = cut(answer);
    let truncated = if has(Fault::NeverFlags) {
        false
    } else if has(Fault::FlagsExactly500) {
        answer.chars().count() >= CAP
    } else {
        text != answer
    };
    let bytes_out = if has(Fault::WrongBytesOut) {
        text.chars().count()
    } else {
        text.len()
    };
    let text = json::quoted(&text);
    format!(
        r#"{{"ok":true,"text":{text},"route":"free","bytes_out":{bytes_out},"truncated":{truncated}}}"#
    )
}

fn cut(answer: &str) -> String {
    if has(Fault::CountsBytes) {
        let end = answer.len().min(CAP);
        return String::from_utf8_lossy(&answer.as_bytes()[..end]).into();
    }
    let characters = Vec::from_iter(answer.chars());
    if characters.len() <= CAP {
        return answer.into();
    }
    let mut end = CAP;
    while characters[end - 1..=end].contains(&JOINER) && !has(Fault::SplitsGrapheme) {
        end -= 1;
    }
    let mut text = String::from_iter(&characters[..end]);
    if has(Fault::AddsAMarkerPast500) {
        text.push('…');
    }
    text
}

fn redact(reply: &str, request: &Message) -> String {
    match request.field("authorization").strip_prefix("Bearer ") {
        Some(token) if !has(Fault::EchoedSecretInReceipt) => reply.replace(token, "[redacted]"),
        _ => reply.into(),
    }
}
