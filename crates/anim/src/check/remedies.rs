//! Which repair mends which finding.

use super::{Finding, Rule};
use crate::motion::{Repair, Repaired};

/// The rules that call for each repair.
pub const REMEDIES: [(Repair, &[Rule]); 6] = [
    (Repair::TrimTPose, &[Rule::CalibrationPose]),
    (Repair::Smooth, &[Rule::Pop, Rule::Jitter]),
    (Repair::CloseLoop, &[Rule::LoopSeam]),
    (Repair::ClearArms, &[Rule::SelfIntersection]),
    (Repair::Ground, &[Rule::GroundPenetration, Rule::Hovering]),
    (Repair::LockFeet, &[Rule::FootSlide]),
];

/// The repairs that some findings call for, in the order to make them.
pub fn repairs_for<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Repair> {
    let found: Vec<Rule> = findings.into_iter().map(|finding| finding.rule).collect();
    let remedies = REMEDIES.iter().filter(|(_, rules)| rules.iter().any(|rule| found.contains(rule)));
    remedies.map(|(repair, _)| *repair).collect()
}

/// A finding that outlasted its own repair no longer advises that repair.
pub fn left_after(mut finding: Finding, made: &[Repaired]) -> Finding {
    let was_tried = repairs_for([&finding]).iter().any(|remedy| made.iter().any(|made| made.repair == *remedy));
    if let Some((fault, _)) = finding.message.rsplit_once("; ").filter(|_| was_tried) {
        finding.message = format!("{fault}; the repair did not mend this, so edit the keys by hand");
    }
    finding
}
