//! Files as they come from packs and from capture.

use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;
use rigline_scene::{BlendShape, Channel, Curve, Interpolation, Node, Scene, Track, Transform};
use rigline_testing::{edited, fixture, placed, skeleton};

use super::{
    tests::{DWARF, character, moved, node, path, turning, with_other_axes},
    *,
};
use crate::{
    anatomy::{Anatomy, Findings, Limb, LimbKind, Segment, Side},
    motion::{clip_of_poses, testing as motion},
};

fn without_mesh(scene: Scene) -> Scene {
    edited(scene, |raw| {
        raw.nodes.iter_mut().for_each(|node| (node.mesh, node.skin) = (None, None));
        raw.skins.clear();
    })
}

/// The scene with `clip`, resting in the frame at `time`.
fn resting_in(scene: Scene, clip: &Clip, time: f64) -> Scene {
    let locals = scene.pose(clip, time).locals;
    edited(scene, |raw| {
        raw.nodes.iter_mut().zip(locals).for_each(|(node, local)| node.rest = local);
        raw.clips = vec![clip.clone()];
    })
}

/// A walk with the arms down and the elbows bent, turned by `yaw`.
fn walk(scene: &Scene, yaw: f64) -> Clip {
    let anatomy = Anatomy::of(scene, None).unwrap();
    let mut poses = motion::walk(&anatomy, 1.0);
    let point = |name: &str| scene.nodes.iter().position(|n| n.name == name).and_then(|node| anatomy.point_of(node));
    for (frame, pose) in poses.iter_mut().enumerate() {
        for (side, sign) in [("l", 1.0), ("r", -1.0)] {
            let hang =
                DQuat::from_rotation_x(sign * 0.4 * (frame as f64 * 0.21).cos()) * DQuat::from_rotation_z(-1.3 * sign);
            for (bone, rotation) in [("upper_arm", hang), ("forearm", hang * DQuat::from_rotation_y(-0.7 * sign))] {
                let Some(top) = point(&format!("{bone}_{side}")) else { continue };
                (0..pose.turns.len()).filter(|&p| anatomy.tree.is_under(p, top)).for_each(|p| pose.turns[p] = rotation);
            }
        }
        pose.turn(DQuat::from_rotation_y(yaw));
    }
    clip_of_poses(scene, &anatomy, &poses, motion::RATE)
}

/// The same body with each joint's Y along its bone, as Blender and Mixamo have it.
fn with_bone_axes(scene: Scene) -> Scene {
    let world = scene.world(&scene.rest_pose());
    let aimed = |node: usize| {
        let bone = scene.children(node).first().map(|&child| world[child].translation - world[node].translation);
        world[node] * DAffine3::from_quat(crate::motion::swing(DVec3::Y, bone.unwrap_or(DVec3::Y)))
    };
    let aimed: Vec<DAffine3> = (0..world.len()).map(aimed).collect();
    edited(without_mesh(scene), |raw| {
        for (node, &matrix) in raw.nodes.iter_mut().zip(&aimed) {
            node.rest = Transform::from_matrix(node.parent.map_or(matrix, |parent| aimed[parent].inverse() * matrix));
        }
    })
}

/// How far apart the joints of one name get, in metres and in radians.
fn gap([a, b]: [(&Scene, &Clip); 2], names: &[&str]) -> [f64; 2] {
    let pairs = names.iter().flat_map(|name| path(a.0, a.1, name).into_iter().zip(path(b.0, b.1, name)));
    let pairs = pairs.map(|(a, b)| [a, b].map(Transform::from_matrix));
    pairs.fold([0.0; 2], |[metres, angle], [a, b]| {
        [a.translation.distance(b.translation).max(metres), a.rotation.angle_between(b.rotation).max(angle)]
    })
}

const LIMB_ENDS: [&str; 5] = ["hand_l", "hand_r", "foot_l", "toe_r", "head"];

fn holding(scene: Scene, name: &str, is_joint: bool) -> Scene {
    let parent = Some(node(&scene, "hand_r"));
    let rest = Transform::from_translation(DVec3::X * -0.1);
    edited(scene, |raw| raw.nodes.push(Node { name: name.into(), parent, rest, is_joint, ..Node::default() }))
}

fn stepped<T>(values: Vec<T>) -> Curve<T> {
    Curve { times: [0.0, 0.5].into(), values, interpolation: Interpolation::Step }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..ProptestConfig::default() })]

    #[test]
    fn a_clip_is_exact_on_its_own_character_whatever_it_rests_in(yaw in -3.0..3.0, time in 0.0..3.0, has_mesh: bool) {
        let target = holding(fixture("humanoid"), "rifle", true);
        let mut clip = walk(&target, yaw);
        let slide = Curve::linear([0.0, 3.0].into(), vec![DVec3::Y, DVec3::Z]);
        clip.tracks.retain(|track| track.node != node(&target, "rifle"));
        clip.tracks.push(Track::new(node(&target, "rifle"), Channel::Translation(slide)));
        let longer = edited(without_mesh(target.clone()), |raw| raw.nodes[node(&target, "shin_l")].rest.translation.y -= 0.006);
        let source = resting_in(if has_mesh { target.clone() } else { longer }, &clip, time);
        let result = moved(&source, &clip, &target);
        prop_assert_eq!(result.report.method, Method::Exact);
        let [metres, angle] = gap([(&source, &clip), (&target, &result.clips[0])], &[&LIMB_ENDS[..], &["rifle"]].concat());
        prop_assert!(metres < 1e-5 && angle < 1e-4, "{metres} m, {angle}");
    }

    #[test]
    fn a_posed_file_moves_another_body_as_the_proper_file_does(yaw in -3.0..3.0, time in 0.0..3.0, kind in 0..3) {
        let proper = [fixture, |name: &str| without_mesh(fixture(name)), |name: &str| with_bone_axes(fixture(name))];
        let (proper, target) = (proper[kind as usize]("humanoid"), skeleton(&DWARF));
        let clip = walk(&proper, yaw);
        let posed = resting_in(proper.clone(), &clip, time);
        prop_assert_eq!(character(&posed).rests_in_a_pose(), kind > 0);
        let source = character(&posed).unposed().unwrap();
        let found = retarget(&source, &character(&target), &posed.clips, None).unwrap().clips.remove(0);
        let wanted = moved(&proper, &clip, &target).clips.remove(0);
        let [metres, angle] = gap([(&target, &wanted), (&target, &found)], &LIMB_ENDS);
        prop_assert!(metres < 0.04 && angle < 0.15, "{metres} m, {angle}");
    }
}

#[test]
fn a_side_on_stance_with_a_twisted_chest_is_rebuilt_square() {
    let proper = with_bone_axes(fixture("humanoid"));
    let [x, y] = [DQuat::from_rotation_x, DQuat::from_rotation_y];
    let stance =
        [("hips", y(0.9)), ("spine", y(-0.3)), ("chest", y(-0.3)), ("upper_arm_l", x(1.0)), ("forearm_r", x(1.9))];
    let mut clip = turning(&proper, &stance);
    crate::edit::trim_start(&mut clip, 27);
    let posed = resting_in(proper.clone(), &clip, 0.0);
    let (rebuilt, proper) = (character(&posed).unposed().unwrap(), character(&proper));
    assert_eq!(rebuilt.roles(), proper.roles());
    for joint in &proper.joints {
        assert!(rebuilt.position(joint.node).distance(proper.position(joint.node)) < 0.07, "{}", joint.role);
    }
}

#[test]
fn a_posed_animal_gets_a_symmetric_reference_on_the_floor() {
    let proper = with_bone_axes(fixture("quadruped"));
    let clip = walk(&proper, 0.8);
    let posed = resting_in(proper.clone(), &clip, 0.75);
    let (rebuilt, proper) = (character(&posed).unposed().unwrap(), character(&proper));
    assert_eq!(rebuilt.roles(), proper.roles());
    assert!(rebuilt.anatomy.forward().z > 0.999 && (rebuilt.anatomy.floor - proper.anatomy.floor).abs() < 0.02);
    let misses = rebuilt.anatomy.points.iter().zip(&proper.anatomy.points).map(|(a, b)| a.rest.distance(b.rest));
    assert!(misses.fold(0.0, f64::max) < 0.1);
}

#[test]
fn a_true_rest_pose_is_left_alone_though_a_clip_starts_in_it() {
    for name in ["humanoid", "quadruped", "bird", "insect", "fish", "snake"] {
        let bare = without_mesh(fixture(name));
        let scene = resting_in(bare.clone(), &turning(&bare, &[("head", DQuat::from_rotation_y(1.0))]), 0.0);
        assert!(!character(&scene).rests_in_a_pose(), "{name}");
    }
}

#[test]
fn a_borrowed_pose_is_the_true_one_and_other_skeletons_lend_none() {
    let proper = with_bone_axes(fixture("humanoid"));
    let posed = resting_in(proper.clone(), &walk(&proper, 1.0), 2.2);
    let giant = placed(proper.clone(), 0.0, DVec3::splat(2.0), DVec3::ZERO);
    let [posed, proper, giant] = [&posed, &proper, &giant].map(character);
    assert!(posed.has_skeleton_of(&proper) && !posed.has_skeleton_of(&giant));
    for lender in [&proper, &giant] {
        let borrowed = posed.in_pose_of(lender).unwrap();
        assert!(borrowed.world.iter().zip(&proper.world).all(|(a, b)| a.abs_diff_eq(*b, 1e-6)));
    }
    assert!(posed.in_pose_of(&character(&fixture("humanoid"))).unwrap_err().cause.contains("different axes"));
    assert!(posed.in_pose_of(&character(&fixture("bird"))).unwrap_err().cause.contains("lacks"));
}

#[test]
fn steps_and_splines_hold_between_the_frames_and_props_come_along() {
    let source = holding(fixture("humanoid"), "sword", false);
    let (sword, turn) = (source.nodes.len() - 1, DQuat::from_rotation_z(1.0));
    let slopes = Interpolation::Cubic(vec![[DQuat::from_xyzw(9.0, 0.0, 0.0, 0.0); 2]; 2]);
    let spline = Curve { times: [0.0, 1.0].into(), values: vec![DQuat::IDENTITY, turn], interpolation: slopes };
    let mut clip = turning(&source, &[("head", turn)]);
    clip.tracks.extend([
        Track::new(node(&source, "upper_arm_r"), Channel::Rotation(stepped(vec![DQuat::IDENTITY, turn]))),
        Track::new(node(&source, "forearm_r"), Channel::Rotation(spline)),
        Track::new(sword, Channel::Translation(stepped(vec![DVec3::ZERO, DVec3::Y]))),
    ]);
    let rest = source.world(&source.rest_pose())[sword];
    let turned = edited(with_other_axes(source.clone(), DQuat::from_rotation_x(0.5)), |_| ());
    let hand = turned.world(&turned.rest_pose())[node(&turned, "hand_r")];
    let turned = edited(turned, |raw| raw.nodes[sword].rest = Transform::from_matrix(hand.inverse() * rest));
    for target in [&source, &turned] {
        let result = moved(&source, &clip, target);
        assert!(result.notes.is_empty(), "{:?}", result.notes);
        for time in (0..240).map(|step| f64::from(step) / 240.0) {
            let [wanted, found] =
                [(&source, &clip), (target, &result.clips[0])].map(|(s, c)| s.world(&s.pose(c, time))[sword]);
            assert!(wanted.abs_diff_eq(found, 1e-5), "at {time} s");
        }
    }
}

#[test]
fn shapes_go_by_their_plain_names_and_curves_come_along() {
    let with_shapes = |names: &[&str]| {
        let shape = |name: &&str| BlendShape { name: (*name).into(), ..BlendShape::default() };
        let scene = edited(fixture("humanoid"), |raw| {
            raw.meshes[0].shapes = names.iter().map(shape).collect();
            raw.meshes[0]
                .surfaces
                .iter_mut()
                .for_each(|surface| surface.shapes = vec![Default::default(); names.len()]);
        });
        (scene.nodes.iter().position(|node| node.mesh.is_some()).unwrap(), scene)
    };
    let (mesh, source) = with_shapes(&["face:blendShape1.Smile", "Blink.L", "jawOpen"]);
    let (_, target) = with_shapes(&["bs.JawOpen", "Frown.L", "Smile"]);
    let mut clip = turning(&source, &[]);
    let ramp = |end: f64| Curve::linear([0.0, 1.0].into(), vec![0.0, end]);
    clip.tracks
        .extend((0..3).map(|shape| Track::new(mesh, Channel::Weight { shape, curve: ramp(shape as f64 + 1.0) })));
    let contact = Channel::Property { name: "FootDown".into(), component: None, curve: ramp(1.0) };
    clip.tracks.push(Track::new(node(&source, "root"), contact.clone()));
    let result = moved(&source, &clip, &target);
    assert_eq!(target.pose(&result.clips[0], 1.0).weights[mesh], [3.0, 0.0, 1.0]);
    assert!(result.clips[0].tracks.iter().any(|track| track.channel == contact));
    assert_eq!(result.notes.iter().map(|note| note.first.as_deref()).collect::<Vec<_>>(), [Some("Blink.L")]);
}

#[test]
fn a_map_adds_its_offsets_on_one_body_and_on_two() {
    let source = fixture("humanoid");
    let clips = [turning(&source, &[("hips", DQuat::from_rotation_y(std::f64::consts::PI))])];
    for scale in [1.0, 2.0] {
        let target =
            placed(with_other_axes(source.clone(), DQuat::from_rotation_x(0.5)), 0.0, DVec3::splat(scale), DVec3::ZERO);
        let (from, to) = (character(&source), character(&target));
        let text = JointMap::guess(&from, &to).to_yaml(&from, &to) + "offsets:\n  upper_arm_l: [0, 0, 30]\n";
        let result = retarget(&from, &to, &clips, Some(&JointMap::parse(&text, &from, &to).unwrap())).unwrap();
        assert_eq!(result.report.method == Method::Exact, scale == 1.0);
        let [shoulder, hand] =
            ["upper_arm_l", "hand_l"].map(|name| path(&target, &result.clips[0], name)[30].translation);
        assert!((hand - shoulder).normalize().distance(DVec3::new(-0.866, 0.5, 0.0)) < 0.01, "{}", hand - shoulder);
    }
}

#[test]
fn capture_with_no_bone_lengths_or_no_skin_moves_a_body_as_a_whole_file_does() {
    let (whole, target) = (without_mesh(fixture("humanoid")), skeleton(&DWARF));
    let mut clip = walk(&whole, 0.0);
    let bones = (0..whole.nodes.len()).filter(|&index| whole.nodes[index].is_joint && index > node(&whole, "hips"));
    let length =
        |bone: usize| Channel::Translation(Curve::linear([0.0].into(), vec![whole.nodes[bone].rest.translation]));
    clip.tracks.extend(bones.clone().map(|bone| Track::new(bone, length(bone))));
    let whole = edited(whole.clone(), |raw| raw.clips = vec![clip.clone()]);
    let collapsed = edited(whole.clone(), |raw| bones.for_each(|bone| raw.nodes[bone].rest.translation = DVec3::ZERO));
    let skinless = edited(whole.clone(), |raw| raw.nodes.iter_mut().for_each(|node| node.is_joint = false));
    let wanted = moved(&whole, &clip, &target).clips.remove(0);
    for source in [collapsed, skinless] {
        let found = moved(&source, &clip, &target).clips.remove(0);
        assert!(gap([(&target, &wanted), (&target, &found)], &LIMB_ENDS)[0] < 1e-6);
    }
}

#[test]
fn a_skeleton_that_wears_only_a_shirt_keeps_its_legs_and_its_floor() {
    let whole = fixture("humanoid");
    let (hips, chest) = (node(&whole, "hips"), node(&whole, "chest"));
    for lists_all_joints in [true, false] {
        let shirt = edited(whole.clone(), |raw| {
            let worn = |joint: usize| joint == chest || whole.ancestors(chest).any(|above| above == joint);
            let skin = &mut raw.skins[0];
            let kept = skin.joints.iter().position(|&joint| joint == chest).unwrap() as u32;
            for surface in &mut raw.meshes[0].surfaces {
                surface.positions.iter_mut().for_each(|position| position.y = position.y.clamp(0.9, 1.4));
                let weights =
                    (0..surface.positions.len()).map(|_| [rigline_scene::Influence { joint: kept, weight: 1.0 }]);
                surface.influences = weights.collect();
            }
            if !lists_all_joints {
                skin.joints.truncate(kept as usize + 1);
                skin.inverse_binds.truncate(kept as usize + 1);
                raw.nodes.iter_mut().enumerate().for_each(|(index, node)| node.is_joint = worn(index));
            }
        });
        let found = Findings::of(&character(&shirt));
        assert_eq!(found.feet, ["foot_l", "foot_r"]);
        assert!(found.floor_metres < 0.03);
        let roles = character(&shirt).roles();
        assert_eq!([&roles[&Role::Hips], &roles[&Role::Head]], [&[hips], &[node(&whole, "head")]]);
    }
}

#[test]
fn whatever_comes_before_a_thigh_is_the_pelvis() {
    for before in ["buttock_l", "socle_l"] {
        let scene = skeleton(&[
            ("hip", "", [0.0, 0.9, 0.0]),
            ("chest", "hip", [0.0, 1.3, 0.0]),
            ("head", "chest", [0.0, 1.6, 0.0]),
            (before, "hip", [0.09, 0.94, 0.01]),
            ("thigh_l", before, [0.09, 0.92, -0.01]),
            ("shin_l", "thigh_l", [0.09, 0.5, 0.0]),
            ("foot_l", "shin_l", [0.09, 0.05, -0.05]),
        ]);
        let (roles, leg) = (character(&scene).roles(), Limb { kind: LimbKind::Leg, side: Side::Left });
        let joints = [Role::Pelvis(Side::Left), Role::Limb(leg, Segment::Upper), Role::Limb(leg, Segment::Lower)];
        assert_eq!(joints.map(|role| &*scene.nodes[roles[&role][0]].name), [before, "thigh_l", "shin_l"]);
    }
}
