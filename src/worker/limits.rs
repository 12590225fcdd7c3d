//! Ends a worker whose parser takes far more time or memory than its input can explain.

use std::{
    env, fs, process,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use super::message::Reply;
use crate::error::Error;

const TICK: Duration = Duration::from_millis(20);

struct Limit {
    /// The environment variable that replaces this limit.
    variable: &'static str,
    unit: &'static str,
    base: f64,
    per_megabyte_read: f64,
}

const TIME: Limit = Limit { variable: "RIGLINE_READ_SECONDS", unit: "s", base: 45.0, per_megabyte_read: 5.0 };
const MEMORY: Limit =
    Limit { variable: "RIGLINE_READ_MEGABYTES", unit: "MB of memory", base: 2000.0, per_megabyte_read: 200.0 };

/// The parse in progress.
#[derive(Default)]
struct Reading {
    megabytes_read: f64,
    /// Counted in ticks, not by the clock, so that a suspended process is not taken for a hung one.
    seconds: f64,
    memory_at_first_tick: Option<f64>,
}

static READING: Mutex<Option<Reading>> = Mutex::new(None);

fn reading() -> MutexGuard<'static, Option<Reading>> {
    READING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a parser on an input of so many bytes. Only in a worker does anything enforce the limits.
pub fn limited<T>(bytes: usize, parse: impl FnOnce() -> T) -> T {
    struct End;
    impl Drop for End {
        fn drop(&mut self) {
            *reading() = None;
        }
    }
    let _end = End;
    *reading() = Some(Reading::default());
    allow_for(bytes);
    parse()
}

/// Raises the limits of the parse in progress, which has been given more input.
pub fn allow_for(bytes: usize) {
    reading().iter_mut().for_each(|reading| reading.megabytes_read += bytes as f64 / 1e6);
}

pub(super) fn watch() {
    loop {
        thread::sleep(TICK);
        if let Some(error) = reading().as_mut().and_then(Reading::tick) {
            Reply::GivingUp(error).send();
            process::exit(1);
        }
    }
}

impl Reading {
    fn tick(&mut self) -> Option<Error> {
        self.seconds += TICK.as_secs_f64();
        let growth = resident_megabytes().map_or(0.0, |now| now - *self.memory_at_first_tick.get_or_insert(now));
        TIME.breach(self.seconds, self.megabytes_read).or_else(|| MEMORY.breach(growth, self.megabytes_read))
    }
}

impl Limit {
    fn breach(&self, used: f64, megabytes_read: f64) -> Option<Error> {
        let Self { variable, unit, .. } = self;
        let chosen = env::var(variable).ok().and_then(|value| value.trim().parse().ok());
        let most = chosen.unwrap_or((self.base + self.per_megabyte_read * megabytes_read).round());
        (used > most).then(|| {
            let remedy = format!("the file may be damaged: export it again, or raise the limit with {variable}");
            Error::new(format!("reading it took more than {most} {unit}"), remedy)
        })
    }
}

/// Known on Linux only.
fn resident_megabytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: f64 = status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes * 1024.0 / 1e6)
}
