//! The decisions that this user was last shown, so that a command can tell one that is newer than that.

use std::{collections::HashSet, fs, path::PathBuf};

use rigline_base::output::write_atomic;

use crate::pipeline::{Asset, Decision, Digest, Plan, Project, Slot, local::Local};

pub struct Seen(HashSet<Digest>);

impl Seen {
    /// With no record of a look, as in a script, all that the plan has counts as seen.
    pub fn of(project: &Project, plan: &Plan) -> Self {
        Self(recorded(project).unwrap_or_else(|| signatures(&plan.assets).collect()))
    }

    /// Notes that the decisions on the `shown` slots were seen. Without a cache, nothing is noted.
    pub fn record(project: &Project, plan: &Plan, shown: &[(&Asset, &Slot)]) {
        let earlier = recorded(project).unwrap_or_default();
        let still_there = signatures(&plan.assets).filter(|signature| earlier.contains(signature));
        let now = shown.iter().flat_map(|(_, slot)| slot.approvals().chain(&slot.rejection)).map(Decision::signature);
        let seen: HashSet<Digest> = still_there.chain(now).collect();
        if let Some((file, bytes)) = file(project).zip(serde_json::to_vec(&seen).ok()) {
            drop(write_atomic(&file, &bytes));
        }
    }

    pub fn has(&self, decision: &Decision) -> bool {
        self.0.contains(&decision.signature())
    }

    pub fn add(&mut self, decision: &Decision) {
        self.0.insert(decision.signature());
    }
}

fn signatures(assets: &[Asset]) -> impl Iterator<Item = Digest> {
    assets.iter().flat_map(|asset| &asset.decisions).map(Decision::signature)
}

fn recorded(project: &Project) -> Option<HashSet<Digest>> {
    serde_json::from_slice(&fs::read(file(project)?).ok()?).ok()
}

fn file(project: &Project) -> Option<PathBuf> {
    Some(Local::of(project).folder()?.join("seen.json"))
}
