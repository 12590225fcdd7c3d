//! The clips of any humanoid as a VRM animation.
//!
//! Players read only the rotations of the humanoid bones and the position of the hips. So the file gets a skeleton of
//! just those bones, with no rotation or scale at rest, and whatever moved above or between them is baked in.

use std::collections::{BTreeMap, HashSet};

use glam::{DQuat, DVec3};
use rigline_anim::anatomy::Role;
use rigline_base::error::{Error, Result};
use rigline_gltf::vrm::{Vrm, VrmKind};
use rigline_scene::{Channel, Clip, Curve, Imported, Node, Notes, RawScene, Scene, Track, Transform};

use super::{bones, expressions, t_pose::TPose};

/// The share of the hips' height by which a bone may stray before that is worth a warning.
const MOST_STRAY: f64 = 0.03;

pub fn holdable(scene: &Scene, t_pose: &TPose, main_clip: Option<&str>) -> Result<Imported> {
    if scene.clips.is_empty() {
        return Err(Error::new("a VRM animation needs a clip, and there is none", "write the avatar as .vrm"));
    }
    let (skeleton, mut notes) = (BoneTree::new(t_pose), Notes::default());
    let bones = skeleton.nodes.iter().map(|node| node.name.clone()).zip(0..).collect();
    let mut vrm = Vrm { bones, ..Vrm::new(VrmKind::Animation) };
    let mut raw = RawScene { nodes: skeleton.nodes.clone(), properties: scene.properties.clone(), ..<_>::default() };
    let mut clips: Vec<&Clip> = scene.clips.iter().collect();
    clips.sort_by_key(|clip| Some(clip.name.as_str()) != main_clip);
    for clip in clips {
        let mut baked = skeleton.bake(scene, clip, t_pose, &mut notes);
        for (name, curve) in expressions::of_blend_shapes(scene, clip) {
            let node = *vrm.expression_nodes.entry(name).or_insert_with_key(|name| {
                raw.nodes.push(Node { name: name.clone(), ..Node::default() });
                raw.nodes.len() - 1
            });
            baked.tracks.push(Track::new(node, Channel::Translation(curve)));
        }
        skeleton.note_lost_motion(scene, clip, &mut notes);
        raw.clips.push(baked);
    }
    if !(scene.meshes.is_empty() && scene.cameras.is_empty()) {
        notes.add("meshes, materials and cameras are left out: a VRM animation holds only motion", "");
    }
    if let [first, _, ..] = &raw.clips[..] {
        notes.add("most VRM players play only a file's first clip; --split-clips writes a file for each", &first.name);
    }
    vrm.declare_animation(&mut raw, scene);
    Ok(Imported { scene: Scene::new(raw, &mut notes)?, notes })
}

struct BoneTree {
    /// The hips come first.
    nodes: Vec<Node>,
    /// The scene's node behind each.
    sources: Vec<usize>,
}

impl BoneTree {
    fn new(t_pose: &TPose) -> Self {
        let (mut skeleton, mut places) = (Self { nodes: Vec::new(), sources: Vec::new() }, BTreeMap::new());
        let position = |node: usize| t_pose.placement().matrix().transform_point3(t_pose.world[node].translation);
        // The standard moves eyes by a gaze, and not as bones.
        for bone in bones::all().iter().filter(|bone| !matches!(bone.role, Role::Eye(_))) {
            let Some(&source) = t_pose.bones.get(&bone.name) else { continue };
            let parent = t_pose.parent(&bone.name).map(|parent| places[parent]);
            let origin = parent.map_or(DVec3::ZERO, |parent: usize| position(skeleton.sources[parent]));
            let rest = Transform::from_translation(position(source) - origin);
            places.insert(bone.name.as_str(), skeleton.nodes.len());
            skeleton.nodes.push(Node { name: bone.name.clone(), parent, rest, is_joint: true, ..Node::default() });
            skeleton.sources.push(source);
        }
        skeleton
    }

    fn bake(&self, scene: &Scene, clip: &Clip, t_pose: &TPose, notes: &mut Notes) -> Clip {
        let (times, count) = (clip.frame_times(), self.nodes.len());
        let from_t_pose: Vec<_> = self.sources.iter().map(|&source| t_pose.world[source].inverse()).collect();
        let (mut hips, mut locals) = (Vec::new(), vec![Vec::<DQuat>::new(); count]);
        let (mut rotations, mut positions) = (vec![DQuat::IDENTITY; count], vec![DVec3::ZERO; count]);
        let (mut lowest_sole, mut stray) = (f64::MAX, (0.0, 0));
        for &time in times.iter() {
            let world = scene.world(&scene.pose(clip, time));
            for (bone, (node, &source)) in self.nodes.iter().zip(&self.sources).enumerate() {
                let rotation = Transform::from_matrix(world[source] * from_t_pose[bone]).rotation;
                let wanted = t_pose.to_vrm * world[source].translation;
                rotations[bone] = t_pose.to_vrm * rotation * t_pose.to_vrm.inverse();
                positions[bone] = node.parent.map_or(wanted, |p| positions[p] + rotations[p] * node.rest.translation);
                let local = node.parent.map_or(DQuat::IDENTITY, |p| rotations[p].inverse()) * rotations[bone];
                let sign = locals[bone].last().map_or(local.w, |before| before.dot(local)).signum();
                locals[bone].push(local * sign);
                if positions[bone].distance(wanted) > stray.0 {
                    stray = (positions[bone].distance(wanted), source);
                }
            }
            hips.push(positions[0]);
            lowest_sole = lowest_sole.min(t_pose.lowest_ankle(&world) - t_pose.ankle_height);
        }
        if stray.0 > MOST_STRAY * self.nodes[0].rest.translation.y {
            notes.add("joints that slide or stretch only rotate in a VRM animation", &scene.nodes[stray.1].name);
        }
        // Capture often rests with its hips at the origin, and plays on a floor at zero.
        let floor = if (lowest_sole - t_pose.floor).abs() < lowest_sole.abs() { t_pose.floor } else { 0.0 };
        hips.iter_mut().for_each(|position| position.y -= floor);

        let rotation = |(bone, values)| Track::new(bone, Channel::Rotation(Curve::linear(times.clone(), values)));
        let mut tracks = vec![Track::new(0, Channel::Translation(Curve::linear(times.clone(), hips)))];
        tracks.extend(locals.into_iter().enumerate().map(rotation));
        let (name, properties) = (clip.name.clone(), clip.properties.clone());
        Clip { name, duration: clip.duration, frame_rate: Some(clip.rate()), tracks, properties, ..Clip::default() }
    }

    fn note_lost_motion(&self, scene: &Scene, clip: &Clip, notes: &mut Notes) {
        let baked: HashSet<usize> = self.sources.iter().flat_map(|&node| scene.ancestors(node).chain([node])).collect();
        let mut said = HashSet::new();
        for Track { node, channel, .. } in &clip.tracks {
            let is_lost = match channel {
                Channel::Translation(curve) | Channel::Scale(curve) => {
                    !baked.contains(node) && curve.values.iter().any(|value| !value.abs_diff_eq(curve.values[0], 1e-4))
                }
                Channel::Rotation(curve) => {
                    !baked.contains(node)
                        && curve.values.iter().any(|value| value.angle_between(curve.values[0]) > 1e-2)
                }
                Channel::Weight { .. } => false,
                _ => true,
            };
            if is_lost && said.insert(node) {
                notes.add("motion that VRM has no bone or expression for is dropped", &scene.nodes[*node].name);
            }
        }
    }
}
