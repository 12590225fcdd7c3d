//! Many jobs over several workers.

use std::{
    collections::HashMap,
    num::NonZeroUsize,
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use rigline_base::error::Result;

use super::{Job, Worker};

/// One worker for each core that this process may use.
pub fn default_count() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// Calls `tick` whenever a job ends, and `report` with each result in the order of `jobs`, so that what is printed does
/// not depend on timing.
pub fn run_all<J: Job>(
    jobs: &[J],
    workers: NonZeroUsize,
    mut tick: impl FnMut(),
    mut report: impl FnMut(&J, Result<J::Output>),
) {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|index| *index < jobs.len());
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, workers.get().min(jobs.len())) {
            scope.spawn(move || {
                let mut worker = Worker::default();
                std::iter::from_fn(take).try_for_each(|index| sender.send((index, worker.run(&jobs[index]))).ok())
            });
        }
        let (mut early, mut reported) = (HashMap::new(), 0);
        for (index, result) in results {
            tick();
            early.insert(index, result);
            while let Some(result) = early.remove(&reported) {
                report(&jobs[reported], result);
                reported += 1;
            }
        }
    });
}
