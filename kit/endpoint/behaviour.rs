//! What the endpoint does with one request, well-formed or not.

use std::time::Duration;

pub const EVENT_STREAM: &str = "text/event-stream";

#[derive(Clone)]
pub enum Behaviour {
    Send(MockResponse),
    Hang,
    Reset,
}

#[derive(Clone)]
pub struct MockResponse {
    pub status: u16,
    pub fields: Vec<(String, String)>,
    pub body: String,
    pub delivery: Delivery,
}

/// How a response goes out. By default, that is whole and at once.
#[derive(Clone, Default)]
pub struct Delivery {
    /// Before the head.
    pub delay: Duration,
    /// At each of the `breaks`.
    pub pause: Duration,
    /// The offsets in the body at which a new part starts, in rising order.
    pub breaks: Vec<usize>,
    pub is_chunked: bool,
    /// Only half of the body is sent.
    pub is_cut: bool,
}

/// Bytes to write, after a pause.
pub struct ResponsePart {
    pub pause: Duration,
    pub bytes: Vec<u8>,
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
            delivery: Delivery::default(),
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

    /// All that goes on the wire. The first part starts with the head.
    pub fn parts(&self) -> Vec<ResponsePart> {
        let (delivery, mut body) = (&self.delivery, self.body.as_bytes());
        if delivery.is_cut {
            body = &body[..body.len() / 2];
        }
        let mut parts = Vec::new();
        let mut part = ResponsePart {
            pause: delivery.delay,
            bytes: self.head().into_bytes(),
        };
        let mut start = 0;
        for &end in delivery.breaks.iter().filter(|&&end| end < body.len()) {
            part.bytes.extend(delivery.framed(&body[start..end]));
            parts.push(part);
            part = ResponsePart {
                pause: delivery.pause,
                bytes: Vec::new(),
            };
            start = end;
        }
        part.bytes.extend(delivery.framed(&body[start..]));
        if delivery.is_chunked && !delivery.is_cut {
            part.bytes.extend(b"0\r\n\r\n");
        }
        parts.push(part);
        parts
    }

    fn head(&self) -> String {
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
        if self.delivery.is_chunked {
            head += "Transfer-Encoding: chunked\r\n";
        } else {
            head += &format!("Content-Length: {}\r\n", self.body.len());
        }
        head + "Connection: close\r\n\r\n"
    }
}

impl Delivery {
    fn framed(&self, bytes: &[u8]) -> Vec<u8> {
        if !self.is_chunked {
            return bytes.to_vec();
        }
        [format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat()
    }
}

impl Behaviour {
    pub fn response(&mut self) -> Option<&mut MockResponse> {
        match self {
            Behaviour::Send(response) => Some(response),
            Behaviour::Hang | Behaviour::Reset => None,
        }
    }
}
