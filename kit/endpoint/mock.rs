//! The endpoint that a check scripts, and its record of the calls that reached it.

use super::behaviour::{Behaviour, MockResponse};
use super::script::{Content, ScriptEntry, ScriptWord};
use super::{answers, clients::Connected, dialect::Dialect, routes, sockets};
use crate::http::HttpMessage;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread::{self, JoinHandle};
use std::{io, time::Instant};

/// A runaway retry loop gets its answers, but not our memory.
const MAX_RECORDED_CALLS: usize = 2000;

#[derive(Clone)]
pub struct Call {
    pub at: Instant,
    pub request: HttpMessage,
}

pub struct MockEndpoint {
    pub address: SocketAddr,
    shared: Arc<Mutex<Shared>>,
    /// The accepting thread, which goes on while the `Arc` lives. `None` while we are down.
    listening: Option<(JoinHandle<()>, Arc<()>)>,
}

type Chooser = Box<dyn FnMut(&HttpMessage) -> ScriptEntry + Send>;

#[derive(Default)]
struct Shared {
    choose: Option<Chooser>,
    calls: Vec<Call>,
    unrecorded_calls: usize,
    /// Of the calls that were open when we last looked.
    callers: Vec<Weak<Connected>>,
    peak_calls: usize,
}

impl MockEndpoint {
    /// Starts with the script `ok`. The port must stay free for us while we are down.
    pub fn start(port: u16) -> io::Result<MockEndpoint> {
        let mut endpoint = MockEndpoint {
            address: SocketAddr::from(([127, 0, 0, 1], port)),
            shared: Arc::default(),
            listening: None,
        };
        endpoint.follow(&[ScriptWord::Ok.into()])?;
        Ok(endpoint)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// One entry for each call, and the last one again after that. Earlier calls are forgotten.
    pub fn follow(&mut self, script: &[ScriptEntry]) -> io::Result<()> {
        if matches!(script, [only] if matches!(only.content, Content::Down)) {
            self.stop_listening();
            self.shared().begin(None);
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
        self.shared().begin(Some(Box::new(choose)));
        self.listen()
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared().calls.clone()
    }

    /// How many came after those, when the record was full.
    pub fn unrecorded_calls(&self) -> usize {
        self.shared().unrecorded_calls
    }

    /// A call is open until just before its reply's end is written, or its caller hangs up.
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
        let wanted = Arc::new(());
        let (watch, shared) = (Arc::downgrade(&wanted), Arc::clone(&self.shared));
        let handle = move |request: &HttpMessage, caller: &Arc<Connected>| {
            shared.lock().expect("no panic").handle(request, caller)
        };
        let serve = move || sockets::serve(&listener, || watch.strong_count() > 0, handle);
        self.listening = Some((thread::Builder::new().spawn(serve)?, wanted));
        Ok(())
    }

    fn stop_listening(&mut self) {
        let Some((thread, wanted)) = self.listening.take() else {
            return;
        };
        drop(wanted);
        // A connection wakes the accepting thread. If none can be made, there is no use in waiting.
        if TcpStream::connect(self.address).is_ok() {
            thread.join().expect("no panic");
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
            let (at, request) = (Instant::now(), request.clone());
            self.calls.push(Call { at, request });
        } else {
            self.unrecorded_calls += 1;
        }
        self.peak_calls = self.peak_calls.max(self.open_calls() + 1);
        self.callers.push(Arc::downgrade(caller));
        let usual = || Ok(answers::scripted(Dialect::of(request), ""));
        match &mut self.choose {
            Some(choose) => choose(request).behaviour(request, &usual),
            None => Behaviour::Reset,
        }
    }

    fn open_calls(&mut self) -> usize {
        self.callers
            .retain(|caller| caller.upgrade().is_some_and(|caller| caller.is_waiting()));
        self.callers.len()
    }

    fn begin(&mut self, choose: Option<Chooser>) {
        self.choose = choose;
        self.calls.clear();
        self.unrecorded_calls = 0;
        self.peak_calls = self.open_calls();
    }
}
