//! What is shown beside the selection.

use super::{
    item::{Item, Part, Subject},
    tree::Tree,
};
use crate::pipeline::{Plan, Source};

pub const MOST_PANES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Marked,
    Takes,
    /// What it was retargeted, repaired or edited from.
    Source,
    Rigs,
}

impl Comparison {
    const ALL: [Self; 4] = [Self::Marked, Self::Takes, Self::Source, Self::Rigs];

    /// The next one that has something to show.
    pub fn after(last: Option<Self>, subject: Subject, plan: &Plan, tree: &Tree) -> Option<Self> {
        let mut rest = Self::ALL.into_iter().skip(last.map_or(0, |last| last as usize + 1));
        rest.find(|comparison| comparison.items(subject, plan, tree).len() > 1)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Marked => "marked",
            Self::Takes => "takes",
            Self::Source => "before and after",
            Self::Rigs => "rigs",
        }
    }

    /// The subject is always among them, so that no key acts on something unseen.
    pub fn items(self, subject: Subject, plan: &Plan, tree: &Tree) -> Vec<Item> {
        let mut items: Vec<Item> = match self {
            Self::Marked => tree.marked_clips().cloned().collect(),
            Self::Takes => {
                subject.rivals().into_iter().map(|take| Subject { take: Some(take), ..subject }.item()).collect()
            }
            Self::Source => unrepaired(subject).or_else(|| source_clip(subject, plan)).into_iter().collect(),
            Self::Rigs => on_each_rig(subject, plan),
        };
        if !items.contains(&subject.item()) {
            items.push(subject.item());
        }
        items
    }
}

fn source_clip(subject: Subject, plan: &Plan) -> Option<Item> {
    let here = subject.asset.path.as_str();
    let item = match &subject.slot.filter(|_| subject.take.is_some() && !subject.is_as_in_file())?.source {
        Source::Take { asset, clip, take } => Item::new(asset, Part::Take(clip.clone(), *take)),
        Source::Clip { asset, clip } => Item::new(asset.as_deref().unwrap_or(here), Part::Clip(clip.clone())),
        Source::Prompt { keep, .. } => Item::new(here, Part::Clip(keep.as_ref()?.clip.clone())),
    };
    item.subject(plan).map(|_| item)
}

/// The take that a person had repaired to give this one.
fn unrepaired(subject: Subject) -> Option<Item> {
    let (slot, revision) = (subject.slot?, subject.made()?.0.revision.as_ref()?);
    let plain = || slot.takes().find(|(job, _)| job.revision.is_none()).map(|(_, take)| take.id);
    let take = revision.of.as_ref().map(|original| original.take).or_else(plain);
    take.filter(|take| subject.rivals().contains(take)).map(|take| Subject { take: Some(take), ..subject }.item())
}

/// From each asset, the slot with the same prompt or source clip, or else with the same name.
fn on_each_rig(subject: Subject, plan: &Plan) -> Vec<Item> {
    let Some(name) = subject.clip_name() else { return Vec::new() };
    let source = match subject.source() {
        Some(Source::Clip { asset: None, clip }) => {
            Some(Source::Clip { asset: Some(subject.asset.path.clone()), clip })
        }
        source => source,
    };
    let twins = plan.assets.iter().filter_map(|asset| {
        if asset.path == subject.asset.path {
            return Some(subject);
        }
        let same_source = asset.slots.iter().find(|slot| Some(&slot.source) == source.as_ref());
        Some(Subject::of_slot(asset, same_source.or_else(|| asset.slots.iter().find(|slot| slot.clip == name))?))
    });
    twins.map(|twin| twin.item()).collect()
}
