//! The queue panel's lines: what runs, what failed and what waits.

use std::{cmp::Reverse, collections::HashSet};

use rigline_base::error::Error;

use super::{
    item::{Item, Part},
    remark::{Remark, Tone},
};
use crate::pipeline::{Action, Asset, Digest, Plan, Slot, State};

/// In the order of the panel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Running,
    Failed,
    Waiting,
    Cancelled,
    Warning,
}

pub struct QueueLine {
    pub status: Status,
    pub item: Option<Item>,
    pub text: String,
    priority: i32,
}

impl QueueLine {
    pub fn is_fault(&self) -> bool {
        matches!(self.status, Status::Failed | Status::Warning)
    }

    pub fn remark(&self) -> Remark {
        let (word, tone) = match self.status {
            Status::Running => ("running", Tone::Accent),
            Status::Failed => ("failed", Tone::Bad),
            Status::Waiting => ("waiting", Tone::Plain),
            Status::Cancelled => ("cancelled", Tone::Faint),
            Status::Warning => ("warning", Tone::Warning),
        };
        tone.says(format_args!("{word:<9} {}", self.text))
    }
}

pub fn list(plan: &Plan, running: &HashSet<Digest>) -> Vec<QueueLine> {
    let general = |status, text| QueueLine { status, item: None, text, priority: 0 };
    let mut jobs: Vec<QueueLine> = plan.errors.iter().map(|error| general(Status::Failed, error.to_string())).collect();
    jobs.extend(plan.warnings.iter().map(|warning| general(Status::Warning, warning.clone())));
    for asset in &plan.assets {
        let of_asset =
            |status, text| QueueLine { item: Some(Item::new(&asset.path, Part::Asset)), ..general(status, text) };
        if asset.is_unread() {
            let status = if running.contains(&asset.step(Action::Read).id) { Status::Running } else { Status::Waiting };
            jobs.push(of_asset(status, format!("read {}", asset.path)));
        }
        // Every slot of an unreadable asset has its error, which is listed once.
        let slots = if asset.scan.error().is_some() { &[][..] } else { &asset.slots };
        let is_of_slot = |error: &Error| slots.iter().flat_map(Slot::errors).any(|other| other == error);
        let errors = asset.errors().into_iter().filter(|error| !is_of_slot(error));
        jobs.extend(errors.map(|error| of_asset(Status::Failed, error.to_string())));
        jobs.extend(slots.iter().filter_map(|slot| of_slot(asset, slot, running)));
    }
    jobs.sort_by_key(|job| (job.status, Reverse(job.priority)));
    jobs
}

fn of_slot(asset: &Asset, slot: &Slot, running: &HashSet<Digest>) -> Option<QueueLine> {
    let name = format!("{} of {}", slot.clip, asset.path);
    let progress = format!("{}/{} {name}", slot.takes().count(), slot.candidates.len());
    let (status, text) = match slot.errors().next() {
        Some(error) => (Status::Failed, format!("{name}: {}; {}", error.cause, error.remedy)),
        None if slot.state == State::Cancelled => (Status::Cancelled, name),
        None if !slot.is_waiting() => return None,
        None if slot.candidates.iter().any(|(order, _)| running.contains(&order.step.id)) => {
            (Status::Running, progress)
        }
        None => (Status::Waiting, progress),
    };
    let item = Some(Item::new(&asset.path, Part::Slot(slot.clip.clone())));
    Some(QueueLine { status, item, text, priority: slot.priority })
}
