//! The samples of an attribute that takes its values from value clips.

use openusd::usd;

use super::{Stage, Value};

/// How long before a jump the old value has its last sample, in seconds.
const JUMP_SECONDS: f64 = 2.5e-4;
/// Time codes this close have the same value unless there is a jump between them.
const INSTANT: f64 = 1e-7;

impl Stage {
    /// A clip's `times` may jump, and the active clip may change. Each jump gains a sample just before it.
    pub(super) fn samples_from_clips(&self, attribute: &usd::Attribute) -> Option<Vec<(f64, Value)>> {
        let at = |code| Value::new(self.sound(attribute.get_at(usd::TimeCode::new(code)))??);
        let mut samples = Vec::<(f64, Value)>::new();
        for code in self.sound(attribute.time_sample_times())? {
            let Some(value) = at(code) else { continue };
            if let Some((previous, _)) = samples.last()
                && at(code - INSTANT).is_some_and(|before| differ(&before, &value))
            {
                let before = (code - JUMP_SECONDS * self.codes_per_second()).max(previous.midpoint(code));
                samples.extend(at(before).map(|value| (before, value)));
            }
            samples.push((code, value));
        }
        Some(samples)
    }
}

fn differ(a: &Value, b: &Value) -> bool {
    a.numbers().iter().zip(b.numbers()).any(|(a, b)| (a - b).abs() > 1e-5 * a.abs().max(1.0))
}
