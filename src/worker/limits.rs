//! Ends a worker whose parser takes far more time or memory than its input can explain.

use std::{
    process,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use rigline_scene::{Limit, Result, megabytes};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::message::Reply;

const TICK: Duration = Duration::from_millis(20);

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
    reading().iter_mut().for_each(|reading| reading.megabytes_read += megabytes(bytes));
}

pub(super) fn watch() {
    let mut system = System::new().ok();
    loop {
        thread::sleep(TICK);
        if let Some(Err(error)) = reading().as_mut().map(|reading| reading.tick(system.as_mut())) {
            Reply::GivingUp(error.into()).send();
            process::exit(1);
        }
    }
}

impl Reading {
    fn tick(&mut self, system: Option<&mut System>) -> Result<()> {
        self.seconds += TICK.as_secs_f64();
        let growth =
            system.and_then(resident_megabytes).map_or(0.0, |now| now - *self.memory_at_first_tick.get_or_insert(now));
        Limit::READ_TIME.given(self.megabytes_read).check(self.seconds, "reading it took")?;
        Limit::READ_MEMORY.given(self.megabytes_read).check(growth, "reading it took")
    }
}

fn resident_megabytes(system: &mut System) -> Option<f64> {
    let (own, only_memory) = (sysinfo::get_current_pid().ok()?, ProcessRefreshKind::nothing().with_memory());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, only_memory.without_tasks());
    Some(megabytes(system.process(own)?.memory() as usize))
}
