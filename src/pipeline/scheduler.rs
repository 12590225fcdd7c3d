//! Which worker takes which task, when only some have a device to generate on.

use std::{
    sync::{Mutex, PoisonError},
    vec::IntoIter,
};

pub struct Scheduler<T> {
    /// The first so many workers have a device.
    devices: usize,
    /// The tasks that need one, and the rest.
    tasks: Mutex<(IntoIter<T>, IntoIter<T>)>,
}

impl<T> Scheduler<T> {
    /// With no devices, any worker takes any task.
    pub fn new(tasks: Vec<T>, devices: usize, needs_device: impl Fn(&T) -> bool) -> Self {
        let (bound, free): (Vec<T>, Vec<T>) = tasks.into_iter().partition(|task| devices > 0 && needs_device(task));
        Self { devices, tasks: Mutex::new((bound.into_iter(), free.into_iter())) }
    }

    pub fn next(&self, worker: usize) -> Option<T> {
        let (bound, free) = &mut *self.tasks.lock().unwrap_or_else(PoisonError::into_inner);
        (worker < self.devices).then(|| bound.next()).flatten().or_else(|| free.next())
    }
}

#[cfg(test)]
mod tests {
    use super::Scheduler;

    #[test]
    fn only_workers_with_a_device_get_the_tasks_that_need_one() {
        let turns = |devices| {
            let scheduler = Scheduler::new(vec![1, 2, 3, 4, 5], devices, |task| task % 2 == 1);
            [2, 1, 2, 2, 0, 1].map(|worker| scheduler.next(worker).unwrap_or(0))
        };
        assert_eq!(turns(2), [2, 1, 4, 0, 3, 5]);
        assert_eq!(turns(0), [1, 2, 3, 4, 5, 0]);
    }
}
