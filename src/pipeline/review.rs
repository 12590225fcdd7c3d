//! Approving and rejecting. A decision is on disk when its function returns, with an [`Undo`] that takes it back.

use std::{
    env,
    path::PathBuf,
    process::Command,
    time::{SystemTime, UNIX_EPOCH},
};

use rigline_base::error::{Error, Result};

use super::{
    Asset, Decision, Digest, Plan, Project, Slot, Verdict,
    clip_file::ClipFile,
    decision,
    local::Local,
    store::Shelf,
    undo::{Undo, apply, content},
    version::VERSION,
};
use crate::export::file_name_part;

#[derive(Debug, Clone)]
pub struct Review {
    pub verdict: Verdict,
    pub by: String,
    pub note: Option<String>,
}

/// Git's name for the user, or else the system's.
pub fn user_name() -> String {
    let git = Command::new("git").args(["config", "user.name"]).output().ok();
    let git = git.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
    let names = git.into_iter().chain(["USER", "USERNAME"].into_iter().flat_map(env::var));
    names.into_iter().find(|name| !name.is_empty()).unwrap_or_else(|| "unknown".into())
}

/// The takes that can be decided on: those that a person has approved, and then those on offer, best first.
pub fn choices(asset: &Asset, slot: &Slot) -> Vec<Digest> {
    let mut takes: Vec<Digest> = approvals(&asset.decisions, slot).map(|approval| approval.take).collect();
    let offered: Vec<Digest> = slot.takes().map(|(_, take)| take.id).filter(|id| !takes.contains(id)).collect();
    takes.extend(offered);
    takes
}

/// An approval replaces the slot's earlier one. A rejection withdraws the take's own approval, if it has one.
pub fn decide(project: &Project, asset: &Asset, slot: &Slot, take: Digest, review: &Review) -> Result<Undo> {
    let _editing = Local::of(project).editing();
    // The plan may be older than someone else's decision.
    let now = decision::read_asset(project, &asset.path)?;
    if let Some(error) = now.errors.into_iter().next() {
        return Err(error);
    }
    let (decision, clip_file) = draft(project, asset, slot, take, &now.decisions)?;
    let Review { verdict, by, note } = review.clone();
    let decision = Decision { verdict, by, note, at: timestamp(SystemTime::now()), ..decision };
    let text = Some(format!("{:#}\n", serde_json::json!(decision)).into_bytes());
    // In this order, a kill at any point leaves no approval without its clip.
    let mut changes = vec![(decision.file.clone(), text)];
    if decision.is_approval() {
        ClipFile::read(&clip_file, take)?;
        changes.insert(0, (decision.clip_file(), content(&clip_file)?));
        for earlier in approvals(&now.decisions, slot).filter(|earlier| earlier.file != decision.file) {
            changes.extend([(earlier.file.clone(), None), (earlier.clip_file(), None)]);
        }
    } else {
        changes.push((decision.clip_file(), None));
    }
    apply(changes)
}

/// Moves the decisions on an asset that has left the tree to the asset that it became.
pub fn reattach(project: &Project, plan: &Plan, old: &str, new: &Asset) -> Result<Undo> {
    let _editing = Local::of(project).editing();
    let decisions = plan.strays.get(old).ok_or_else(|| {
        Error::usage(format!("no decisions are left over from `{old}`"), "`rigline status` lists those that are")
    })?;
    let folder = decision::folder(project, &new.path);
    let (mut copies, mut removals) = (Vec::new(), Vec::new());
    for decision in decisions {
        for file in [decision.clip_file(), decision.file.clone()].into_iter().filter(|file| file.exists()) {
            copies.push((folder.join(file.file_name().unwrap_or_default()), content(&file)?));
            removals.push((file, None));
        }
    }
    apply(copies.into_iter().chain(removals.into_iter().rev()).collect())
}

/// The decision on a take, but for its verdict and signature, and where the take's clip is now.
fn draft(project: &Project, asset: &Asset, slot: &Slot, take: Digest, now: &[Decision]) -> Result<(Decision, PathBuf)> {
    let earlier = approvals(now, slot).find(|approval| approval.take == take);
    let offered = slot.takes().find(|(_, offered)| offered.id == take).zip(slot.origin).zip(asset.survey.done());
    let Some((((order, _), origin), survey)) = offered else {
        let cause = format!("`{}` has no take {} now", slot.clip, take.short());
        let gone = Error::new(cause, "look again with `rigline status`").in_file(&asset.input.file);
        return earlier.map(|approval| (approval.clone(), approval.clip_file())).ok_or(gone);
    };
    let name = format!("{}-{}.json", file_name_part(&slot.clip), Digest::of(&(&slot.clip, take)).short());
    let decision = Decision {
        version: VERSION,
        verdict: Verdict::Rejected,
        by: String::new(),
        at: String::new(),
        note: None,
        clip: slot.clip.clone(),
        job: slot.job.clone(),
        source: slot.source.clone(),
        seed: order.seed(),
        take,
        origin,
        source_files: order.source_files,
        attempt: order.attempt,
        rig: survey.rig,
        file: decision::folder(project, &asset.path).join(name),
    };
    Ok((decision, project.store.file(Shelf::Takes, take)))
}

fn approvals<'a>(decisions: &'a [Decision], slot: &'a Slot) -> impl Iterator<Item = &'a Decision> {
    decisions.iter().filter(|decision| decision.is_approval() && decision.clip == slot.clip)
}

/// RFC 3339, in UTC.
fn timestamp(time: SystemTime) -> String {
    let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let (mut year, mut month, mut day) = (1970_u64, 0, seconds / 86400);
    loop {
        let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let length = [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if day < length {
            break;
        }
        (year, month, day) = (year + u64::from(month == 11), (month + 1) % 12, day - length);
    }
    let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    format!("{year}-{:02}-{:02}T{hour:02}:{minute:02}:{second:02}Z", month + 1, day + 1)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn timestamps_know_leap_years() {
        let at = |seconds| timestamp(UNIX_EPOCH + Duration::from_secs(seconds));
        assert_eq!(at(951_868_799), "2000-02-29T23:59:59Z");
        assert_eq!(at(4_107_542_400), "2100-03-01T00:00:00Z");
    }
}
