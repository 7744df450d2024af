//! Ports: finding a free one, and learning who listens without connecting to them.
//!
//! A bare connection can crash a simple server, and may reach a program that is not ours.

use crate::process::{Process, wait_until};
use crate::random::Random;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::{path::Path, process::Command, time::Duration};

const TABLES: [&str; 2] = ["/proc/net/tcp", "/proc/net/tcp6"];
const LISTEN: &str = "0A";

/// A TCP port number that no other grader will use. Holding the UDP port of the same number is
/// a lock that leaves no file, and does not stand in the submission's way.
pub struct Claim {
    pub port: u16,
    _lock: UdpSocket,
}

fn try_claim(port: u16) -> Option<Claim> {
    UdpSocket::bind(("127.0.0.1", port))
        .ok()
        .map(|_lock| Claim { port, _lock })
}

/// From below the range that the system gives to outgoing connections.
pub fn claim_free() -> io::Result<Claim> {
    let random = Random::fresh();
    let ports = (0..1000).map(|_| 20_000 + random.below(12_000) as u16);
    let mut free = ports.filter(|&port| !has_listener(port));
    free.find_map(try_claim)
        .ok_or(io::Error::other("no port is free"))
}

/// Waits for the turn of a submission that may take `port`.
pub fn claim(port: u16) -> io::Result<Claim> {
    let mut claim = None;
    wait_until(Duration::from_secs(600), || {
        claim = try_claim(port);
        claim.is_some()
    });
    claim.ok_or(io::Error::other(format!("UDP port {port} stays in use")))
}

pub fn has_listener(port: u16) -> bool {
    listeners()
        .iter()
        .any(|(address, _)| address.port() == port)
}

/// Where `process` listens, among the `wanted` ports.
pub fn listening(process: &Process, wanted: impl Fn(u16) -> bool) -> Vec<SocketAddr> {
    if !Path::new(TABLES[0]).exists() {
        return ask_lsof(process)
            .into_iter()
            .filter(|address| wanted(address.port()))
            .collect();
    }
    let mut found = listeners();
    found.retain(|(address, _)| wanted(address.port()));
    let own = if found.is_empty() {
        Vec::new()
    } else {
        open_files(process)
    };
    found.retain(|(_, inode)| own.contains(&format!("socket:[{inode}]")));
    found.into_iter().map(|(address, _)| address).collect()
}

/// Each listener with its inode. The kernel lists them before all other sockets.
fn listeners() -> Vec<(SocketAddr, String)> {
    let listener = |line: io::Result<String>| {
        let line = line.ok()?;
        let columns: Vec<&str> = line.split_whitespace().collect();
        let address = kernel_address(columns.get(1).filter(|_| columns.get(3) == Some(&LISTEN))?)?;
        Some((address, columns.get(9)?.to_string()))
    };
    let used = TABLES
        .into_iter()
        .zip(socket_counts())
        .filter(|(_, count)| *count != Some(0));
    let tables = used.flat_map(|(table, _)| File::open(table));
    tables
        .flat_map(|table| BufReader::new(table).lines().skip(1).map_while(listener))
        .collect()
}

/// How many TCP sockets each table holds. This is cheap, where reading a table takes
/// milliseconds even when it is empty.
pub fn socket_counts() -> [Option<u32>; 2] {
    ["/proc/net/sockstat", "/proc/net/sockstat6"].map(|path| {
        let text = fs::read_to_string(path).ok()?;
        let line = text.lines().find(|line| line.starts_with("TCP"))?;
        line.split(' ').nth(2)?.parse().ok()
    })
}

/// `0100007F:1F98`: words of hex in the machine's byte order, then the port.
fn kernel_address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let word = |at| u32::from_str_radix(host.get(at..at + 8)?, 16).ok();
    let bytes: Vec<u8> = (0..32)
        .step_by(8)
        .filter_map(word)
        .flat_map(u32::to_ne_bytes)
        .collect();
    let host = match <[u8; 4]>::try_from(bytes) {
        Ok(four) => IpAddr::from(four),
        Err(bytes) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?).to_canonical(),
    };
    Some(SocketAddr::new(host, u16::from_str_radix(port, 16).ok()?))
}

fn open_files(process: &Process) -> Vec<String> {
    let folders = process
        .members()
        .into_iter()
        .flat_map(|pid| fs::read_dir(format!("/proc/{pid}/fd")));
    let links = folders
        .flatten()
        .flatten()
        .flat_map(|item| fs::read_link(item.path()));
    links.map(|target| target.display().to_string()).collect()
}

/// For systems without `/proc`, such as macOS.
pub fn ask_lsof(process: &Process) -> Vec<SocketAddr> {
    let mut lsof = Command::new("lsof");
    lsof.args([
        "-nP",
        "-Fn",
        "-a",
        "-iTCP",
        "-sTCP:LISTEN",
        "-g",
        &process.group().to_string(),
    ]);
    let listing = lsof
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    let address = |line: &str| line.strip_prefix('n')?.replace('*', "0.0.0.0").parse().ok();
    String::from_utf8_lossy(&listing)
        .lines()
        .filter_map(address)
        .collect()
}
