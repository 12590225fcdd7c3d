//! Requests to the hub. Redirects are followed here, so that the token goes to the hub's own address and no other.

use std::{io::Read, sync::Arc, time::Duration};

use rigline_base::error::{Error, Result};
use ureq::{
    Agent, Body,
    http::{Method, Request, Response, Uri},
    tls::{RootCerts, TlsConfig},
};

use super::{
    checksum::{Checksum, is_commit},
    environment,
};

const MOST_REDIRECTS: usize = 10;

pub struct Client {
    agent: Agent,
    endpoint: String,
    origin: String,
    token: Option<String>,
}

/// What the hub says of a file.
pub struct Remote {
    pub url: String,
    pub commit: String,
    pub checksum: Checksum,
    pub bytes: u64,
}

pub enum Failure {
    /// The hub has no such file or revision.
    Missing(Error),
    /// Another try may go better.
    Passing(Error),
    /// The hub asks for a pause before the next try.
    Limited(Error, Duration),
    Lasting(Error),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (Failure::Missing(error) | Failure::Passing(error) | Failure::Limited(error, _) | Failure::Lasting(error)) =
            failure;
        error
    }
}

impl Client {
    pub fn new() -> Result<Self> {
        let (endpoint, token) = (environment::endpoint(), environment::token());
        let origin = origin(&endpoint)
            .ok_or_else(|| Error::usage("HF_ENDPOINT is not a web address", "begin it with https://"))?;
        if token.as_ref().is_some_and(|token| !token.bytes().all(|letter| letter.is_ascii_graphic())) {
            let cause = "the Hugging Face token holds spaces or unusual characters";
            return Err(Error::usage(cause, "correct HF_TOKEN or the token file"));
        }
        #[allow(deprecated, reason = "ring lacks post-quantum ciphers, which public files do not need")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let patience = Some(environment::patience());
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("rigline/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(patience)
            .timeout_per_read(patience);
        Ok(Self { agent: config.build().into(), endpoint, origin, token })
    }

    pub fn describe(&self, repository: &str, revision: &str, path: &str) -> Result<Remote, Failure> {
        let url = format!("{}/{repository}/resolve/{revision}/{path}", self.endpoint);
        let answers = self.follow(&Method::HEAD, &url, 0)?;
        let first = |name| answers.iter().find_map(|answer| header(answer, name));
        let last = |name| header(answers.last()?, name);
        let odd = |what| {
            let cause = format!("{} gives no valid {what} for it", self.origin);
            Failure::Lasting(Error::new(cause, "check that HF_ENDPOINT and the proxy lead to a Hugging Face hub"))
        };
        // The commit and the checksum become file names, so nothing else may pass for them.
        let commit = first("x-repo-commit").filter(|commit| is_commit(commit)).ok_or_else(|| odd("commit"))?;
        let tag = first("x-linked-etag").or_else(|| last("etag"));
        let checksum = tag.and_then(|tag| Checksum::parse(tag.trim_start_matches("W/").trim_matches('"')));
        let bytes = first("x-linked-size").or_else(|| last("content-length")).and_then(|bytes| bytes.parse().ok());
        Ok(Remote {
            url,
            commit: commit.to_owned(),
            checksum: checksum.ok_or_else(|| odd("checksum"))?,
            bytes: bytes.ok_or_else(|| odd("size"))?,
        })
    }

    /// The file's bytes, and the offset at which they begin: `from`, or less if the server will not skip so far.
    pub fn read(&self, remote: &Remote, from: u64) -> Result<(u64, impl Read + use<>), Failure> {
        let astray = || Failure::Passing(Error::new("the hub sent the wrong part of it", "try again later"));
        let answer = self.follow(&Method::GET, &remote.url, from)?.pop().ok_or_else(astray)?;
        let range = header(&answer, "content-range").and_then(|range| range.strip_prefix("bytes ")?.split_once('-'));
        let start = if answer.status() == 206 { range.and_then(|(start, _)| start.parse().ok()) } else { Some(0) };
        Ok((start.filter(|&start| start <= from).ok_or_else(astray)?, answer.into_body().into_reader()))
    }

    /// Every answer on the way to the file.
    fn follow(&self, method: &Method, url: &str, from: u64) -> Result<Vec<Response<Body>>, Failure> {
        let astray = |how| Failure::Lasting(Error::new(format!("the hub redirects {how}"), "check HF_ENDPOINT"));
        let (mut url, mut answers) = (url.to_owned(), Vec::new());
        while answers.len() <= MOST_REDIRECTS {
            let host = origin(&url).ok_or_else(|| astray("to an invalid address"))?;
            if self.origin.starts_with("https:") && !host.starts_with("https:") {
                return Err(astray("to an unencrypted address"));
            }
            let answer = self.ask(method, &url, &host, from)?;
            // The store of large files has nothing to add to the hub's description, and may not answer HEAD.
            let is_described = method == Method::HEAD && header(&answer, "x-linked-size").is_some();
            let location = header(&answer, "location").filter(|_| answer.status().is_redirection() && !is_described);
            let next = location.map(|location| resolve(&url, &host, location));
            answers.push(answer);
            let Some(next) = next else { return Ok(answers) };
            url = next;
        }
        Err(astray("without end"))
    }

    fn ask(&self, method: &Method, url: &str, host: &str, from: u64) -> Result<Response<Body>, Failure> {
        let mut request = Request::builder().method(method).uri(url);
        if let Some(token) = self.token.as_ref().filter(|_| host == self.origin) {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        if from > 0 {
            request = request.header("range", format!("bytes={from}-"));
        }
        let answer = request.body(()).map_err(ureq::Error::from).and_then(|request| self.agent.run(request));
        let answer = answer.map_err(|error| {
            let remedy = "check the network, the proxy and HF_ENDPOINT";
            Failure::Passing(Error::new(format!("cannot reach {host}: {error}"), remedy))
        })?;
        if answer.status().as_u16() < 400 { Ok(answer) } else { Err(self.refusal(&answer, host)) }
    }

    fn refusal(&self, answer: &Response<Body>, host: &str) -> Failure {
        let error = |why: &str, remedy: &str| Error::new(format!("{host} answers {}{why}", answer.status()), remedy);
        let lasting = |why, remedy| Failure::Lasting(error(why, remedy));
        match (answer.status().as_u16(), header(answer, "x-error-code"), pause(answer)) {
            (_, Some("GatedRepo"), _) => lasting(
                ", as the model is gated",
                "ask for access on the model's page, and set HF_TOKEN to a token of that account",
            ),
            (_, Some("RepoNotFound"), _) => lasting(
                ", as the model has been removed or made private",
                "look for its new home, and pass a copy's folder to --model or set HF_ENDPOINT to a mirror",
            ),
            (401 | 403, ..) if self.token.is_some() => {
                lasting("", "check that your token is valid and may read the model")
            }
            (401 | 403, ..) => lasting("", "set HF_TOKEN to a token that may read the model"),
            (404, ..) => Failure::Missing(error("", "check that the hub or mirror in use has the model")),
            (429 | 503, _, Some(pause)) => {
                let why = format!(" and asks for a pause of {} s", pause.as_secs());
                let remedy = if self.token.is_some() {
                    "try again later"
                } else {
                    "try again later, or set HF_TOKEN for a higher limit"
                };
                Failure::Limited(error(&why, remedy), pause)
            }
            (408 | 429 | 500.., ..) => Failure::Passing(error("", "try again later")),
            _ => lasting("", "check the proxy and HF_ENDPOINT"),
        }
    }
}

/// How long the hub asks to be left alone: `Retry-After: 55`, or `RateLimit: "resolvers";r=0;t=55`.
fn pause(answer: &Response<Body>) -> Option<Duration> {
    let reset = || {
        let quotas = header(answer, "ratelimit").filter(|_| answer.status() == 429)?.split(',');
        let field =
            |quota: &str, name| quota.split(';').find_map(|part| part.trim().strip_prefix(name)?.parse::<u64>().ok());
        quotas.filter(|quota| field(quota, "r=") == Some(0)).filter_map(|quota| field(quota, "t=")).max()
    };
    header(answer, "retry-after")
        .and_then(|seconds| seconds.trim().parse().ok())
        .or_else(reset)
        .map(Duration::from_secs)
}

fn header<'a>(answer: &'a Response<Body>, name: &str) -> Option<&'a str> {
    answer.headers().get(name)?.to_str().ok()
}

/// The scheme, host and port. Unlike the rest of an address, they hold no secret.
fn origin(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    let scheme = uri.scheme_str().filter(|scheme| ["http", "https"].contains(scheme))?;
    let port = uri.port().map(|port| format!(":{port}")).unwrap_or_default();
    Some(format!("{scheme}://{}{port}", uri.host()?.to_ascii_lowercase()))
}

/// Where `location` leads from `url`, whose origin is `host`.
fn resolve(url: &str, host: &str, location: &str) -> String {
    if origin(location).is_some() {
        location.to_owned()
    } else if location.starts_with("//") {
        format!("{}{location}", &host[..host.find('/').unwrap_or(0)])
    } else if location.starts_with('/') {
        format!("{host}{location}")
    } else {
        let path = url.split('?').next().unwrap_or(url);
        format!("{}/{location}", path.rsplit_once('/').map_or(host, |(folder, _)| folder))
    }
}
