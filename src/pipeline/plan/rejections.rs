//! Keeps a rejected motion from shipping with no person's approval, however it comes back: under another wording,
//! with another repair, under another name, or on an asset that was renamed.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::Hash,
    path::Path,
};

use super::{Asset, specs::SlotSpec};
use crate::pipeline::{Decision, Digest, Project, Source, task::OwnClip};

type ByKey<'a, K> = HashMap<K, Vec<&'a Decision>>;

/// The rejections on assets that have left the tree, by each sign that another asset is what one of them became.
#[derive(Default)]
pub struct Departed<'a> {
    by_name: ByKey<'a, String>,
    by_rig: ByKey<'a, Digest>,
    by_own_motion: ByKey<'a, Digest>,
}

/// Those that bear on one asset: its own, and those of the assets that it may have been.
#[derive(Default)]
pub struct Rejections<'a> {
    by_seed: ByKey<'a, u64>,
    by_clip: ByKey<'a, &'a str>,
    by_origin: ByKey<'a, Digest>,
}

impl<'a> Departed<'a> {
    pub fn of(decisions: &'a BTreeMap<String, Vec<Decision>>) -> Self {
        let mut departed = Self::default();
        for (path, decisions) in decisions {
            for rejection in decisions.iter().filter(|decision| !decision.is_approval()) {
                file(&mut departed.by_name, stem(path), rejection);
                file(&mut departed.by_rig, rejection.rig, rejection);
                if rejection.source.is_own_clip(&rejection.clip) {
                    file(&mut departed.by_own_motion, rejection.origin, rejection);
                }
            }
        }
        departed
    }

    /// Some may come more than once.
    fn inherited_by(&self, asset: &Asset) -> Vec<&'a Decision> {
        let mut found: Vec<&Decision> = under(&self.by_name, &stem(&asset.path)).collect();
        if let Some(scan) = asset.scan.done() {
            found.extend(under(&self.by_rig, &scan.rig));
            found.extend(scan.clips.iter().flat_map(|clip| under(&self.by_own_motion, &clip.motion)));
        }
        found
    }
}

impl<'a> Rejections<'a> {
    pub fn of(asset: &'a Asset, departed: &Departed<'a>) -> Self {
        let mut all = Self::default();
        let own = asset.decisions.iter().filter(|decision| !decision.is_approval());
        for rejection in own.chain(departed.inherited_by(asset)) {
            match rejection.seed {
                Some(seed) => file(&mut all.by_seed, seed, rejection),
                None => {
                    file(&mut all.by_clip, &rejection.clip, rejection);
                    file(&mut all.by_origin, rejection.origin, rejection);
                }
            }
        }
        all
    }

    /// Whether the seed was rejected for this slot with any prompt, or for any slot with a prompt that means the same.
    pub fn bar_seed(&self, project: &Project, spec: &SlotSpec, seed: u64) -> bool {
        let meaning = |prompt: &str| project.meaning(&spec.options, prompt);
        let means_the_same = |source: &Source| {
            matches!(source, Source::Prompt { prompt, keep }
                if *keep == spec.options.constraints.keep && meaning(prompt) == meaning(&spec.options.prompt))
        };
        under(&self.by_seed, &seed).any(|rejection| rejection.clip == spec.clip || means_the_same(&rejection.source))
    }

    /// A rejection of the motion that a slot comes from, with whatever repairs and map. One in another slot counts only
    /// when that slot's name is not among the `names` any more, as two slots may be rivals for one source.
    pub fn of_clip(
        &self,
        spec: &SlotSpec,
        (origin, files): (Digest, Option<Digest>),
        names: &HashSet<&str>,
    ) -> Option<&'a Decision> {
        // The cuts of one take are motions of their own.
        let shares_frames = |rejection: &Decision| {
            let ranges = rejection.settings.as_ref().and_then(|settings| settings.edit.trim).zip(spec.edits.trim);
            ranges.is_none_or(|(rejected, ours)| rejected == ours || rejected.overlaps(ours))
        };
        let is_gone = |rejection: &&Decision| !names.contains(rejection.clip.as_str()) && shares_frames(rejection);
        let of_gone_slot = || under(&self.by_origin, &origin).find(is_gone);
        self.of_named(&spec.clip, &spec.source, (origin, files)).or_else(of_gone_slot)
    }

    pub fn bar_own_clip(&self, asset: &Asset, clip: &OwnClip) -> bool {
        let source = Source::Clip { asset: None, clip: clip.name.clone() };
        self.by_clip.contains_key(clip.name.as_str())
            && self.of_named(&clip.name, &source, (clip.motion, Some(asset.input.files()))).is_some()
    }

    fn of_named(&self, clip: &str, source: &Source, (origin, files): (Digest, Option<Digest>)) -> Option<&'a Decision> {
        let is_same = |d: &&Decision| d.origin == origin || (d.source == *source && d.source_files == files);
        self.by_clip.get(clip).into_iter().flatten().copied().find(is_same)
    }
}

fn file<'a, K: Hash + Eq>(all: &mut ByKey<'a, K>, key: K, decision: &'a Decision) {
    all.entry(key).or_default().push(decision);
}

fn under<'a, 'm, K: Hash + Eq>(all: &'m ByKey<'a, K>, key: &K) -> impl Iterator<Item = &'a Decision> + use<'a, 'm, K> {
    all.get(key).into_iter().flatten().copied()
}

fn stem(path: &str) -> String {
    Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}
