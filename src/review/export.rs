//! What an export will write, and afterwards what it wrote.

use std::time::Instant;

use rigline_base::{error::Result, text::count};

use super::{
    badge::Badge,
    remark::{Remark, Tone},
};
use crate::pipeline::{Asset, Export, Plan, Project, State};

/// More of an asset's own clips are only counted, or they would bury the ones that were approved.
const MOST_NAMED: usize = 6;

pub enum Exporting {
    /// It waits for a plan that was begun after this.
    Planning(Instant),
    /// With the exports that will be written.
    Preview(Vec<Remark>, Vec<Export>),
    Writing(Vec<Export>),
    Done(Vec<Remark>),
}

impl Exporting {
    /// False if it must wait for a later plan. A preview follows each plan, as automatic takes may still come.
    pub fn preview(&mut self, project: &Project, plan: &Plan, began: Instant) -> bool {
        match self {
            Self::Planning(asked) if began < *asked => return false,
            Self::Planning(_) | Self::Preview(..) => *self = Self::of(project, plan),
            Self::Writing(_) | Self::Done(_) => {}
        }
        true
    }

    pub fn finish(&mut self, plan: &Result<Plan>) {
        if let Self::Writing(assets) = self {
            *self =
                plan.as_ref().map_or_else(|error| Self::Done(vec![error.into()]), |plan| Self::report(plan, assets));
        }
    }

    fn of(project: &Project, plan: &Plan) -> Self {
        // What will not ship comes first, as a long list of files would push it out of sight.
        let (mut left_out, mut lines, mut assets, mut current) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for asset in &plan.assets {
            match &asset.export {
                Some((export, progress)) if progress.reason(true).is_some() => {
                    lines.extend(changes(project, asset, export));
                    assets.push(export.clone());
                }
                Some((export, progress)) if progress.done().is_some() => current += export.deliveries.len(),
                _ => left_out.extend(why_not(asset).map(|why| format!("skip     {}: {why}", asset.path))),
            }
        }
        let open = plan.slots().filter(|(_, slot)| !matches!(slot.state, State::Approved | State::Rejected)).count();
        let unapproved = (open > 0).then(|| format!("{} left out, for want of an approval", count(open, "clip")));
        lines.splice(..0, unapproved.into_iter().chain(left_out).map(|text| Tone::Warning.says(text)));
        if assets.is_empty() {
            lines.insert(0, Tone::Plain.says("There is nothing to write."));
        }
        lines.extend((current > 0).then(|| Tone::Faint.says(format_args!("{} up to date", count(current, "file")))));
        Self::Preview(lines, assets)
    }

    /// Failures come first, and each loss follows its file.
    fn report(plan: &Plan, planned: &[Export]) -> Self {
        let progress = |export: &Export| Some(&plan.asset(&export.asset)?.export.as_ref()?.1);
        let mut lines: Vec<Remark> =
            planned.iter().filter_map(|export| progress(export)?.error()).map(Remark::from).collect();
        for export in planned {
            if let Some(exported) = progress(export).and_then(|progress| progress.done()) {
                lines.extend(exported.files.keys().map(|file| Tone::Good.says(format_args!("wrote    {file}"))));
                let asset = plan.asset(&export.asset).filter(|_| !exported.files.is_empty());
                lines.extend(asset.and_then(|asset| without(asset, export)));
                lines
                    .extend(exported.warnings.iter().map(|loss| Tone::Warning.says(format_args!("  warning: {loss}"))));
            }
            lines.extend(export.removed().map(|file| Tone::Warning.says(format_args!("removed  {file}"))));
        }
        lines.extend(lines.is_empty().then(|| Tone::Plain.says("Done, with no file to write.")));
        Self::Done(lines)
    }
}

fn changes(project: &Project, asset: &Asset, export: &Export) -> Vec<Remark> {
    let own = asset.scan.done().map_or(&[][..], |scan| &scan.clips);
    let is_replaced = |name: &&String| export.picks.iter().any(|pick| pick.clip == **name);
    let passing =
        export.own_clips.iter().filter_map(|&index| Some(&own.get(index)?.name)).filter(|name| !is_replaced(name));
    let mut passing: Vec<String> = passing.cloned().collect();
    if passing.len() > MOST_NAMED {
        passing = vec![format!("{} from its own file", count(passing.len(), "clip"))];
    }
    let all: Vec<&str> = export.picks.iter().map(|pick| &pick.clip).chain(&passing).map(String::as_str).collect();
    let mut lines = Vec::new();
    for delivery in &export.deliveries {
        let verb = if project.path(&delivery.path).exists() { "replace" } else { "write" };
        let whole = || if delivery.is_mesh { String::new() } else { all.join(", ") };
        let clips = delivery.pick.map_or_else(whole, |pick| export.picks[pick].clip.clone());
        lines.push(Tone::Strong.says(format_args!("{verb:<8} {}", delivery.path)));
        lines.push(Tone::Plain.says(format_args!("         {}", if clips.is_empty() { "no clips" } else { &clips })));
    }
    lines.extend(export.withdrawals().iter().map(|file| Tone::Warning.says(format_args!("remove   {file}"))));
    lines
}

/// The clips that an asset's export lacks.
fn without(asset: &Asset, export: &Export) -> Option<Remark> {
    let clips = Vec::from_iter(
        asset.left_out(export.lost_clips()).into_iter().map(|(clip, reason)| format!("{clip} ({reason})")),
    );
    (!clips.is_empty()).then(|| Tone::Warning.says(format_args!("  without {}", clips.join(", "))))
}

/// For an asset with an approved clip and no export.
fn why_not(asset: &Asset) -> Option<&'static str> {
    asset.slots.iter().any(|slot| slot.state == State::Approved).then(|| match Badge::of_asset(asset) {
        Badge::Failed => "it has an error",
        _ if asset.scan.done().is_none() || asset.slots.iter().any(|slot| slot.is_waiting()) => "its work is not done",
        _ => "no entry of `exports` in pipeline.yaml covers it",
    })
}
