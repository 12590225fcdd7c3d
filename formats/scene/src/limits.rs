//! How much an asset may ask for. `docs/limits.md` gives the reasons.

use std::{env, fmt::Display};

use crate::{Error, Result};

/// A bound that an environment variable replaces. Some grow with the input, so that only a file which asks for far
/// more than it holds meets them.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub variable: &'static str,
    pub meaning: &'static str,
    unit: &'static str,
    base: f64,
    growth: f64,
}

impl Limit {
    pub const FILE: Self = Self::new(
        "RIGLINE_MAX_FILE_MB",
        "MB",
        8_000.0,
        0.0,
        "The size of an asset's file, and of each side file, in MB.",
    );
    /// Grows with each MB of input.
    pub const UNPACKED: Self =
        Self::new("RIGLINE_MAX_UNPACKED_MB", "MB", 256.0, 200.0, "What a file's compressed data may unpack to, in MB.");
    pub const NODES: Self = Self::new("RIGLINE_MAX_NODES", "nodes", 1e6, 0.0, "The nodes in an asset.");
    pub const DEPTH: Self = Self::new("RIGLINE_MAX_DEPTH", "levels", 10_000.0, 0.0, "The levels of its hierarchy.");
    /// Each USD path spells out all those above it, so the cost grows with the square of the depth.
    pub const USD_DEPTH: Self =
        Self::new("RIGLINE_MAX_USD_DEPTH", "levels", 2_500.0, 0.0, "The levels of a USD hierarchy.");
    /// Finding a skeleton's mirror plane compares every two joints of one depth.
    pub const JOINTS: Self = Self::new(
        "RIGLINE_MAX_JOINTS",
        "joints",
        4_000.0,
        0.0,
        "The joints of a skeleton that is animated, retargeted, renamed or repaired.",
    );
    pub const FRAMES: Self = Self::new("RIGLINE_MAX_FRAMES", "frames", 1e7, 0.0, "The frames of one clip.");
    /// Of a clip that is keyed on every frame. Grows with each key that it stores.
    pub const KEYS: Self = Self::new("RIGLINE_MAX_KEYS", "keys", 2e7, 100.0, "A clip's frames times its tracks.");
    /// Grows with each MB of input.
    pub const READ_TIME: Self =
        Self::new("RIGLINE_MAX_READ_SECONDS", "s", 45.0, 5.0, "The time to read one asset, in seconds.");
    /// Grows with each MB of input.
    pub const READ_MEMORY: Self =
        Self::new("RIGLINE_MAX_READ_MB", "MB of memory", 2_000.0, 200.0, "The memory to read one asset, in MB.");

    pub const ALL: [Self; 10] = [
        Self::FILE,
        Self::UNPACKED,
        Self::NODES,
        Self::DEPTH,
        Self::USD_DEPTH,
        Self::JOINTS,
        Self::FRAMES,
        Self::KEYS,
        Self::READ_TIME,
        Self::READ_MEMORY,
    ];

    const fn new(variable: &'static str, unit: &'static str, base: f64, growth: f64, meaning: &'static str) -> Self {
        Self { variable, meaning, unit, base, growth }
    }

    /// Fails if a variable holds no number, which would else leave its limit as it was.
    pub fn verify_variables() -> Result<()> {
        Self::ALL.iter().try_for_each(|limit| limit.chosen().map(drop))
    }

    /// The limit for an input of this size.
    pub fn given(self, input: f64) -> Self {
        Self { base: (self.base + self.growth * input).round(), ..self }
    }

    pub fn most(self) -> f64 {
        self.chosen().ok().flatten().unwrap_or(self.base)
    }

    /// `subject` goes before "more than 10 frames", as "the clip has" does.
    pub fn check(self, amount: f64, subject: impl Display) -> Result<()> {
        if amount <= self.most() { Ok(()) } else { Err(self.refusal(subject)) }
    }

    pub fn refusal(self, subject: impl Display) -> Error {
        Error::new(
            format!("{subject} more than {} {}", self.most(), self.unit),
            format!("export it again, or if that is as meant, raise the limit with {}", self.variable),
        )
    }

    pub fn is_cause_of(remedy: &str) -> bool {
        Self::ALL.iter().any(|limit| remedy.ends_with(limit.variable))
    }

    fn chosen(self) -> Result<Option<f64>> {
        let Some(text) = env::var_os(self.variable).filter(|text| !text.is_empty()) else { return Ok(None) };
        let text = text.to_string_lossy();
        let number = text.trim().replace('_', "").parse().ok().filter(|number| *number >= 0.0);
        let cause = || format!("{} is `{text}`, which is no limit", self.variable);
        number.map(Some).ok_or_else(|| Error::new(cause(), format!("set it to a number, such as {}", self.base)))
    }
}

pub fn megabytes(bytes: usize) -> f64 {
    bytes as f64 / 1e6
}

/// How many more bytes a file's compressed, sparse and shared data may be unpacked to.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    input: usize,
    spent: usize,
    most: usize,
}

impl Allowance {
    /// For a file of so many bytes.
    pub fn new(input: usize) -> Self {
        Self { input, spent: 0, most: (Limit::UNPACKED.given(megabytes(input)).most() * 1e6) as usize }
    }

    /// Counts a side file in.
    pub fn credit(&mut self, bytes: usize) {
        *self = Self { spent: self.spent, ..Self::new(self.input + bytes) };
    }

    pub fn left(&self) -> usize {
        self.most - self.spent
    }

    /// Call before allocating for a size that the file declares.
    pub fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        let bytes = count.checked_mul(size).filter(|bytes| *bytes <= self.left());
        self.spent += bytes.ok_or_else(|| self.refusal())?;
        Ok(())
    }

    pub fn refusal(&self) -> Error {
        Limit::UNPACKED.given(megabytes(self.input)).refusal("its data unpacks to")
    }
}

/// A clip is sampled frame by frame, so a few bytes must not be able to ask for endless work.
pub fn check_clip_size(name: &str, frames: f64, channels: usize, stored_keys: usize) -> Result<()> {
    Limit::FRAMES.check(frames, format_args!("clip `{name}` has"))?;
    let subject = format_args!("to play the {frames:.0} frames of clip `{name}` takes");
    Limit::KEYS.given(stored_keys as f64).check(frames * channels as f64, subject)
}
