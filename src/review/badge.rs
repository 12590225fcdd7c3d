//! The one word that says where an asset or a slot stands.

use super::remark::Tone;
use crate::pipeline::{Asset, Slot, State};

/// Most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Badge {
    Failed,
    Stale,
    ToReview,
    Queued,
    Approved,
    /// Approved by its checks, and by no person.
    Passed,
    Rejected,
    Cancelled,
    /// Nothing has been asked of it.
    New,
}

impl Badge {
    pub fn of_slot(slot: &Slot) -> Self {
        match slot.state {
            State::Approved if slot.is_settled() => Self::Approved,
            State::Approved => Self::Passed,
            // After a rejection another seed is on its way, but the other takes need not wait for it.
            State::Queued if slot.takes().next().is_some() => Self::ToReview,
            State::ToReview => Self::ToReview,
            State::Queued => Self::Queued,
            State::Stale => Self::Stale,
            State::Rejected => Self::Rejected,
            State::Cancelled => Self::Cancelled,
            State::Failed => Self::Failed,
        }
    }

    pub fn of_asset(asset: &Asset) -> Self {
        let failure = (!asset.errors().is_empty()).then_some(Self::Failed);
        failure.or_else(|| asset.slots.iter().map(Self::of_slot).min()).unwrap_or(Self::New)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Stale => "stale",
            Self::ToReview => "to review",
            Self::Queued => "queued",
            Self::Approved => "approved",
            Self::Passed => "passed",
            Self::Rejected => "rejected",
            Self::Cancelled => "cancelled",
            Self::New => "new",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Failed => Tone::Bad,
            Self::Stale => Tone::Warning,
            Self::ToReview => Tone::Accent,
            Self::Approved | Self::Passed => Tone::Good,
            Self::Queued | Self::Rejected | Self::Cancelled | Self::New => Tone::Faint,
        }
    }
}
