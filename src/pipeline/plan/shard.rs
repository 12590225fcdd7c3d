//! One machine's share of the assets.

use std::str::FromStr;

/// Assets are dealt out in the order of their paths, so every machine that sees the same tree agrees.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl Shard {
    pub(super) fn has(self, asset: usize) -> bool {
        asset % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse =
            |(number, count): (&str, &str)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(parse).filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("write it as I/N, with I from 1 to N")
    }
}
