//! Any humanoid as a VRM 1.0 avatar.

use std::{
    collections::{BTreeMap, HashSet},
    mem::discriminant,
    path::Path,
};

use glam::DAffine3;
use rigline_base::error::{Error, Result};
use rigline_gltf::vrm::{ShapeWeight, Vrm, VrmKind};
use rigline_scene::{Channel, Curve, Imported, Node, Notes, RawScene, Scene, Track, Transform};

use super::t_pose::TPose;

/// In metres and radians, how far a body may be from VRM's pose and place before it counts as moved.
const SLACK: f64 = 5e-3;

/// `None` for a scene that is an avatar already. `kind` is what it came as.
pub fn holdable<'a>(
    scene: &'a Scene,
    kind: Option<VrmKind>,
    t_pose: impl FnOnce() -> Result<TPose<'a>>,
    path: &Path,
) -> Result<Option<Imported>> {
    if scene.meshes.is_empty() {
        return Err(Error::new("a VRM avatar needs a mesh, and there is none", "write the motion alone as .vrma"));
    }
    if matches!(kind, Some(VrmKind::OldAvatar | VrmKind::Avatar)) {
        return Ok(None);
    }
    let (mut t_pose, mut notes, mut raw) = (t_pose()?, Notes::default(), scene.clone().into_raw());
    skip_limb_carriers(scene, &mut t_pose.bones);
    check_bones(scene, &t_pose)?;
    if set_rest_pose(&mut raw, &t_pose.pose.locals) {
        notes.add("the avatar rests in a T-pose, as VRM requires; its skin and clips are unchanged", "");
    }
    let placement = t_pose.placement();
    if !placement.matrix().abs_diff_eq(DAffine3::IDENTITY, SLACK) {
        let root = raw.nodes.len();
        raw.nodes.iter_mut().for_each(|node| node.parent = node.parent.or(Some(root)));
        raw.nodes.push(Node { name: "Avatar".into(), rest: placement, ..Node::default() });
        notes.add("a node `Avatar` is added, so that the body faces +Z and stands on the floor as VRM requires", "");
    }
    let mut vrm = Vrm { bones: t_pose.bones, ..Vrm::new(VrmKind::Avatar) };
    for (node, mesh) in scene.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.mesh?))) {
        for (shape, about) in scene.meshes[mesh].shapes.iter().enumerate().filter(|(_, shape)| !shape.name.is_empty()) {
            vrm.expressions.entry(about.name.clone()).or_default().shapes.push(ShapeWeight {
                node,
                shape,
                weight: 1.0,
            });
        }
    }
    vrm.declare_avatar(&mut raw, &path.file_stem().unwrap_or_default().to_string_lossy());
    notes
        .add("the avatar's author is `unknown`, and its licence lets nobody else use it; set both in a VRM editor", "");
    Ok(Some(Imported { scene: Scene::new(raw, &mut notes)?, notes }))
}

/// A 3ds Max Biped hangs its arms from its neck and its legs from its first spine joint. As VRM allows other joints
/// between its bones, those two are left out of the map.
fn skip_limb_carriers(scene: &Scene, bones: &mut BTreeMap<String, usize>) {
    let carries = |bone: &str, limb: &str| scene.ancestors(bones[limb]).any(|above| bones.get(bone) == Some(&above));
    let (has_arms, has_legs) = (carries("neck", "leftUpperArm"), carries("spine", "leftUpperLeg"));
    if has_arms {
        bones.remove("neck");
    }
    for (lower, upper) in [("spine", "chest"), ("chest", "upperChest")].into_iter().filter(|_| has_legs) {
        let joint = bones.remove(upper);
        bones.extend(joint.map(|joint| (lower.to_owned(), joint)));
    }
}

/// Players refuse an avatar whose bones hang otherwise than the standard's, or are mirrored.
fn check_bones(scene: &Scene, t_pose: &TPose) -> Result<()> {
    let nodes: HashSet<usize> = t_pose.bones.values().copied().collect();
    for (name, &node) in &t_pose.bones {
        let (joint, parent) = (&scene.nodes[node].name, t_pose.parent(name).map(|parent| t_pose.bones[parent]));
        let refusal = |cause| Err(Error::new(cause, "change the rig in the program that made it, or write .glb"));
        if let Some(parent) = parent.filter(|_| scene.ancestors(node).find(|above| nodes.contains(above)) != parent) {
            return refusal(format!("VRM needs the joint `{joint}` to hang from `{}`", scene.nodes[parent].name));
        } else if t_pose.pose.locals[node].scale.min_element() <= 0.0 {
            return refusal(format!("the joint `{joint}` has a negative scale, which VRM forbids"));
        }
    }
    Ok(())
}

/// Returns whether the pose visibly changed. A clip that relied on a joint's old rest value now states it.
fn set_rest_pose(scene: &mut RawScene, locals: &[Transform]) -> bool {
    let (mut old_values, mut has_changed) = (Vec::new(), false);
    for (index, (node, &new)) in scene.nodes.iter_mut().zip(locals).enumerate() {
        let old = std::mem::replace(&mut node.rest, new);
        has_changed |= !old.matrix().abs_diff_eq(new.matrix(), SLACK);
        let channels = [
            (old.translation != new.translation).then(|| Channel::Translation(held(old.translation))),
            (old.rotation != new.rotation).then(|| Channel::Rotation(held(old.rotation))),
            (old.scale != new.scale).then(|| Channel::Scale(held(old.scale))),
        ];
        old_values.extend(channels.into_iter().flatten().map(|channel| Track::new(index, channel)));
    }
    for clip in &mut scene.clips {
        let key = |track: &Track| (track.node, discriminant(&track.channel));
        let driven: HashSet<_> = clip.tracks.iter().map(key).collect();
        clip.tracks.extend(old_values.iter().filter(|track| !driven.contains(&key(track))).cloned());
    }
    has_changed
}

fn held<T: rigline_scene::KeyValue>(value: T) -> Curve<T> {
    Curve::linear([0.0].into(), vec![value])
}
