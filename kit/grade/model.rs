//! The endpoint that a check scripts, and its record of what reached it.

use crate::endpoint::stub::{self, Play};
use crate::wire::Message;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{io, thread, time::Instant};

/// A runaway retry loop gets its answers, but not our memory.
const MAX_RECORDED: usize = 2000;

type Handler = Box<dyn FnMut(&Message) -> Play + Send>;

pub struct Model {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
}

struct State {
    handler: Handler,
    arrivals: Vec<Arrival>,
    open: bool,
}

#[derive(Clone)]
pub struct Arrival {
    pub at: Instant,
    pub request: Message,
}

impl Model {
    pub fn start() -> io::Result<Model> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let state = State {
            handler: Box::new(|_| Play::Reset),
            arrivals: Vec::new(),
            open: true,
        };
        let model = Model {
            address: listener.local_addr()?,
            state: Arc::new(Mutex::new(state)),
        };
        let state = Arc::clone(&model.state);
        thread::spawn(move || {
            let handle = |request: &Message| {
                let mut state = state.lock().expect("no panic");
                if state.arrivals.len() < MAX_RECORDED {
                    state.arrivals.push(Arrival {
                        at: Instant::now(),
                        request: request.clone(),
                    });
                }
                (state.handler)(request)
            };
            stub::serve(&listener, || state.lock().expect("no panic").open, handle);
        });
        Ok(model)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// From now on, `handler` answers. Earlier arrivals are forgotten.
    pub fn answer_with(&self, handler: impl FnMut(&Message) -> Play + Send + 'static) {
        let mut state = self.state();
        state.handler = Box::new(handler);
        state.arrivals.clear();
    }

    /// One play for each request, and the last one again after that. Returns that in words.
    pub fn play(&self, plays: &[Play]) -> String {
        let described = Vec::from_iter(plays.iter().map(Play::to_string)).join(", then ");
        let mut plays = plays.to_vec();
        self.answer_with(move |_| {
            if plays.len() > 1 {
                plays.remove(0)
            } else {
                plays[0].clone()
            }
        });
        format!("the endpoint {described}")
    }

    pub fn arrivals(&self) -> Vec<Arrival> {
        self.state().arrivals.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no panic")
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.state().open = false;
        // Wakes the accepting thread. If it cannot be reached, it has already ended.
        let _ = TcpStream::connect(self.address);
    }
}
