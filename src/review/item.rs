//! What a row of the tree is, and what it stands for in a plan.

use rigline_models::GenerateOptions;
use serde::{Deserialize, Serialize};

use crate::pipeline::{
    Asset, Decision, Digest, HandStep, Note, Plan, Slot, Source, State, TakeJob, TakeRecord, review,
};

/// It names things by path and name, so it outlives the plan that it came from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Item {
    /// From the asset root. A folder's ends in `/`.
    pub path: String,
    pub part: Part,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Part {
    Folder,
    Asset,
    /// One of the asset's own.
    Clip(String),
    Slot(String),
    Take(String, Digest),
}

/// What plays for an item: a take, one of the asset's own clips, or else the rest pose.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub asset: &'a Asset,
    pub slot: Option<&'a Slot>,
    pub take: Option<Digest>,
    /// The index of an own clip.
    pub own: Option<usize>,
}

/// How badly something needs a person, most first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Decision,
    /// Its checks have approved it.
    Automatic,
    /// An own clip, which is exported unless it is rejected.
    Optional,
}

impl Item {
    pub fn new(path: &str, part: Part) -> Self {
        Self { path: path.to_owned(), part }
    }

    pub fn parent(&self) -> Option<Self> {
        Some(match &self.part {
            Part::Take(clip, _) => Self::new(&self.path, Part::Slot(clip.clone())),
            Part::Clip(_) | Part::Slot(_) => Self::new(&self.path, Part::Asset),
            Part::Asset | Part::Folder => {
                Self::new(&self.path[..=self.path.trim_end_matches('/').rfind('/')?], Part::Folder)
            }
        })
    }

    /// An asset stands for its first clip, and a slot for its best take.
    pub fn subject<'a>(&self, plan: &'a Plan) -> Option<Subject<'a>> {
        let asset = plan.asset(&self.path)?;
        let rest = Subject { asset, slot: None, take: None, own: None };
        let slot = |clip: &str| Some(Subject::of_slot(asset, asset.slot(clip)?));
        match &self.part {
            Part::Folder => None,
            Part::Asset => {
                let own = loose_clips(asset).map(|(own, _)| Subject { own: Some(own), ..rest });
                let slots = asset.slots.iter().map(|slot| Subject::of_slot(asset, slot));
                Some(own.chain(slots).find(Subject::has_motion).unwrap_or(rest))
            }
            Part::Clip(name) => Some(Subject { own: Some(asset.scan.done()?.find_clip(name)?.0), ..rest }),
            Part::Slot(clip) => slot(clip),
            Part::Take(clip, take) => {
                let of_slot = slot(clip).filter(|subject| subject.rivals().contains(take))?;
                Some(Subject { take: Some(*take), own: None, ..of_slot })
            }
        }
    }
}

impl<'a> Subject<'a> {
    pub fn of_slot(asset: &'a Asset, slot: &'a Slot) -> Self {
        let take = takes(slot).first().copied();
        // Until it has a take, and once that is rejected, the clip itself can be shown.
        let own = asset.scan.done().filter(|_| take.is_none() && slot.is_own_clip());
        Self { asset, slot: Some(slot), take, own: own.and_then(|scan| Some(scan.find_clip(&slot.clip)?.0)) }
    }

    /// The item that means this and will never mean anything else.
    pub fn item(&self) -> Item {
        let part = match (self.slot, self.take, self.own_name()) {
            (Some(slot), Some(take), _) => Part::Take(slot.clip.clone(), take),
            (Some(slot), None, _) => Part::Slot(slot.clip.clone()),
            (None, _, Some(name)) => Part::Clip(name.to_owned()),
            (None, _, None) => Part::Asset,
        };
        Item::new(&self.asset.path, part)
    }

    pub fn has_motion(&self) -> bool {
        self.take.is_some() || self.own.is_some()
    }

    pub fn clip_name(&self) -> Option<&'a str> {
        self.slot.map(|slot| slot.clip.as_str()).or(self.own_name())
    }

    /// The asset's own clip that it is, or that its slot stands for.
    pub fn own_name(&self) -> Option<&'a str> {
        match self.slot {
            Some(slot) => slot.is_own_clip().then_some(&slot.clip),
            None => Some(&self.asset.scan.done()?.clips.get(self.own?)?.name),
        }
    }

    pub fn source(&self) -> Option<Source> {
        let own = || Some(Source::Clip { asset: None, clip: self.own_name()?.to_owned() });
        self.slot.map(|slot| slot.source.clone()).or_else(own)
    }

    /// All the takes of its slot.
    pub fn rivals(&self) -> Vec<Digest> {
        self.slot.map(takes).unwrap_or_default()
    }

    /// `None` for an approved take that was made elsewhere, as after a fresh clone.
    pub fn made(&self) -> Option<(&'a TakeJob, &'a TakeRecord)> {
        self.slot?.takes().find(|(_, take)| Some(take.id) == self.take)
    }

    /// What a generated take was asked for with, unless it has been edited since.
    pub fn options(&self) -> Option<&'a GenerateOptions> {
        let (job, _) = self.made().filter(|(job, _)| job.edits.is_empty())?;
        Some(&job.prompting()?.options)
    }

    /// A person's approval of this take.
    pub fn approval(&self) -> Option<&'a Decision> {
        self.slot?.approvals().find(|approval| Some(approval.take) == self.take)
    }

    /// In the order of their frames, after those on the whole take.
    pub fn notes(&self) -> impl Iterator<Item = &'a Note> + use<'a> {
        let notes = self.clip_name().map(|clip| self.asset.notes_on(clip, self.take, self.is_as_in_file()));
        notes.into_iter().flatten()
    }

    pub fn seed(&self) -> Option<u64> {
        self.slot?.history_of(self.take?).0
    }

    /// "repaired" or "edited", if a person has had it so.
    fn revised(&self) -> Option<&'static str> {
        let (_, steps) = self.slot?.history_of(self.take?);
        (!steps.is_empty()).then(|| HandStep::participle(&steps))
    }

    /// It is one of the asset's own clips, with no repair or edit.
    pub fn is_as_in_file(&self) -> bool {
        self.slot.zip(self.take).map_or(self.own_name().is_some(), |(slot, take)| slot.is_as_in_file(take))
    }

    /// What tells a take from the others of its slot, as in "seed 2, repaired".
    pub fn take_name(&self) -> Option<String> {
        let words = [self.seed().map(|seed| format!("seed {seed}")), self.revised().map(String::from)];
        Some(words.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|name| !name.is_empty())
    }

    pub fn need(&self) -> Option<Need> {
        match self.slot {
            None => self.own.map(|_| Need::Optional),
            Some(_) if self.revised().is_some() && self.approval().is_none() => Some(Need::Decision),
            Some(slot) if slot.is_settled() || slot.state == State::Rejected || self.take.is_none() => None,
            Some(slot) if slot.state == State::Approved => Some(Need::Automatic),
            Some(_) => Some(Need::Decision),
        }
    }

    /// As in "walk, seed 2".
    pub fn title(&self) -> String {
        let take = self.take_name().map(|name| format!(", {name}")).unwrap_or_default();
        format!("{}{take}", self.clip_name().unwrap_or("rest pose"))
    }
}

/// Best first. An approval that holds comes before them all, and one that is stale after.
pub fn takes(slot: &Slot) -> Vec<Digest> {
    let mut takes = review::choices(slot);
    if slot.staleness.is_some() && !takes.is_empty() {
        takes.rotate_left(1);
    }
    takes.dedup();
    takes
}

/// The asset's own clips that no slot stands for or has renamed, with their indices.
pub fn loose_clips(asset: &Asset) -> impl Iterator<Item = (usize, &str)> {
    let names = asset.scan.done().into_iter().flat_map(|scan| &scan.clips).map(|clip| clip.name.as_str());
    let mut taken = asset.renamed_clips();
    taken.extend(asset.slots.iter().filter(|slot| slot.is_own_clip()).map(|slot| slot.clip.as_str()));
    names.enumerate().filter(move |(_, name)| !taken.contains(name))
}

pub fn file_name(path: &str) -> &str {
    &path[path.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1)..]
}
