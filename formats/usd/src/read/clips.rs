//! Finds the clips. A skeleton binds one animation, so several clips are variants, or animations that nothing binds.

use std::collections::{BTreeMap, HashSet};

use rigline_scene::{Clip, Notes, Result};

use super::{Reader, skeleton::Rig, tracks::Take};
use crate::{
    record::ClipRecord,
    stage::{Prim, Prims, Stage},
};

/// What a variant set of clips is called, in lower case and without a final `s`.
const CLIP_SETS: [&str; 3] = ["clip", "anim", "animation"];

/// A variant set whose variants are clips.
pub struct Variants {
    prim: String,
    set: String,
    names: Vec<String>,
    pub is_selected: bool,
}

impl Variants {
    /// On the default prim, or else on another prim at the top.
    pub fn find(stage: &Stage, prims: &Prims) -> Option<Self> {
        let default = stage.default_prim().and_then(|path| prims.find(&path));
        default.into_iter().chain(prims.iter().filter(|prim| prim.parent.is_none())).find_map(|prim| {
            let holds_clips = |set: &str| CLIP_SETS.contains(&set.to_lowercase().trim_end_matches('s'));
            let (set, names) =
                prim.variant_sets().into_iter().find(|(set, all)| holds_clips(set) && !all.is_empty())?;
            Some(Self { prim: prim.path.clone(), is_selected: prim.has_selection(&set), set, names })
        })
    }

    pub fn select<'a>(&self, stage: &'a Stage, variant: usize, notes: &mut Notes) -> Result<Prims<'a>> {
        stage.select_variant(&self.prim, &self.set, &self.names[variant])?;
        stage.prims(notes)
    }
}

impl Reader<'_> {
    pub fn read_clips(&mut self, variants: Option<&Variants>, records: &[ClipRecord], stem: &str) -> Result<()> {
        let prims = self.prims;
        self.note_other_variants(variants);
        let bound = self.bound_animations(prims);
        self.read_rest_weights(&bound);
        let record = |variant: &str| records.iter().find(|record| record.variant == variant);
        if let Some(variants) = variants {
            for (index, name) in variants.names.iter().enumerate() {
                let selected = variants.select(self.stage, index, &mut self.notes)?;
                if selected.of_type("Mesh").any(|mesh| prims.find(&mesh.path).is_none()) {
                    self.notes.add("meshes that only some clips have are not read", name);
                }
                let take = self.take(&selected, &self.bound_animations(&selected))?;
                self.add_clip(name, take.keyed_span(), take, record(name))?;
            }
            return Ok(());
        }
        let in_use: HashSet<usize> = bound.iter().flatten().map(|animation| animation.index).collect();
        let has_spare = prims.of_type("SkelAnimation").any(|animation| !in_use.contains(&animation.index));
        let named = if has_spare { self.animations_by_name(&in_use) } else { Vec::new() };
        if named.iter().flat_map(|(_, chosen)| chosen.iter().flatten()).any(|a| !in_use.contains(&a.index)) {
            for (name, animations) in named {
                let take = self.take(prims, &animations)?;
                self.add_clip(&name, take.keyed_span(), take, None)?;
            }
            return Ok(());
        }
        let take = self.take(prims, &bound)?;
        let (keyed, declared) = (take.keyed_span(), self.declared_span());
        if keyed.is_some() || record("").is_some() || take.leaves_rest(&self.scene, &self.rigs) {
            let name = bound.iter().flatten().next().map_or(stem, |animation| animation.name());
            // A range of no length is a default that nobody set.
            let span = keyed.map(|keyed| declared.filter(|[start, end]| start < end).unwrap_or(keyed));
            self.add_clip(name, span, take, record(""))?;
        }
        Ok(())
    }

    fn note_other_variants(&mut self, clips: Option<&Variants>) {
        for prim in self.prims.iter() {
            for (set, names) in prim.variant_sets() {
                if names.len() > 1 && !clips.is_some_and(|clips| clips.prim == prim.path && clips.set == set) {
                    self.notes.add("only the selected variant of a set is read", &set);
                }
            }
        }
    }

    fn declared_span(&self) -> Option<[f64; 2]> {
        Some([self.stage.number("startTimeCode")?, self.stage.number("endTimeCode")?])
    }

    /// For each rig.
    fn bound_animations<'p>(&self, prims: &'p Prims<'p>) -> Vec<Option<&'p Prim<'p>>> {
        let bound = |rig: &Rig| prims.find(&prims.inherited_target(prims.find(&rig.path)?, "skel:animationSource")?);
        self.rigs.iter().map(|rig| bound(rig).filter(|prim| prim.type_name == "SkelAnimation")).collect()
    }

    fn add_clip(&mut self, name: &str, span: Option<[f64; 2]>, take: Take, record: Option<&ClipRecord>) -> Result<()> {
        let codes_per_second = self.stage.codes_per_second();
        // Time codes may also be seconds or ticks.
        let is_frame_rate = |rate: &f64| (6.0..=240.0).contains(rate);
        let frame_rate = Some(codes_per_second).filter(is_frame_rate).or(self.stage.number("framesPerSecond"));
        let mut clip = Clip { name: name.to_owned(), frame_rate, ..Clip::default() };
        if let Some(record) = record.cloned() {
            (clip.name, clip.properties, clip.frame_rate) = (record.name, record.properties, record.frame_rate);
            (clip.start, clip.duration) = (record.start, record.duration);
        }
        let span = span.unwrap_or([clip.start, clip.start + clip.duration].map(|time| time * codes_per_second));
        self.fill_clip(&mut clip, take, span)?;
        self.scene.clips.push(clip);
        Ok(())
    }
}

impl<'a> Reader<'a> {
    /// A clip for each name that animations have, with the one that suits each rig best.
    fn animations_by_name(&mut self, in_use: &HashSet<usize>) -> Vec<(String, Vec<Option<&'a Prim<'a>>>)> {
        let prims = self.prims;
        let (mut groups, mut by_name) = (Vec::<Vec<&Prim>>::new(), BTreeMap::new());
        for animation in prims.of_type("SkelAnimation") {
            let group = *by_name.entry(animation.name()).or_insert(groups.len());
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(animation);
        }
        let mut clips = Vec::new();
        for group in groups {
            let chosen = self.choose(&group);
            let is_chosen = |animation: &Prim| chosen.iter().flatten().any(|known| known.index == animation.index);
            let (used, others): (Vec<&Prim>, Vec<&Prim>) = group.iter().partition(|animation| is_chosen(animation));
            // Rivals of one name, as in `/Walk/Anim` and `/Run/Anim`, are told apart by their parents.
            let parent = |animation: &Prim| animation.parent.map_or("", |parent| prims[parent].name()).to_owned();
            if let Some(first) = used.first() {
                clips.push((if others.is_empty() { first.name().to_owned() } else { parent(first) }, chosen));
            }
            for animation in others {
                let chosen = self.choose(&[animation]);
                if chosen.iter().any(Option::is_some) {
                    clips.push((parent(animation), chosen));
                } else if !in_use.contains(&animation.index) {
                    self.notes.add("an animation that fits no skeleton is not read", animation.name());
                }
            }
        }
        clips
    }

    /// For each rig, the animation with the most of its joints and blend shapes, and of those the nearest.
    fn choose(&self, animations: &[&'a Prim<'a>]) -> Vec<Option<&'a Prim<'a>>> {
        let driven: Vec<_> = animations.iter().map(|prim| (prim.texts("joints"), prim.texts("blendShapes"))).collect();
        let best = |(index, rig): (usize, &Rig)| {
            let tokens: HashSet<_> = self.morphs.iter().filter(|m| m.rig == Some(index)).map(|m| &m.token).collect();
            let scored = animations.iter().zip(&driven).map(|(&prim, (joints, shapes))| {
                let joints = joints.iter().filter(|joint| rig.by_path.contains_key(*joint)).count();
                let fit = joints + shapes.iter().filter(|shape| tokens.contains(shape)).count();
                let nearness = prim.path.split('/').zip(rig.path.split('/')).take_while(|(a, b)| a == b).count();
                ((fit, nearness), prim)
            });
            scored.rev().filter(|((fit, _), _)| *fit > 0).max_by_key(|(score, _)| *score).map(|(_, prim)| prim)
        };
        self.rigs.iter().enumerate().map(best).collect()
    }
}
