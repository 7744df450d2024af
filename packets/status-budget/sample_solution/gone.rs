//! Whether a server is gone. Only a refusal, at every address of its name, says so.

use std::io::{ErrorKind, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;
use ureq::http::Uri;

const PATIENCE: Duration = Duration::from_secs(3);

/// `Ok(false)` is an HTTP answer, and `Err` is no proof either way.
pub fn is_gone(url: &str) -> Result<bool, String> {
    let (host, port) = place(url.trim()).ok_or("write the URL as http://HOST:PORT/PATH")?;
    let addresses = (host.as_str(), port).to_socket_addrs();
    let mut doubt = None;
    for address in addresses.map_err(|cause| format!("cannot look up {host}: {cause}"))? {
        match answers(address, &host) {
            Ok(true) => return Ok(false),
            Ok(false) => {
                doubt = Some(format!(
                    "{address} accepts connections, but gave no HTTP answer"
                ))
            }
            Err(cause) if cause.kind() == ErrorKind::ConnectionRefused => {}
            Err(cause) => doubt = Some(format!("{address}: {cause}")),
        }
    }
    doubt.map_or(Ok(true), Err)
}

/// A slip in the URL must not become another place, which would refuse us.
fn place(url: &str) -> Option<(String, u16)> {
    let uri: Uri = url.parse().ok()?;
    let usual_port = match uri.scheme_str()? {
        "http" => 80,
        "https" => 443,
        _ => return None,
    };
    let has_port = uri.authority()?.as_str() != uri.host()?;
    let port = if has_port {
        uri.port_u16().filter(|&port| port > 0)?
    } else {
        usual_port
    };
    let host = uri.host()?.trim_matches(['[', ']']);
    // The system would read 127.0.1 as an address.
    let is_name = host.contains(char::is_alphabetic);
    (is_name || host.parse::<IpAddr>().is_ok()).then(|| (host.to_owned(), port))
}

/// An error means that no connection was made.
fn answers(address: SocketAddr, host: &str) -> std::io::Result<bool> {
    let mut stream = TcpStream::connect_timeout(&address, PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    let request = format!("GET / HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
    let mut start = [0; 5];
    let exchanged = stream
        .write_all(request.as_bytes())
        .and_then(|()| stream.read_exact(&mut start));
    Ok(exchanged.is_ok() && start == *b"HTTP/")
}
