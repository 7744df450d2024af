//! The endpoint that a check scripts, and its record of the calls that reached it.

use super::behaviour::{Behaviour, MockResponse};
use super::clients::Connected;
use super::dialect::{self, Answer, Dialect};
use super::script::{self, ScriptWord};
use super::{answers, routes, sockets, stream};
use crate::http::HttpMessage;
use crate::text::clip;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fmt, io};

/// A runaway retry loop gets its answers, but not our memory.
const MAX_RECORDED_CALLS: usize = 2000;
/// The usage that goes with a scripted text.
const TOKENS: u64 = 10;

/// What the endpoint does for one call.
#[derive(Clone)]
pub struct ScriptEntry {
    pub content: Content,
    pub headers: Vec<(String, String)>,
    pub delay: Duration,
    /// Before each piece of a streamed text.
    pub piece_delay: Duration,
}

#[derive(Clone)]
pub enum Content {
    Word(ScriptWord),
    /// A success with this text, in the dialect of the path that was called.
    Text(String),
    /// The same, with a text that is made from what the call asked.
    FromAsked(Arc<dyn Fn(&str) -> String + Send + Sync>),
    Response(MockResponse),
    /// It refuses connections. This can only be a whole script.
    Down,
}

#[derive(Clone)]
pub struct Call {
    pub at: Instant,
    pub request: HttpMessage,
}

pub struct MockEndpoint {
    pub address: SocketAddr,
    shared: Arc<Mutex<Shared>>,
    /// `None` while it is down.
    listening: Option<Listening>,
}

struct Shared {
    choose: Box<dyn FnMut(&HttpMessage) -> ScriptEntry + Send>,
    calls: Vec<Call>,
    /// Of the calls that were open when we last looked.
    callers: Vec<Weak<Connected>>,
    peak_calls: usize,
}

struct Listening {
    is_wanted: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl MockEndpoint {
    /// Starts with the script `ok`. The port must stay free for us while we are down.
    pub fn start(port: u16) -> io::Result<MockEndpoint> {
        let shared = Shared {
            choose: Box::new(|_| ScriptWord::Ok.into()),
            calls: Vec::new(),
            callers: Vec::new(),
            peak_calls: 0,
        };
        let mut endpoint = MockEndpoint {
            address: SocketAddr::from(([127, 0, 0, 1], port)),
            shared: Arc::new(Mutex::new(shared)),
            listening: None,
        };
        endpoint.listen()?;
        Ok(endpoint)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// One entry for each call, and the last one again after that. Earlier calls are forgotten.
    pub fn follow(&mut self, script: &[ScriptEntry]) -> io::Result<()> {
        if let [
            ScriptEntry {
                content: Content::Down,
                ..
            },
        ] = script
        {
            self.stop_listening();
            self.shared().forget_calls();
            return Ok(());
        }
        let mut left = script.to_vec();
        self.answer_with(move |_| match left.len() {
            1 => left[0].clone(),
            _ => left.remove(0),
        })
    }

    /// From now on, `choose` says what is done. Earlier calls are forgotten.
    pub fn answer_with(
        &mut self,
        choose: impl FnMut(&HttpMessage) -> ScriptEntry + Send + 'static,
    ) -> io::Result<()> {
        let mut shared = self.shared();
        shared.choose = Box::new(choose);
        shared.forget_calls();
        drop(shared);
        self.listen()
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared().calls.clone()
    }

    /// A call is open until just before the end of its reply is written, or until its caller hangs up.
    pub fn open_calls(&self) -> usize {
        self.shared().open_calls()
    }

    /// The most that were open at once under this script, those left from the one before included.
    pub fn peak_calls(&self) -> usize {
        self.shared().peak_calls
    }

    fn listen(&mut self) -> io::Result<()> {
        if self.listening.is_some() {
            return Ok(());
        }
        let listener = TcpListener::bind(self.address)?;
        let is_wanted = Arc::new(AtomicBool::new(true));
        let (go_on, shared) = (Arc::clone(&is_wanted), Arc::clone(&self.shared));
        let handle = move |request: &HttpMessage, caller: &Arc<Connected>| {
            shared.lock().expect("no panic").handle(request, caller)
        };
        let serve = move || sockets::serve(&listener, || go_on.load(SeqCst), handle);
        let thread = thread::Builder::new().spawn(serve)?;
        self.listening = Some(Listening { is_wanted, thread });
        Ok(())
    }

    fn stop_listening(&mut self) {
        let Some(listening) = self.listening.take() else {
            return;
        };
        listening.is_wanted.store(false, SeqCst);
        // A connection wakes the accepting thread. If none can be made, there is no use in waiting.
        if TcpStream::connect(self.address).is_ok() {
            listening.thread.join().expect("no panic");
        }
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().expect("no panic")
    }
}

impl Drop for MockEndpoint {
    fn drop(&mut self) {
        self.stop_listening();
    }
}

impl Shared {
    fn handle(&mut self, request: &HttpMessage, caller: &Arc<Connected>) -> Behaviour {
        // A client that looks at the models has made no call.
        let models = routes::models(request, &[answers::SCRIPTED_ID]);
        if let Some(found @ MockResponse { status: 200, .. }) = models {
            return Behaviour::Send(found);
        }
        if self.calls.len() < MAX_RECORDED_CALLS {
            self.calls.push(Call {
                at: Instant::now(),
                request: request.clone(),
            });
        }
        self.peak_calls = self.peak_calls.max(self.open_calls() + 1);
        self.callers.push(Arc::downgrade(caller));
        (self.choose)(request).behaviour(request)
    }

    fn open_calls(&mut self) -> usize {
        self.callers
            .retain(|caller| caller.upgrade().is_some_and(|caller| caller.is_waiting()));
        self.callers.len()
    }

    fn forget_calls(&mut self) {
        self.calls.clear();
        self.peak_calls = self.open_calls();
    }
}

impl ScriptEntry {
    pub fn text(text: &str) -> ScriptEntry {
        Content::Text(text.into()).into()
    }

    /// A failure whose body has these words.
    pub fn error(status: u16, words: &str) -> ScriptEntry {
        script::error(status, words).into()
    }

    pub fn with_header(mut self, name: &str, value: &str) -> ScriptEntry {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn after(self, delay: Duration) -> ScriptEntry {
        ScriptEntry { delay, ..self }
    }

    fn behaviour(self, request: &HttpMessage) -> Behaviour {
        let dialect = Dialect::of(request.path());
        let said = |text: &str| dialect.response(&Answer::scripted(text, TOKENS));
        let send = |whole| Behaviour::Send(stream::if_asked(request, whole, self.piece_delay));
        let mut behaviour = match self.content {
            Content::Word(word) => {
                let answer = || Ok(answers::scripted(dialect, ""));
                word.behaviour(request, self.piece_delay, answer)
                    .unwrap_or_else(Behaviour::Send)
            }
            Content::Text(text) => send(said(&text)),
            Content::FromAsked(make) => send(said(&make(&dialect::asked(&request.json())))),
            Content::Response(whole) if whole.has_type("application/json") => send(whole),
            Content::Response(response) => Behaviour::Send(response),
            Content::Down => Behaviour::Reset,
        };
        if let Some(response) = behaviour.response() {
            response.delivery.delay = self.delay;
            for (name, value) in &self.headers {
                response
                    .fields
                    .retain(|field| !field.0.eq_ignore_ascii_case(name));
                response.fields.push((name.clone(), value.clone()));
            }
        }
        behaviour
    }
}

impl From<Content> for ScriptEntry {
    fn from(content: Content) -> ScriptEntry {
        ScriptEntry {
            content,
            headers: Vec::new(),
            delay: Duration::ZERO,
            piece_delay: Duration::ZERO,
        }
    }
}

impl From<ScriptWord> for ScriptEntry {
    fn from(word: ScriptWord) -> ScriptEntry {
        Content::Word(word).into()
    }
}

impl From<MockResponse> for ScriptEntry {
    fn from(response: MockResponse) -> ScriptEntry {
        Content::Response(response).into()
    }
}

/// What the endpoint does, as words that follow "the endpoint".
impl fmt::Display for ScriptEntry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let one_line = |text: &str| clip(&text.replace('\n', "\\n"), 160);
        match &self.content {
            Content::Word(word) => write!(out, "{}", word.describe())?,
            Content::Text(text) => write!(out, "answers \"{}\"", one_line(text))?,
            Content::FromAsked(make) => {
                write!(out, "answers \"{}\"", one_line(&make(dialect::ASKED)))?
            }
            Content::Response(response) => write!(
                out,
                "answers {} {}",
                response.status,
                one_line(&response.body)
            )?,
            Content::Down => write!(out, "refuses connections")?,
        }
        for (name, value) in &self.headers {
            write!(out, " ({name}: {value})")?;
        }
        if !self.delay.is_zero() {
            write!(out, " after {} ms", self.delay.as_millis())?;
        }
        if !self.piece_delay.is_zero() {
            write!(out, ", a piece every {} ms", self.piece_delay.as_millis())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::{BufRead, BufReader, Read, Write};

    const FOR_EVER: Duration = Duration::from_secs(600);

    fn following(entry: ScriptEntry) -> MockEndpoint {
        let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
        let mut endpoint = MockEndpoint::start(free.unwrap().port()).unwrap();
        endpoint.follow(&[entry]).unwrap();
        endpoint
    }

    fn call(endpoint: &MockEndpoint) -> TcpStream {
        let body = r#"{"stream": true, "messages": [{"content": "a"}, {"content": "12345"}]}"#;
        let head = format!(
            "POST /chat/completions HTTP/1.1\r\nContent-Length: {}",
            body.len()
        );
        let mut stream = TcpStream::connect(endpoint.address).unwrap();
        stream
            .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
            .unwrap();
        stream
    }

    fn wait_until(is_so: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !is_so() {
            assert!(Instant::now() < deadline);
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn echo(piece_delay: Duration) -> ScriptEntry {
        ScriptEntry {
            piece_delay,
            ..Content::FromAsked(Arc::new(|asked| format!("<{asked}>"))).into()
        }
    }

    #[test]
    fn a_call_is_open_until_its_caller_hangs_up() {
        let late = ScriptEntry::text("a").after(FOR_EVER);
        for (entry, count) in [
            (ScriptWord::Hang.into(), 200),
            (late, 3),
            (echo(FOR_EVER), 3),
        ] {
            let mut endpoint = following(entry);
            let mut callers = Vec::from_iter((0..count).map(|_| call(&endpoint)));
            wait_until(|| endpoint.open_calls() == count);
            callers.truncate(1);
            wait_until(|| endpoint.open_calls() == 1);
            assert_eq!(endpoint.peak_calls(), count);
            endpoint.follow(&[ScriptWord::Ok.into()]).unwrap();
            assert_eq!(endpoint.peak_calls(), 1);
        }
    }

    #[test]
    fn calls_in_turn_are_never_open_together_and_each_piece_is_a_chunk() {
        let endpoint = following(echo(Duration::from_millis(1)));
        for _ in 0..20 {
            let mut reply = String::new();
            call(&endpoint).read_to_string(&mut reply).unwrap();
            let lines = Vec::from_iter(reply.split_once("\r\n\r\n").unwrap().1.split("\r\n"));
            let [_, _role, _, first, _, last, "0", "", ""] = lines[..] else {
                panic!("{reply}");
            };
            assert!(first.contains("\"<123\"") && last.contains("\"45>\""));
        }
        assert_eq!((endpoint.open_calls(), endpoint.peak_calls()), (0, 1));
    }

    #[test]
    fn a_call_that_was_given_up_is_not_open_beside_the_next() {
        let endpoint = following(echo(FOR_EVER));
        for _ in 0..20 {
            let mut lines = BufReader::new(call(&endpoint)).lines();
            assert!(lines.any(|line| line.unwrap().contains("assistant")));
        }
        assert_eq!(endpoint.peak_calls(), 1);
    }
}
