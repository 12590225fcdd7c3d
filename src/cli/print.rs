//! All printing. Results go to stdout, and messages and progress to stderr.
//!
//! Each function prints one line, and shows control characters as escapes, so any user's text is safe to pass.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    mem,
    path::Path,
    sync::{
        LazyLock, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub use rigline_base::text::{clean, count};
use rigline_base::{
    environment::{NO_COLOR, TERM},
    error::{Error, Result},
    text::escape,
};

use super::warnings::Warnings;
use crate::asset::Warning;

/// Draws nothing unless stderr is a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
static WARNINGS: LazyLock<Mutex<Warnings>> = LazyLock::new(Mutex::default);
static IS_VERBOSE: AtomicBool = AtomicBool::new(false);
static STDOUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// An error as it appears in a JSON report.
#[derive(Serialize)]
pub struct Failure {
    file: Option<String>,
    cause: String,
    remedy: String,
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let file = error.file.as_ref().map(|file| file.display().to_string());
        Self { file, cause: error.cause.clone(), remedy: error.remedy.clone() }
    }
}

/// A line of the result.
pub fn line(text: impl Display) {
    to_stdout(&clean(text));
}

/// Lines of rigline's own, with no user's text in them.
pub fn verbatim(text: &str) {
    to_stdout(text.trim_end());
}

pub fn json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)
        .map_err(|error| Error::new(format!("cannot write the report: {error}"), "run without --json"))?;
    // JSON escapes only the first 32 control characters.
    to_stdout(&escape(&text, |c| if c == '\n' { c.into() } else { format!("\\u{:04x}", u32::from(c)) }));
    Ok(())
}

/// Rows of the result in aligned columns.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let rows: Vec<[String; N]> =
        [header.map(clean)].into_iter().chain(rows.into_iter().map(|r| r.map(clean))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    for row in &rows {
        let padded = row.iter().zip(widths).map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.width()));
        to_stdout(padded.collect::<String>().trim_end());
    }
}

/// A remark that is not part of the result.
pub fn message(text: impl Display) {
    to_stderr(&clean(text));
}

/// Keeps warnings about `file` for [`flush_warnings`], which groups them by cause.
pub fn warnings<'a>(file: &Path, warnings: impl IntoIterator<Item = &'a Warning>) {
    let mut kept = WARNINGS.lock().unwrap_or_else(PoisonError::into_inner);
    warnings.into_iter().for_each(|warning| kept.add(file, warning));
}

/// Prints the warnings that were kept. It happens anyway when a command ends.
pub fn flush_warnings() {
    let kept = mem::take(&mut *WARNINGS.lock().unwrap_or_else(PoisonError::into_inner));
    kept.into_lines(IS_VERBOSE.load(Ordering::Relaxed)).into_iter().for_each(warning);
}

/// Whether every warning is to have its own line.
pub fn set_verbose(is_verbose: bool) {
    IS_VERBOSE.store(is_verbose, Ordering::Relaxed);
}

/// One line for each of the findings about `file`.
pub fn findings(file: &Path, findings: impl IntoIterator<Item = impl Display>) {
    findings.into_iter().for_each(|text| warning(format_args!("{}: {text}", file.display())));
}

pub fn warning(text: impl Display) {
    to_stderr(&format!("{} {}", paint("warning:", 33), clean(text)));
}

pub fn error(error: &Error) {
    to_stderr(&format!("{} {}", paint("error:", 31), clean(error)));
}

/// A bar of `steps` steps, which goes when it is dropped. Pass users' text through [`clean`] for its message.
pub fn progress(label: &'static str, steps: usize) -> ProgressBar {
    bar(label, steps as u64, "{prefix} [{bar:30}] {pos}/{len}, {eta} left {wide_msg}")
}

/// The same for a file, of which `done` bytes are there already.
pub fn progress_in_bytes(label: &'static str, done: u64, bytes: u64) -> ProgressBar {
    let template = "{prefix} [{bar:20}] {decimal_bytes}/{decimal_total_bytes}, {eta} left {wide_msg}";
    let bar = bar(label, bytes, template).with_position(done);
    bar.reset_eta();
    bar
}

fn bar(label: &'static str, length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    BARS.add(ProgressBar::new(length).with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear))
}

/// Fails if some of the result was lost. A reader that closed the pipe has all it wants.
pub fn finish() -> Result<()> {
    let lost = STDOUT_ERROR.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
    lost.map_or(Ok(()), |error| Err(Error::io("write to it", Path::new("standard output"), error)))
}

fn paint(text: &str, colour: u8) -> String {
    let is_refused = NO_COLOR.text().is_some();
    let is_able = io::stderr().is_terminal() && TERM.text().is_none_or(|terminal| terminal != "dumb");
    if is_able && !is_refused { format!("\x1b[1;{colour}m{text}\x1b[0m") } else { text.to_owned() }
}

fn to_stdout(line: &str) {
    if let Err(error) = BARS.suspend(|| writeln!(io::stdout(), "{line}")) {
        STDOUT_ERROR.get_or_init(|| error);
    }
}

fn to_stderr(line: &str) {
    // With stderr gone, there is nowhere to say so.
    drop(BARS.suspend(|| io::stderr().write_all(format!("{line}\n").as_bytes())));
}
