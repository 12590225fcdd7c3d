//! What is wrong with a project, for people and CI.

use rigline_base::error::Error;

use super::{Asset, Plan, Slot, State};
use crate::{
    asset::CONFIG_FILE,
    check::Report,
    pipeline::{Project, config::Approval},
};

impl Plan {
    /// Every failure and finding, known to the baseline or not. A slot speaks through its best take, unless a person
    /// has approved one, findings and all.
    pub fn faults(&self, project: &Project) -> Report {
        let mut report = Report::default();
        for error in &self.errors {
            report.fail(&project.shown_file(error.file.as_deref().unwrap_or(&project.asset_root())), error.clone());
        }
        for asset in &self.assets {
            let name = project.shown_asset(&asset.path);
            let best = asset.slots.iter().filter(|slot| !slot.is_settled()).filter_map(Slot::leading_take);
            let of_rig = asset.scan.done().into_iter().flat_map(|scan| &scan.findings);
            report.add(&name, of_rig.chain(best.flat_map(|take| &take.findings)).cloned());
            for error in asset.errors() {
                let other = error.file.as_ref().filter(|file| **file != asset.input.file);
                let place = other.map(|file| format!("{}: ", project.shown_file(file))).unwrap_or_default();
                report.fail(&name, Error { cause: place + &error.cause, ..error.clone() });
            }
        }
        report
    }

    /// The faults that the baseline does not know, and the approvals that are missing. At the gate each slot needs one,
    /// and the export folders must hold just what is approved.
    pub fn report(&self, project: &Project, is_gate: bool) -> Report {
        let mut report = self.faults(project);
        project.baseline().inspect(|baseline| baseline.excuse(&mut report));
        for (asset, slot) in self.slots().filter(|(asset, _)| asset.scan.done().is_some()) {
            // Where approval is automatic, nobody expects a clip to be left out.
            let is_surprise = slot.approval == Approval::Automatic && slot.state == State::Stale;
            if is_surprise || (is_gate && !matches!(slot.state, State::Approved | State::Rejected)) {
                report.fail(&project.shown_asset(&asset.path), missing_approval(asset, slot));
            }
        }
        if is_gate {
            self.add_export_differences(project, &mut report);
        }
        report
    }

    /// No baseline excuses these, as they are files that would ship.
    fn add_export_differences(&self, project: &Project, report: &mut Report) {
        for unmatched in &self.exports.unmatched {
            report.fail(CONFIG_FILE, Error::new(unmatched, "correct the pattern, or take it out"));
        }
        for (asset, file) in &self.exports.outdated {
            let name = project.shown_asset(asset);
            if !report.has_failure_in(&name) {
                let cause = format!("its export `{file}` is not known to be what is approved");
                report.fail(&name, Error::new(cause, "mend what `rigline status` reports, or remove the file"));
            }
        }
        let orphans = self.exports.orphans.iter().map(|orphan| orphan.error(project));
        for error in orphans.chain(self.exports.errors.iter().cloned()) {
            report.fail(&project.shown_file(error.file.as_deref().unwrap_or(CONFIG_FILE.as_ref())), error.clone());
        }
    }
}

fn missing_approval(asset: &Asset, slot: &Slot) -> Error {
    let cause = match &slot.staleness {
        Some(why) => format!("the approval of `{}` is stale: {why}", slot.clip),
        None => format!("`{}` has no approved take", slot.clip),
    };
    Error::new(cause, "review its takes after `rigline run`, and commit reviews/").in_file(&asset.input.file)
}
