//! A mock Hugging Face hub on loopback. Every repository has every file. Weights come from a second port, as the real
//! hub's come from a second host.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use sha2::{Digest, Sha256};

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
pub const SMALL: &[u8] = b"hello\n";
/// What `git hash-object` gives for [`SMALL`].
pub const SMALL_CHECKSUM: &str = "ce013625030ba8dba906f756967f9e9ca394464a";

pub fn weights() -> Vec<u8> {
    (0..100_000_u32).map(|at| (at % 251) as u8).collect()
}

pub fn weights_checksum() -> String {
    Sha256::digest(weights()).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[derive(Clone, Default)]
pub struct Faults {
    /// The answer to everything.
    pub status: Option<u16>,
    /// A line in the head of that answer.
    pub header: Option<&'static str>,
    /// That answer is given only so often.
    pub refusals: Option<usize>,
    /// The connection drops when this many bytes of the weights have been sent.
    pub most_bytes: Option<usize>,
    /// Nothing past this offset of the weights is ever sent.
    pub last_offset: Option<usize>,
    pub ignores_range: bool,
    pub corrupts: bool,
    /// It answers for any revision, not for `main` alone.
    pub has_every_revision: bool,
    pub commit: Option<&'static str>,
    pub checksum: Option<&'static str>,
}

#[derive(Default)]
struct State {
    faults: Faults,
    /// The head of each request, in lower case.
    requests: Vec<String>,
}

pub struct Hub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Hub {
    pub fn new(faults: Faults) -> Self {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [url, store] = listeners.each_ref().map(|listener| format!("http://{}", listener.local_addr().unwrap()));
        let state = Arc::new(Mutex::new(State { faults, ..State::default() }));
        for listener in listeners {
            let (state, store) = (state.clone(), store.clone());
            thread::spawn(move || listener.incoming().flatten().for_each(|stream| serve(&stream, &state, &store)));
        }
        Self { url, state }
    }

    pub fn mend(&self) {
        *self.state.lock().unwrap() = State::default();
    }

    pub fn requests(&self, holding: &str) -> Vec<String> {
        self.state.lock().unwrap().requests.iter().filter(|request| request.contains(holding)).cloned().collect()
    }
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>, store: &str) {
    let lines = BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let request = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let faults = {
        let mut state = state.lock().unwrap();
        state.requests.push(request.clone());
        let refuses = state.faults.refusals.is_none_or(|most| state.requests.len() <= most);
        Faults { status: state.faults.status.filter(|_| refuses), ..state.faults.clone() }
    };
    let (status, headers, body) = answer(&request, &faults, store);
    let head = format!("HTTP/1.1 {status} Mock\r\nconnection: close\r\n{}\r\n\r\n", headers.join("\r\n"));
    let body = if request.starts_with("head") { &[] } else { &body[..] };
    // A client may hang up first.
    drop(stream.write_all(&[head.as_bytes(), body].concat()));
}

fn answer(request: &str, faults: &Faults, store: &str) -> (u16, Vec<String>, Vec<u8>) {
    let path = request.split(' ').nth(1).unwrap_or_default();
    let empty = || "content-length: 0".to_owned();
    if let Some(status) = faults.status {
        return (status, [empty()].into_iter().chain(faults.header.map(String::from)).collect(), Vec::new());
    }
    match path {
        "/store" => return send_weights(request, faults),
        "/small" => {
            let tag = format!("etag: W/\"{}\"", faults.checksum.unwrap_or(SMALL_CHECKSUM));
            return (200, vec![tag, format!("content-length: {}", SMALL.len())], SMALL.to_vec());
        }
        _ => {}
    }
    let commit = match path.split('/').nth(4).unwrap_or_default() {
        "main" => faults.commit.unwrap_or(COMMIT),
        revision if faults.has_every_revision => revision,
        _ => return (404, vec![empty()], Vec::new()),
    };
    let mut headers = vec![empty(), format!("x-repo-commit: {commit}")];
    if path.ends_with(".json") {
        headers.push("location: /small".to_owned());
    } else {
        headers.push(format!("location: {store}/store"));
        headers.push(format!("x-linked-etag: \"{}\"", weights_checksum()));
        headers.push(format!("x-linked-size: {}", weights().len()));
    }
    (302, headers, Vec::new())
}

fn send_weights(request: &str, faults: &Faults) -> (u16, Vec<String>, Vec<u8>) {
    let mut body = weights();
    body[77_777] ^= u8::from(faults.corrupts);
    let asked = request.lines().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok());
    let (from, size): (usize, _) = (asked.filter(|_| !faults.ignores_range).unwrap_or(0), body.len());
    let mut headers = vec![format!("content-length: {}", size - from)];
    headers.extend((from > 0).then(|| format!("content-range: bytes {from}-{}/{size}", size - 1)));
    let end = faults.last_offset.unwrap_or(size).min(from + faults.most_bytes.unwrap_or(size));
    (if from > 0 { 206 } else { 200 }, headers, body[from..end].to_vec())
}
