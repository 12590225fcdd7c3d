//! The approvals of rigline 0.1.0 record no settings. They hold, and are given the settings that they are first found
//! with, so that a change from then on makes them stale like any other.

use rigline_base::text::count;
use rigline_models::{GenerateOptions, Provenance};
use serde_json::{Value, json};

use crate::pipeline::{
    Decision, Plan, Project, Slot,
    local::Local,
    settings::ClipSettings,
    undo::{apply, content},
};

/// Returns what the user should know. An approval that cannot be written to stays as it is.
pub fn record_settings(project: &Project, plan: &Plan) -> Vec<String> {
    let mut old = plan.slots().filter_map(|(_, slot)| {
        let approval = slot.decision.as_ref().filter(|d| d.settings.is_none() && slot.origin == Some(d.origin))?;
        Some((slot, approval, slot.settings.as_ref()?))
    });
    let Some(first) = old.next() else { return Vec::new() };
    let _editing = Local::of(project).editing();
    let (mut warnings, mut recorded) = (Vec::new(), 0);
    for (slot, approval, settings) in [first].into_iter().chain(old) {
        recorded += usize::from(record(approval, settings).is_some());
        if let Some(change) = earlier_change(slot, approval, settings) {
            let file = project.shown_file(&approval.file);
            warnings.push(format!(
                "{file}: this approval of rigline 0.1.0 holds, though {change}; reject it for new takes"
            ));
        }
    }
    if recorded > 0 {
        let approvals = count(recorded, "approval");
        warnings.push(format!("today's settings were added to {approvals} of rigline 0.1.0; commit reviews/"));
    }
    warnings
}

fn record(approval: &Decision, settings: &ClipSettings) -> Option<()> {
    let mut stored: Value = serde_json::from_slice(&content(&approval.file).ok()??).ok()?;
    // Someone may have decided again since the plan.
    stored.as_object_mut()?.entry("settings").or_insert_with(|| json!(settings));
    apply([Ok(vec![(approval.file.clone(), Some(format!("{stored:#}\n").into_bytes()))])]).ok().map(drop)
}

/// How the job's settings differ from those that the take was made with, as far as that can be told.
fn earlier_change(slot: &Slot, approval: &Decision, now: &ClipSettings) -> Option<String> {
    slot.job.as_ref()?;
    let Some(options) = &now.generate else {
        return (slot.attempt? != approval.attempt).then(|| "its `repairs` or `map` changed".into());
    };
    let made = Provenance::of(&approval.stored_take().read().ok()?.properties)?.options;
    // A cycle is recorded as a loop, whether or not one was asked for.
    let made = GenerateOptions { is_loop: made.is_loop && options.is_loop, ..made };
    now.changes_since(&ClipSettings { generate: Some(made), ..now.clone() })
}
