//! The one clock that every pane plays by.

use std::{ops::Range, time::Instant};

const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0];

pub struct Clock {
    /// From the start of the clip, in seconds.
    pub time: f64,
    pub is_playing: bool,
    speed: usize,
    last_tick: Instant,
}

impl Clock {
    pub fn new() -> Self {
        Self { time: 0.0, is_playing: true, speed: 3, last_tick: Instant::now() }
    }

    pub fn speed(&self) -> f64 {
        SPEEDS[self.speed]
    }

    pub fn change_speed(&mut self, steps: isize) {
        self.speed = self.speed.saturating_add_signed(steps).min(SPEEDS.len() - 1);
    }

    /// It follows the wall clock, so a slow terminal drops frames and the motion keeps its pace.
    pub fn tick(&mut self, now: Instant, Range { start, end }: Range<f64>) {
        if self.is_playing && end > start {
            let played = (self.time - start).max(0.0) + now.duration_since(self.last_tick).as_secs_f64() * self.speed();
            self.time = start + played % (end - start);
        }
        self.last_tick = now;
    }

    pub fn rewind(&mut self) {
        (self.time, self.last_tick) = (0.0, Instant::now());
    }

    pub fn pause_at(&mut self, time: f64) {
        (self.time, self.is_playing) = (time, false);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn it_loops_at_its_speed_and_skips_the_time_that_it_was_paused() {
        let mut clock = Clock::new();
        let start = clock.last_tick;
        let at = |seconds| start + Duration::from_secs(seconds);
        clock.change_speed(-1);
        clock.tick(at(5), 0.0..2.0);
        assert_eq!(clock.time, 0.5);
        clock.is_playing = false;
        clock.tick(at(100), 0.0..2.0);
        clock.is_playing = true;
        clock.tick(at(101), 0.0..2.0);
        assert_eq!(clock.time, 1.0);
        clock.tick(at(102), 0.5..1.25);
        assert_eq!(clock.time, 0.75);
    }
}
