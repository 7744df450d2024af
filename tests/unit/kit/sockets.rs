//! A client that goes quiet. The limit here is short, since the real one would cost a minute.

use crate::endpoint::behaviour::{Behaviour, MockResponse};
use crate::endpoint::clients::{Clients, Connected};
use crate::{endpoint::sockets::converse, http::HttpMessage};
use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::{thread, time::Duration};

/// How it ends with a client that sends these bytes, and then neither writes nor reads.
fn end_after(sent: &str) -> io::ErrorKind {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut peer = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    peer.write_all(sent.as_bytes()).unwrap();
    let client = Clients::new().admit(listener.accept().unwrap().0);
    let more_than_sockets_hold = |_: &HttpMessage, _: &Arc<Connected>| {
        Behaviour::Send(MockResponse::text(200, &"x".repeat(32 << 20)))
    };
    let (sender, ended) = mpsc::channel();
    let limit = Duration::from_millis(20);
    thread::spawn(move || sender.send(converse(&client, limit, &more_than_sockets_hold)));
    let end = ended.recv_timeout(Duration::from_secs(30));
    end.expect("it gives up").unwrap_err().kind()
}

#[test]
fn a_client_that_stops_sending_or_reading_loses_its_thread() {
    let unfinished = "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{";
    for sent in ["", unfinished, "GET / HTTP/1.1\r\n\r\n"] {
        assert_eq!(end_after(sent), io::ErrorKind::WouldBlock, "{sent}");
    }
}
