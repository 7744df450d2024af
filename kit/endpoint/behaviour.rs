//! What the endpoint does with one request, well-formed or not.

use std::time::Duration;

pub const EVENT_STREAM: &str = "text/event-stream";

#[derive(Clone)]
pub struct MockResponse {
    pub status: u16,
    pub fields: Vec<(String, String)>,
    pub body: String,
}

#[derive(Clone)]
pub enum Behaviour {
    Send(MockResponse),
    Late(Duration, MockResponse),
    /// The head at once, then the body a little at a time.
    Drip(MockResponse),
    /// Half of the body that the head promises.
    Cut(MockResponse),
    Hang,
    Reset,
}

impl MockResponse {
    pub fn json(status: u16, body: impl ToString) -> MockResponse {
        MockResponse::typed(status, "application/json", body.to_string())
    }

    pub fn text(status: u16, body: &str) -> MockResponse {
        MockResponse::typed(status, "text/plain; charset=utf-8", body.into())
    }

    pub fn typed(status: u16, content_type: &str, body: String) -> MockResponse {
        MockResponse {
            status,
            fields: vec![("Content-Type".into(), content_type.into())],
            body,
        }
    }

    pub fn with(mut self, name: &str, value: &str) -> MockResponse {
        self.fields.push((name.into(), value.into()));
        self
    }

    pub fn has_type(&self, content_type: &str) -> bool {
        self.fields
            .contains(&("Content-Type".into(), content_type.into()))
    }

    pub fn head(&self) -> String {
        let status = ureq::http::StatusCode::from_u16(self.status).ok();
        let reason = status.and_then(|status| status.canonical_reason());
        let mut head = format!(
            "HTTP/1.1 {} {}\r\n",
            self.status,
            reason.unwrap_or("Scripted")
        );
        head.extend(
            self.fields
                .iter()
                .map(|(name, value)| format!("{name}: {value}\r\n")),
        );
        head + &format!(
            "Content-Length: {}\r\nConnection: close\r\n\r\n",
            self.body.len()
        )
    }
}

impl Behaviour {
    pub fn response(&mut self) -> Option<&mut MockResponse> {
        match self {
            Behaviour::Send(response)
            | Behaviour::Late(_, response)
            | Behaviour::Drip(response)
            | Behaviour::Cut(response) => Some(response),
            Behaviour::Hang | Behaviour::Reset => None,
        }
    }
}
