//! The endpoint that a check scripts, and its record of the calls that reached it.

use super::behaviour::{Behaviour, MockResponse};
use super::dialect::{Answer, Dialect};
use super::script::{self, ScriptWord};
use super::{answers, routes, sockets, stream};
use crate::http::HttpMessage;
use crate::text::clip;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};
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
}

#[derive(Clone)]
pub enum Content {
    Word(ScriptWord),
    /// A success with this text, in the dialect of the path that was called.
    Text(String),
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
            self.shared().calls.clear();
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
        *self.shared() = Shared {
            choose: Box::new(choose),
            calls: Vec::new(),
        };
        self.listen()
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared().calls.clone()
    }

    fn listen(&mut self) -> io::Result<()> {
        if self.listening.is_some() {
            return Ok(());
        }
        let listener = TcpListener::bind(self.address)?;
        let is_wanted = Arc::new(AtomicBool::new(true));
        let (go_on, shared) = (Arc::clone(&is_wanted), Arc::clone(&self.shared));
        let handle = move |request: &HttpMessage| shared.lock().expect("no panic").handle(request);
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
    fn handle(&mut self, request: &HttpMessage) -> Behaviour {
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
        (self.choose)(request).behaviour(request)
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
        let mut behaviour = match self.content {
            Content::Word(word) => {
                let answer = || Ok(answers::scripted(dialect, ""));
                word.behaviour(request, answer)
                    .unwrap_or_else(Behaviour::Send)
            }
            Content::Text(text) => {
                let whole = dialect.response(&Answer::scripted(&text, TOKENS));
                Behaviour::Send(stream::if_asked(request, whole))
            }
            Content::Response(whole) if whole.has_type("application/json") => {
                Behaviour::Send(stream::if_asked(request, whole))
            }
            Content::Response(response) => Behaviour::Send(response),
            Content::Down => Behaviour::Reset,
        };
        if let Some(response) = behaviour.response() {
            for (name, value) in &self.headers {
                response
                    .fields
                    .retain(|field| !field.0.eq_ignore_ascii_case(name));
                response.fields.push((name.clone(), value.clone()));
            }
        }
        match behaviour {
            Behaviour::Send(response) if !self.delay.is_zero() => {
                Behaviour::Late(self.delay, response)
            }
            behaviour => behaviour,
        }
    }
}

impl From<Content> for ScriptEntry {
    fn from(content: Content) -> ScriptEntry {
        ScriptEntry {
            content,
            headers: Vec::new(),
            delay: Duration::ZERO,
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
        Ok(())
    }
}
