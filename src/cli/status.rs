//! `rigline status`.

use rigline_anim::{check::Finding, motion::Repaired};
use rigline_base::error::Result;
use rigline_models::Provenance;
use serde::Serialize;

use super::{Outcome, print, project::ProjectArgs, summary::totals};
use crate::{
    asset::Warning,
    pipeline::{Asset, Decision, Digest, HandStep, Plan, Project, Slot, Source, State, TakeRecord, review},
};

/// Show the project's clips, their takes and which are approved
#[derive(clap::Args)]
pub struct Args {
    /// An asset's path, or a pattern. Its takes are then listed with their findings
    asset: Option<String>,
    /// Show only the clips in these states
    #[arg(long, value_name = "STATE,..", value_delimiter = ',', ignore_case = true)]
    state: Vec<State>,
    /// Move the decisions on an asset that was moved or renamed
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"])]
    reattach: Vec<String>,
    #[command(flatten)]
    project: ProjectArgs,
}

#[derive(Serialize)]
struct Json<'a> {
    slots: Vec<SlotJson<'a>>,
    #[serde(rename = "strays")]
    orphaned: Vec<OrphanedDecisions<'a>>,
    /// Files in the export folders that nothing approved stands for.
    orphans: Vec<print::Failure>,
    errors: Vec<print::Failure>,
}

#[derive(Serialize)]
struct SlotJson<'a> {
    asset: &'a str,
    clip: &'a str,
    job: Option<&'a str>,
    source: &'a Source,
    state: State,
    approved: Option<Digest>,
    decision: Option<&'a Decision>,
    stale: Option<&'a str>,
    takes: Vec<TakeJson<'a>>,
}

#[derive(Serialize)]
struct TakeJson<'a> {
    id: Digest,
    seconds: f64,
    provenance: Option<&'a Provenance>,
    repairs: &'a [Repaired],
    findings: &'a [Finding],
    warnings: &'a [Warning],
}

/// Decisions on an asset that is not in the tree.
#[derive(Serialize)]
struct OrphanedDecisions<'a> {
    asset: &'a str,
    decisions: usize,
    moved_to: Option<&'a str>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (project, mut plan) = args.project.scanned()?;
    if let [old, new] = args.reattach.as_slice() {
        review::reattach(&project, &plan, old, plan.select_asset(new)?)?;
        plan = Plan::of(&project)?;
    }
    let assets = plan.select_assets_or_all(args.asset.as_deref())?;
    let slots = assets.iter().flat_map(|&asset| asset.slots.iter().map(move |slot| (asset, slot)));
    let slots: Vec<_> = slots.filter(|(_, slot)| args.state.is_empty() || args.state.contains(&slot.state)).collect();
    review::Seen::record(&project, &plan, &slots);
    let errors: Vec<_> = plan.errors.iter().chain(assets.iter().flat_map(|asset| asset.errors())).collect();
    errors.iter().for_each(|error| print::error(error));
    let orphaned = orphaned(&project, &plan);
    let orphans: Vec<_> = plan.exports.orphans.iter().map(|orphan| orphan.error(&project)).collect();
    if args.project.json {
        let slots = slots.iter().map(|(asset, slot)| slot_json(asset, slot)).collect();
        let orphans = orphans.iter().map(Into::into).collect();
        print::json(&Json { slots, orphaned, orphans, errors: errors.iter().map(|error| (*error).into()).collect() })?;
    } else {
        if args.asset.is_some() {
            slots.iter().for_each(|(asset, slot)| print_takes(asset, slot));
        } else if !slots.is_empty() {
            print::table(
                ["asset", "clip", "state", "takes", "remark"],
                slots.iter().map(|(asset, slot)| row(asset, slot)),
            );
        }
        orphaned.iter().for_each(print_orphaned);
        orphans.iter().for_each(print::line);
        print::line(totals(&assets));
    }
    Ok(Outcome::failed_if(!errors.is_empty()))
}

fn slot_json<'a>(asset: &'a Asset, slot: &'a Slot) -> SlotJson<'a> {
    SlotJson {
        asset: &asset.path,
        clip: &slot.clip,
        job: slot.job.as_deref(),
        source: &slot.source,
        state: slot.state,
        approved: slot.pick.as_ref().map(|pick| pick.take),
        decision: slot.decision.as_ref(),
        stale: slot.staleness.as_deref(),
        takes: slot.takes().map(|(_, take)| take_json(take)).collect(),
    }
}

fn take_json(take: &TakeRecord) -> TakeJson<'_> {
    let TakeRecord { id, seconds, provenance, repairs, findings, warnings, .. } = take;
    TakeJson { id: *id, seconds: *seconds, provenance: provenance.as_ref(), repairs, findings, warnings }
}

fn row(asset: &Asset, slot: &Slot) -> [String; 5] {
    [asset.path.clone(), slot.clip.clone(), slot.state.to_string(), slot.takes().count().to_string(), remark(slot)]
}

fn remark(slot: &Slot) -> String {
    let signed = |Decision { take, by, note, .. }: &Decision| {
        format!("{} by {by}{}", take.short(), note.as_ref().map(|note| format!(": {note}")).unwrap_or_default())
    };
    match (&slot.staleness, &slot.decision.as_ref().or(slot.rejection.as_ref()), &slot.pick) {
        (Some(why), ..) => why.clone(),
        (_, Some(approval), _) => signed(approval),
        (.., Some(pick)) => format!("{} by its checks", pick.take.short()),
        _ => match slot.takes().next().map(|(_, best)| (best.errors(), &best.findings)) {
            Some((errors @ 1.., _)) => format!("its best take has {}", print::count(errors, "check error")),
            Some((_, found)) if found.iter().any(Finding::needs_review) => {
                "its best take may not show its prompt".into()
            }
            _ => String::new(),
        },
    }
}

fn print_takes(asset: &Asset, slot: &Slot) {
    let remark =
        Some(remark(slot)).filter(|text| !text.is_empty()).map(|text| format!(" ({text})")).unwrap_or_default();
    print::line(format_args!("{} `{}` from {}: {}{remark}", asset.path, slot.clip, slot.source, slot.state));
    for (job, take) in slot.takes() {
        let seed = job.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let done = job.revision.as_ref().map(|revision| HandStep::participle(&revision.hand_repairs()));
        let by_hand = done.map(|done| format!(", {done} by hand")).unwrap_or_default();
        print::line(format_args!("  take {}{seed}, {:.2} s{by_hand}", take.id.short(), take.seconds));
        take.repairs.iter().for_each(|repaired| print::line(format_args!("    repair: {repaired}")));
        take.findings.iter().for_each(|found| print::line(format_args!("    {}: {}", found.severity, found.message)));
    }
}

fn orphaned<'a>(project: &Project, plan: &'a Plan) -> Vec<OrphanedDecisions<'a>> {
    let orphaned = |(asset, decisions): (&'a String, &Vec<Decision>)| OrphanedDecisions {
        asset,
        decisions: decisions.len(),
        moved_to: plan.successor(project, asset).map(|asset| asset.path.as_str()),
    };
    plan.orphaned_decisions.iter().map(orphaned).collect()
}

fn print_orphaned(OrphanedDecisions { asset, decisions, moved_to }: &OrphanedDecisions) {
    let quote = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let (decisions, old, new) =
        (print::count(*decisions, "decision"), quote(asset), moved_to.map_or("NEW".into(), quote));
    print::line(format_args!(
        "{asset} is gone and has {decisions}; if it moved: rigline status --reattach {old} {new}"
    ));
}
