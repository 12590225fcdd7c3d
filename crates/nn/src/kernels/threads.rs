//! Shares work among the cores, when there is enough of it.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// About a millisecond. Less work than this is done before other threads would have woken and settled.
const FEWEST_MULTIPLICATIONS: usize = 1 << 26;

/// Each thread takes the next task when it is free, and keeps one scratch space for all of its tasks.
pub fn share<T, S: Default>(
    tasks: impl Iterator<Item = T> + Send,
    multiplications: usize,
    work: impl Fn(T, &mut S) + Sync,
) {
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work_until_done = |_| {
        let mut scratch = S::default();
        std::iter::from_fn(next).for_each(|task| work(task, &mut scratch));
    };
    if multiplications < FEWEST_MULTIPLICATIONS {
        work_until_done(0);
    } else {
        (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).for_each(work_until_done);
    }
}
