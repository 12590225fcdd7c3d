//! The parent's side of one worker.

use std::{
    env, fs,
    io::{self, BufRead, BufReader, PipeReader, Write},
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use rigline_base::error::{Error, Result};
use serde_json::Value;

use super::{
    Job, SUBCOMMAND,
    message::{Reply, Request, garbled},
};

/// Starts its process when first needed, keeps it for the next job, and starts another if it dies.
#[derive(Default)]
pub struct Worker(Option<Process>);

impl Worker {
    pub fn run<J: Job>(&mut self, job: &J) -> Result<J::Output> {
        self.run_with_progress(job, |_, _| {})
    }

    /// `progress` gets the steps done and the steps in all, whenever the job reports them.
    pub fn run_with_progress<J: Job>(&mut self, job: &J, mut progress: impl FnMut(usize, usize)) -> Result<J::Output> {
        let mut run = || {
            let request = Request { kind: J::KIND.into(), job: serde_json::to_value(job).map_err(garbled)? };
            let line = serde_json::to_string(&request).map_err(garbled)? + "\n";
            let is_large = job.is_large();
            let mut process = self.start(job.program(), is_large, &line).map_err(|error| {
                Error::new(
                    format!("cannot start a worker process: {error}"),
                    "check the system's limits, or lower --jobs",
                )
            })?;
            let answer = process.listen(&mut progress)?;
            self.0 = (!is_large).then_some(process);
            serde_json::from_value(answer?).map_err(garbled)
        };
        run().map_err(|error| error.in_file(job.file()))
    }

    /// A worker that was killed while idle is not this job's fault.
    fn start(&mut self, program: Option<PathBuf>, is_large: bool, request: &str) -> io::Result<Process> {
        let idle = self.0.take().filter(|idle| !is_large && (program.is_none() || idle.program == program));
        idle.and_then(|idle| idle.ask(request).ok()).map_or_else(|| Process::spawn(program, is_large)?.ask(request), Ok)
    }
}

struct Process {
    /// If it is not this one.
    program: Option<PathBuf>,
    child: Child,
    /// Its stdout and stderr together.
    output: BufReader<PipeReader>,
}

impl Process {
    fn spawn(program: Option<PathBuf>, is_large: bool) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let mut command = Command::new(program.clone().map_or_else(env::current_exe, Ok)?);
        command.arg(SUBCOMMAND).env("RUST_BACKTRACE", "0").envs(is_large.then_some(("MIMALLOC_PURGE_DELAY", "0")));
        let child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        Ok(Self { program, child, output: BufReader::new(reader) })
    }

    fn ask(mut self, request: &str) -> io::Result<Self> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(request.as_bytes())?;
        Ok(self)
    }

    /// The job's own result, or how the worker died.
    fn listen(&mut self, progress: &mut dyn FnMut(usize, usize)) -> Result<Result<Value>> {
        let (mut temporaries, mut last_words, mut reason, mut blamed) = (Vec::new(), String::new(), None, None);
        for line in (&mut self.output).split(b'\n').map_while(io::Result::ok) {
            match serde_json::from_slice(&line) {
                Ok(Reply::Progress(done, all)) => progress(done, all),
                Ok(Reply::Temporary(path)) => temporaries.push(path),
                Ok(Reply::Blame(file)) => blamed = file,
                Ok(Reply::GivingUp(error)) => reason = Some(error),
                Ok(Reply::Done(result)) if reason.is_none() => return Ok(result),
                Ok(Reply::Done(_)) => {}
                Err(_) if line.is_empty() || line.starts_with(b"note:") => {}
                Err(_) => last_words = format!(": {:.200}", String::from_utf8_lossy(&line)),
            }
        }
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        temporaries.iter().for_each(|path| drop(fs::remove_file(path)));
        let error = reason.unwrap_or_else(|| {
            let remedy = "the file may be damaged or too big for this machine: export it again, or lower --jobs";
            Error::new(format!("the process that worked on it died ({status}){last_words}"), remedy)
        });
        Err(blamed.iter().fold(error, |error, file| error.in_file(file)))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the worker's stdin, which ends it.
        drop(self.child.wait());
    }
}
