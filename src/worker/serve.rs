//! The worker's side.

use std::{
    io, panic,
    sync::{atomic::Ordering, mpsc},
    thread,
};

use rigline_base::error::{Error, Result};
use serde_json::Value;

use super::{
    Job, limits,
    message::{IS_WORKER, Reply, Request, garbled},
};

/// Parsers recurse on their input's nesting. Only the part in use costs memory.
const STACK_BYTES: usize = 64 << 20;

/// Runs one type of job.
pub struct Handler {
    kind: &'static str,
    run: fn(Value) -> Result<Value>,
}

impl Handler {
    pub const fn of<J: Job>() -> Self {
        let run = |job| {
            let job: J = serde_json::from_value(job).map_err(garbled)?;
            serde_json::to_value(job.run(&|done, all| Reply::Progress(done, all).send())?).map_err(garbled)
        };
        Self { kind: J::KIND, run }
    }
}

/// Answers requests until stdin closes. It returns then even in the middle of a job, so no worker outlives its parent.
pub fn serve(handlers: &'static [Handler]) -> Result<()> {
    IS_WORKER.store(true, Ordering::Relaxed);
    rigline_base::output::on_temporary_file(|path| Reply::Temporary(path.to_owned()).send());
    let (sender, requests) = mpsc::channel::<String>();
    let work = move || requests.iter().for_each(|line| Reply::Done(answer(&line, handlers)).send());
    (thread::Builder::new().stack_size(STACK_BYTES).spawn(work))
        .and_then(|_| thread::Builder::new().spawn(limits::watch))
        .map_err(|error| Error::new(format!("cannot start a thread: {error}"), "check the system's limits"))?;
    io::stdin().lines().map_while(io::Result::ok).for_each(|line| drop(sender.send(line)));
    Ok(())
}

fn answer(line: &str, handlers: &[Handler]) -> Result<Value> {
    let Request { kind, job } = serde_json::from_str(line).map_err(garbled)?;
    let handler = handlers.iter().find(|handler| handler.kind == kind);
    let handler = handler.ok_or_else(|| garbled(serde::de::Error::custom(format!("`{kind}` is unknown"))))?;
    panic::catch_unwind(|| (handler.run)(job)).unwrap_or_else(|panic| {
        let detail = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let cause = format!("rigline met an internal error ({:.200})", detail.unwrap_or("no detail"));
        Err(Error::new(cause, "the file may be damaged: export it again, and report this as a bug in rigline"))
    })
}
