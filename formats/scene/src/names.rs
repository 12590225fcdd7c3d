//! Names for formats that allow no duplicates.

use std::collections::HashMap;

/// Hands out each name once. A repeat gains a number: `arm`, `arm_1`, `arm_2`.
#[derive(Debug, Default)]
pub struct UniqueNames {
    /// For each name given out, the last number tried after it.
    taken: HashMap<String, usize>,
}

impl UniqueNames {
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(wanted.to_owned()).or_default();
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        self.taken.insert(name.clone(), 0);
        name
    }

    /// The same for files, where names that differ only in case are one on Windows and macOS.
    pub fn claim_in_any_case(&mut self, wanted: &str) -> String {
        let lower = wanted.to_lowercase();
        format!("{wanted}{}", &self.claim(&lower)[lower.len()..])
    }
}
