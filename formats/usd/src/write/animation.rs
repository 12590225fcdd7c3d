//! Clips.
//!
//! A prim's own opinion is stronger than a variant's. So whatever any clip drives has no value on its prim, and each
//! variant has its rest value as well as its samples.

use glam::{DAffine3, DQuat};
use rigline_scene::{Channel, Clip, Interpolation, Scene, Transform, UniqueNames};

use super::{
    Writer,
    clock::{Clock, Measured, samples},
    motion::{Motion, NodeCurves},
    names, sampled,
    tree::{op_values, set_transform},
};
use crate::{
    layer::{Attribute, Prim, Type},
    record::ClipRecord,
};

/// A stage has one rate. Other clips keep their timing, on time codes that need not be whole.
pub fn stage_rate(scene: &Scene) -> f64 {
    scene.clips.first().map_or(Clip::DEFAULT_FRAME_RATE, Clip::rate)
}

impl Writer<'_> {
    pub fn rate(&self) -> f64 {
        stage_rate(self.scene)
    }

    pub fn write_clips(&mut self) -> Vec<ClipRecord> {
        let skel_roots = self.skel_roots();
        let (clips, mut root) = (&self.scene.clips, std::mem::take(&mut self.root));
        let (rate, lifted) = (self.rate(), self.lift_sampled(&mut root));
        let wanted: Vec<&str> =
            clips.iter().map(|clip| if clip.name.is_empty() { "clip" } else { &clip.name }).collect();
        let names = names::claim_all(&mut UniqueNames::default(), &wanted);
        let has_variants = clips.len() > 1;
        let is_moved = |&node: &usize| self.paths[node].is_some() && self.is_animated(node);
        let moved: Vec<usize> = (0..self.paths.len()).filter(is_moved).collect();
        if clips.is_empty() {
            self.write_clip(&Motion::new(&Clip::default()), "rest", rate, &[], &mut root);
            self.write_extents(&skel_roots, &Clip::default(), rate, &mut root);
        }
        for (index, (motion, name)) in self.motions.iter().zip(&names).enumerate() {
            self.note_renamed(&motion.clip.name);
            self.note_resampling(motion.clip);
            let mut variant = Prim::default();
            let holder = if has_variants { &mut variant } else { &mut root };
            self.write_clip(motion, name, rate, &moved, holder);
            self.write_extents(&skel_roots, &self.with_caches.clips[index], rate, holder);
            sampled::put_back(&lifted, std::mem::take(&mut self.sampled[index]), holder);
            if has_variants {
                let mut variant = variant.into_children().pop().unwrap_or_default();
                variant.name = name.clone();
                root.at(&self.top).variants.push(variant);
            }
        }
        let span = |clip: &Clip| [0.0, clip.duration].map(|time| Clock::new(clip, rate).code(time));
        if let Some([start, end]) = clips.iter().map(span).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) {
            let times = [
                ("startTimeCode", start),
                ("endTimeCode", end),
                ("timeCodesPerSecond", rate),
                ("framesPerSecond", rate),
            ];
            root.metadata.extend(times.map(|(name, value)| (name, Type::DOUBLE.numbers([value]))));
        }
        self.root = root;
        let record = |(clip, name): (&Clip, String)| ClipRecord {
            variant: if has_variants { name } else { String::new() },
            name: clip.name.clone(),
            frame_rate: clip.frame_rate,
            start: clip.start,
            duration: clip.duration,
            properties: clip.properties.clone(),
        };
        clips.iter().zip(names).map(record).collect()
    }

    fn note_resampling(&mut self, clip: &Clip) {
        fn is_bent<T: Measured>(curve: &rigline_scene::Curve<T>) -> bool {
            curve.interpolation != Interpolation::Linear && curve.values.iter().any(|value| *value != curve.values[0])
        }
        let any_bent = clip.tracks.iter().any(|track| match &track.channel {
            Channel::Translation(curve) | Channel::Scale(curve) => is_bent(curve),
            Channel::Rotation(curve) => is_bent(curve),
            Channel::Weight { curve, .. } | Channel::Property { curve, .. } => is_bent(curve),
            Channel::Setting { .. } => false,
        });
        if any_bent {
            self.notes.add("stepped and cubic keys become linear samples that follow them", &clip.name);
        }
    }

    /// `moved` are the prims' nodes that any clip moves.
    fn write_clip(&mut self, motion: &Motion, name: &str, rate: f64, moved: &[usize], root: &mut Prim) {
        let clock = || Clock::new(motion.clip, rate);
        for &node in moved {
            let (curves, rest) = (motion.of(node), self.scene.nodes[node].rest);
            let attributes = set_transform(root.at(&self.path_of(Some(node))), rest);
            // Each operation has samples of its own.
            let alone = [
                curves.translation.map(|curve| NodeCurves { translation: Some(curve), ..NodeCurves::default() }),
                curves.rotation.map(|curve| NodeCurves { rotation: Some(curve), ..NodeCurves::default() }),
                curves.scale.map(|curve| NodeCurves { scale: Some(curve), ..NodeCurves::default() }),
            ];
            for (op, curves) in alone.into_iter().enumerate().filter_map(|(op, curves)| Some((op, curves?))) {
                let mut clock = clock();
                clock.add_node(curves);
                sample_op(
                    &mut attributes[op],
                    op,
                    clock.ticks().into_iter().map(|(t, code)| (code, curves.at(t, rest))),
                );
            }
        }
        for rig in 0..self.skeletons.len() {
            let mut animation = Prim::default();
            self.animate_joints(rig, motion, clock(), &mut animation);
            self.animate_shapes(rig, motion, clock(), &mut animation);
            if !animation.attributes.is_empty() {
                let skeleton = &self.skeletons[rig].path;
                let path = self.names.claim(skeleton, name);
                root.define(&path, "SkelAnimation").attributes = animation.attributes;
                root.at(skeleton).relationships.push(("skel:animationSource".to_owned(), vec![path]));
            }
        }
        self.animate_properties(motion, rate, root);
        for (node, path) in &self.carried {
            self.carry(*node, motion, clock(), root.at(path));
        }
    }

    /// Moves a prim that lies beside a skeleton as one of its joints moves.
    fn carry(&self, node: usize, motion: &Motion, mut clock: Clock, prim: &mut Prim) {
        let is_joint = |node: &usize| self.rigs.slots[*node].is_some();
        let chain: Vec<usize> = [node].into_iter().chain(self.scene.ancestors(node)).take_while(is_joint).collect();
        let place = |local: &dyn Fn(usize, Transform) -> Transform| {
            let outwards = chain.iter().map(|&node| local(node, self.scene.nodes[node].rest).matrix());
            Transform::from_matrix(outwards.fold(DAffine3::IDENTITY, |inner, outer| outer * inner))
        };
        let attributes = set_transform(prim, place(&|_, rest| rest));
        if chain.iter().any(|node| motion.nodes.contains_key(node)) {
            clock.add_frames();
            let key = |(time, code)| (code, place(&|node, rest| motion.of(node).at(time, rest)));
            let keys: Vec<_> = clock.ticks().into_iter().map(key).collect();
            attributes
                .iter_mut()
                .enumerate()
                .for_each(|(op, attribute)| sample_op(attribute, op, keys.iter().copied()));
        }
    }
}

fn sample_op(attribute: &mut Attribute, op: usize, keys: impl Iterator<Item = (f64, Transform)>) {
    let mut before = DQuat::IDENTITY;
    attribute.samples = samples(keys.map(|(code, key)| {
        before = key.rotation * key.rotation.dot(before).signum();
        (code, std::mem::take(&mut op_values(Transform { rotation: before, ..key })[op]))
    }));
}
