use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;
use rigline_scene::{Channel, Curve, Scene, Track, Transform};
use rigline_testing::{Joint, edited, fixture, mutation::assert_survives, placed, skeleton};

use super::*;
use crate::{
    anatomy::{Anatomy, Overrides},
    motion::{clip_of_poses, testing as motion},
};

/// Short in the leg, with its arms down, three spine joints, a twist joint, and feet that hang from the root.
pub(super) const DWARF: [Joint; 16] = [
    ("root", "", [0.0, 0.0, 0.0]),
    ("pelvis", "root", [0.0, 0.5, 0.0]),
    ("spine_1", "pelvis", [0.0, 0.6, 0.0]),
    ("spine_2", "spine_1", [0.0, 0.75, 0.0]),
    ("spine_3", "spine_2", [0.0, 0.9, 0.0]),
    ("head", "spine_3", [0.0, 1.15, 0.0]),
    ("upperarm_l", "spine_3", [0.2, 1.0, 0.0]),
    ("forearm_l", "upperarm_l", [0.35, 0.82, 0.0]),
    ("twist_l", "forearm_l", [0.425, 0.73, 0.0]),
    ("hand_l", "forearm_l", [0.5, 0.64, 0.0]),
    ("thigh_l", "pelvis", [0.12, 0.46, 0.0]),
    ("shin_l", "thigh_l", [0.13, 0.24, 0.01]),
    ("shin_end_l", "shin_l", [0.14, 0.05, 0.0]),
    ("foot_l", "root", [0.14, 0.05, 0.0]),
    ("toe_l", "foot_l", [0.14, 0.0, 0.12]),
    ("ik_hand_l", "root", [0.5, 0.64, 0.0]),
];

pub(super) fn character(scene: &Scene) -> Character<'_> {
    Character::of(scene, &Overrides::default()).unwrap()
}

pub(super) fn node(scene: &Scene, name: &str) -> usize {
    scene.nodes.iter().position(|node| node.name == name && node.is_joint).unwrap()
}

pub(super) fn moved(source: &Scene, clip: &Clip, target: &Scene) -> Retargeted {
    retarget(&character(source), &character(target), std::slice::from_ref(clip), None).unwrap()
}

/// A joint's world matrix on each frame.
pub(super) fn path(scene: &Scene, clip: &Clip, name: &str) -> Vec<DAffine3> {
    clip.frame_times().iter().map(|&time| scene.world(&scene.pose(clip, time))[node(scene, name)]).collect()
}

/// The named joints turn from rest over one second.
pub(super) fn turning(scene: &Scene, turns: &[(&str, DQuat)]) -> Clip {
    let track = |&(name, turn): &(&str, DQuat)| {
        let rest = scene.nodes[node(scene, name)].rest.rotation;
        Track::new(node(scene, name), Channel::Rotation(Curve::linear([0.0, 1.0].into(), vec![rest, turn * rest])))
    };
    Clip { duration: 1.0, tracks: turns.iter().map(track).collect(), ..Clip::default() }
}

fn walker() -> (Scene, Clip) {
    let scene = rigline_testing::biped();
    let anatomy = Anatomy::of(&scene, None).unwrap();
    let clip = clip_of_poses(&scene, &anatomy, &motion::walk(&anatomy, 1.0), motion::RATE);
    (scene, clip)
}

/// The same body, with every joint's axes turned.
pub(super) fn with_other_axes(scene: Scene, turn: DQuat) -> Scene {
    let turned = |node: usize| DAffine3::from_quat(DQuat::IDENTITY.slerp(turn, 1.0 + node as f64 * 0.37).normalize());
    let world = scene.world(&scene.rest_pose());
    edited(scene, |raw| {
        for (index, node) in raw.nodes.iter_mut().enumerate().filter(|(_, node)| node.is_joint) {
            let above = node.parent.map_or(DAffine3::IDENTITY, |parent| world[parent] * turned(parent));
            node.rest = Transform::from_matrix(above.inverse() * world[index] * turned(index));
        }
        for skin in &mut raw.skins {
            let unbinds = skin.joints.iter().zip(&mut skin.inverse_binds);
            unbinds.for_each(|(&joint, unbind)| *unbind = turned(joint).inverse() * *unbind);
        }
    })
}

fn rotation() -> impl Strategy<Value = DQuat> {
    proptest::array::uniform3(-1.0..1.0).prop_map(|axis| DQuat::from_scaled_axis(axis.into()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..ProptestConfig::default() })]

    #[test]
    fn two_rigs_on_one_body_pose_its_mesh_alike(axes in rotation(), arm in rotation(), hips in rotation()) {
        let source = fixture("humanoid");
        let clip = turning(&source, &[("upper_arm_l", arm), ("hips", hips)]);
        let report = moved(&source, &clip, &with_other_axes(fixture("humanoid"), axes)).report;
        prop_assert_eq!(report.method, Method::Exact);
        prop_assert!(report.vertex_distance_metres.unwrap() < 1e-6);
    }

    #[test]
    fn limbs_point_as_the_sources_do_whatever_the_axes_and_the_facing(axes in rotation(), arm in rotation(), elbow in rotation()) {
        let source = rigline_testing::biped();
        let target = placed(with_other_axes(skeleton(&DWARF), axes), FRAC_PI_2, DVec3::splat(3.0), DVec3::X);
        let clip = turning(&source, &[("arm_r", arm), ("elbow_r", elbow), ("chest", elbow)]);
        let result = &moved(&source, &clip, &target).clips[0];
        let bone = |scene, clip, [top, end]: [&str; 2]| path(scene, clip, end)[30].translation - path(scene, clip, top)[30].translation;
        for (from, to) in [(["arm_r", "elbow_r"], ["upperarm_r", "forearm_r"]), (["elbow_r", "hand_r"], ["forearm_r", "hand_r"])] {
            let wanted = DQuat::from_rotation_y(FRAC_PI_2) * bone(&source, &clip, from);
            prop_assert!(wanted.angle_between(bone(&target, result, to)) < 1e-4);
            prop_assert!((bone(&target, result, to).length() - 3.0 * 0.15f64.hypot(0.18)).abs() < 1e-6);
        }
    }
}

#[test]
fn a_walk_gets_the_targets_stride_and_keeps_its_feet_planted() {
    let ((source, clip), target) = (walker(), skeleton(&DWARF));
    let Retargeted { clips, report, notes } = moved(&source, &clip, &target);
    assert!(
        report.method == Method::AcrossBodies && (report.stride_ratio - 0.5).abs() < 0.01 && notes.is_empty(),
        "{notes:?}"
    );
    let gone = |path: Vec<DAffine3>| path[90].translation.z - path[0].translation.z;
    let wanted = gone(path(&source, &clip, "hips")) * report.stride_ratio;
    assert!((gone(path(&target, &clips[0], "pelvis")) - wanted).abs() < 1e-3 && wanted > 0.5);

    let [foot, leg_end] = ["foot_l", "shin_end_l"].map(|name| path(&target, &clips[0], name));
    for place in &foot[30..=48] {
        assert!(place.translation.distance(foot[30].translation.with_y(0.05)) < 1e-3);
    }
    assert!(foot[54].translation.y > 0.08);
    assert!(foot.iter().zip(leg_end).all(|(a, b)| a.translation.distance(b.translation) < 1e-6));
}

#[test]
fn a_twist_joint_takes_its_share_of_the_hands_roll_and_an_ik_target_follows() {
    let (source, target) = (rigline_testing::biped(), skeleton(&DWARF));
    let result = &moved(&source, &turning(&source, &[("hand_l", DQuat::from_rotation_x(1.0))]), &target).clips[0];
    let locals = target.pose(result, 1.0).locals;
    let roll = |name| locals[node(&target, name)].rotation.angle_between(DQuat::IDENTITY);
    assert!((roll("hand_l") - 1.0).abs() < 1e-6 && (roll("twist_l") - 0.5).abs() < 1e-6);
    assert!(path(&target, result, "ik_hand_l")[30].abs_diff_eq(path(&target, result, "hand_l")[30], 1e-6));
}

/// The dwarf with two straight fingers on each hand, palms down.
fn with_fingers() -> Scene {
    let fingers = [
        ("index_1_l", "hand_l", [0.58, 0.64, 0.03]),
        ("index_2_l", "index_1_l", [0.62, 0.64, 0.03]),
        ("index_3_l", "index_2_l", [0.65, 0.64, 0.03]),
        ("middle_1_l", "hand_l", [0.58, 0.64, 0.0]),
        ("middle_2_l", "middle_1_l", [0.62, 0.64, 0.0]),
        ("middle_3_l", "middle_2_l", [0.65, 0.64, 0.0]),
    ];
    skeleton(&[&DWARF[..], &fingers].concat())
}

#[test]
fn fingers_that_the_source_lacks_curl_towards_the_palm_unless_a_map_poses_them() {
    let ((source, clip), target) = (walker(), with_fingers());
    let drop = |clip: &Clip, [hand, tip]: [&str; 2]| {
        -(path(&target, clip, hand)[0].inverse() * path(&target, clip, tip)[0]).translation.y
    };
    let result = moved(&source, &clip, &target);
    for finger in [["hand_l", "index_3_l"], ["hand_r", "middle_3_r"]] {
        assert!((0.02..0.04).contains(&drop(&result.clips[0], finger)), "{}", drop(&result.clips[0], finger));
    }
    let (from, to) = (character(&source), character(&target));
    let mut map = JointMap::guess(&from, &to);
    map.offsets.insert(node(&target, "index_1_l"), DQuat::IDENTITY);
    let posed = retarget(&from, &to, &[clip], Some(&map)).unwrap();
    assert!(drop(&posed.clips[0], ["hand_l", "index_3_l"]).abs() < 1e-6);
}

#[test]
fn a_middle_finger_is_known_by_its_name() {
    let scene = with_fingers();
    let joints = character(&scene).joints;
    assert!(joints.iter().any(|joint| joint.node == node(&scene, "middle_2_l") && joint.is_sure));
}

#[test]
fn a_wrist_of_two_joints_bends_a_hand_of_one() {
    let as_wrist = |name| if name == "hand_l" { "wrist_l" } else { name };
    let mut joints = DWARF.map(|(name, parent, place)| (as_wrist(name), parent, place)).to_vec();
    joints.extend([("hand_l", "wrist_l", [0.53, 0.61, 0.0]), ("hand_slot_l", "hand_l", [0.58, 0.55, 0.0])]);
    let (source, target) = (skeleton(&joints), fixture("humanoid"));
    let result = moved(&source, &turning(&source, &[("hand_l", DQuat::from_rotation_z(0.6))]), &target);
    let hand = path(&target, &result.clips[0], "hand_l");
    let bend = Transform::from_matrix(hand[30] * hand[0].inverse()).rotation;
    assert!(bend.angle_between(DQuat::from_rotation_z(0.6)) < 1e-3, "{bend}");
}

#[test]
fn the_base_of_the_fingers_does_not_bend_the_hand() {
    let fingers = [("finger_base_l", "hand_l", [0.5, 0.64, 0.0]), ("index_1_l", "finger_base_l", [0.55, 0.58, 0.0])];
    let (source, target) = (skeleton(&[&DWARF[..], &fingers].concat()), fixture("humanoid"));
    let result = moved(&source, &turning(&source, &[("finger_base_l", DQuat::from_rotation_z(0.6))]), &target);
    let hand = path(&target, &result.clips[0], "hand_l");
    assert!(hand[30].abs_diff_eq(hand[0], 1e-6));
}

#[test]
fn a_bend_is_spread_over_a_longer_spine() {
    let (source, target) = (rigline_testing::biped(), skeleton(&DWARF));
    let result = &moved(&source, &turning(&source, &[("chest", DQuat::from_rotation_x(0.9))]), &target).clips[0];
    let locals = target.pose(result, 1.0).locals;
    let bends = ["spine_1", "spine_2", "spine_3"].map(|name| locals[node(&target, name)].rotation.to_scaled_axis().x);
    assert!((bends.iter().sum::<f64>() - 0.9).abs() < 1e-6 && bends.iter().all(|&bend| bend > 0.2), "{bends:?}");
}

#[test]
fn the_motion_of_a_root_goes_to_the_targets_root() {
    let (source, target) = (fixture("humanoid"), skeleton(&DWARF));
    let mut clip = turning(&source, &[("root", DQuat::from_rotation_y(1.0))]);
    let travel = Curve::linear([0.0, 1.0].into(), vec![DVec3::ZERO, DVec3::Z * 2.0]);
    clip.tracks.push(Track::new(node(&source, "root"), Channel::Translation(travel)));
    let Retargeted { clips, report, .. } = moved(&source, &clip, &target);
    let wanted = DAffine3::from_rotation_translation(DQuat::from_rotation_y(1.0), DVec3::Z * 2.0 * report.stride_ratio);
    assert!(path(&target, &clips[0], "root")[30].abs_diff_eq(wanted, 1e-6));
}

#[test]
fn a_file_of_animation_that_rests_in_a_pose_still_plays_exactly_on_its_rig() {
    let target = fixture("humanoid");
    let source = edited(target.clone(), |raw| {
        raw.nodes.iter_mut().for_each(|node| (node.mesh, node.skin) = (None, None));
        raw.skins.clear();
        raw.nodes[node(&target, "forearm_l")].rest.rotation *= DQuat::from_rotation_z(1.0);
    });
    let clip = turning(&source, &[("upper_arm_l", DQuat::from_rotation_y(0.5))]);
    let result = moved(&source, &clip, &target);
    assert_eq!(result.report.method, Method::Exact);
    assert!(path(&target, &result.clips[0], "hand_l")[30].abs_diff_eq(path(&source, &clip, "hand_l")[30], 1e-6));
}

#[test]
fn a_source_that_lies_flat_at_rest_and_stands_in_its_clip_is_read_standing() {
    let ((standing, clip), target) = (walker(), skeleton(&DWARF));
    let flat =
        Transform { rotation: DQuat::from_rotation_x(FRAC_PI_2), ..Transform::from_translation(DVec3::Z * 0.95) };
    let lying = edited(standing.clone(), |raw| raw.nodes[node(&standing, "hips")].rest = flat);
    assert!(moved(&lying, &turning(&lying, &[]), &target).notes.mention("so will the target"));
    let [wanted, found] =
        [&standing, &lying].map(|source| path(&target, &moved(source, &clip, &target).clips[0], "hand_l"));
    assert!(wanted.iter().zip(found).all(|(a, b)| a.abs_diff_eq(b, 1e-6)));
}

#[test]
fn a_bvh_clip_with_z_up_is_stood_up() {
    let (standing, target) = (rigline_testing::biped(), skeleton(&DWARF));
    let (hips, tip) = (node(&standing, "hips"), DQuat::from_rotation_x(FRAC_PI_2));
    let lying = edited(standing.clone(), |raw| {
        let rest = &mut raw.nodes[hips].rest;
        (rest.translation, rest.rotation) = (tip * rest.translation, tip * rest.rotation);
        raw.source.format = Some(rigline_scene::Format::Bvh);
    });
    let [wanted, found] = [&standing, &lying].map(|source| {
        let result = moved(source, &turning(source, &[("hand_l", DQuat::from_rotation_z(0.5))]), &target);
        (path(&target, &result.clips[0], "hand_l")[30], result.notes.mention("stood up"))
    });
    assert!(wanted.0.abs_diff_eq(found.0, 1e-6) && found.1 && !wanted.1);
}

#[test]
fn motion_that_the_target_cannot_take_is_reported() {
    let (source, target) = (fixture("humanoid"), skeleton(&DWARF));
    let mut clip = turning(&source, &[("head", DQuat::from_rotation_y(1.0))]);
    assert!(moved(&source, &clip, &target).notes.is_empty());
    let grow = Curve::linear([0.0, 1.0].into(), vec![DVec3::ONE, DVec3::splat(2.0)]);
    let channels = [Channel::Scale(grow.clone()), Channel::Translation(grow)];
    clip.tracks.extend(channels.map(|channel| Track::new(node(&source, "head"), channel)));
    let notes = moved(&source, &clip, &target).notes;
    assert!(notes.mention("scale tracks are dropped") && notes.mention("only turned"));
}

#[test]
fn a_bvh_clip_with_its_hips_at_the_origin_stands_on_the_targets_floor() {
    let source = edited(rigline_testing::biped(), |raw| raw.source.format = Some(rigline_scene::Format::Bvh));
    let (target, lowered) = (skeleton(&DWARF), Curve::linear([0.0].into(), vec![DVec3::ZERO]));
    let mut clip = turning(&source, &[]);
    clip.tracks.push(Track::new(node(&source, "hips"), Channel::Translation(lowered)));
    let toe = path(&target, &moved(&source, &clip, &target).clips[0], "toe_l")[0];
    assert!(toe.translation.y.abs() < 1e-3, "{toe}");
}

#[test]
fn a_written_map_reads_back_whatever_the_names() {
    let names = ["", "a: b, [c]", "no", "左 \"#\"\n", "007"];
    let target = edited(skeleton(&DWARF), |raw| {
        raw.nodes
            .iter_mut()
            .zip(names.iter().cycle())
            .skip(1)
            .take(9)
            .for_each(|(node, name)| node.name = (*name).into());
    });
    let source = rigline_testing::biped();
    let (source, target) = (character(&source), character(&target));
    let guess = JointMap::guess(&source, &target);
    let text = guess.to_yaml(&source, &target);
    let pairs =
        |map: JointMap| map.links.into_iter().map(|link| (link.role, link.source, link.target)).collect::<Vec<_>>();
    assert!(text.contains("# DOUBTFUL"));
    assert_eq!(pairs(JointMap::parse(&text, &source, &target).unwrap()), pairs(guess));
}

#[test]
fn any_two_bodies_give_a_sound_clip_or_a_refusal() {
    let scenes = ["humanoid", "quadruped", "bird", "insect", "fish", "snake", "lamp"].map(fixture);
    let (characters, mut accepted) = (scenes.each_ref().map(character), 0);
    for (source, target) in characters.iter().flat_map(|source| characters.iter().map(move |target| (source, target))) {
        let clip = [turning(source.scene, &[("head", DQuat::from_rotation_y(0.5))])];
        accepted += usize::from(retarget(source, target, &clip, None).is_ok());
        // A map is obeyed even where a guess is refused.
        let forced = retarget(source, target, &clip, Some(&JointMap::guess(source, target))).unwrap();
        target.scene.clone().set_clip(forced.clips[0].clone()).unwrap();
    }
    assert_eq!(accepted, scenes.len() + 2, "each with itself, and the fish with the snake");
}

#[test]
fn a_damaged_map_gives_a_clip_or_an_error() {
    let (source, target) = (skeleton(&DWARF), placed(skeleton(&DWARF), 0.0, DVec3::new(1.0, 2.0, 1.0), DVec3::ZERO));
    let clips = [Clip { duration: 0.1, ..turning(&source, &[("thigh_l", DQuat::from_rotation_x(0.5))]) }];
    let (source, target) = (character(&source), character(&target));
    let sound = "version: 1\njoints:\n\
        - {role: hips, source: [pelvis], target: [pelvis]}\n\
        - {role: spine, source: [spine_1, spine_3], target: [spine_1, spine_2, spine_3]}\n\
        - {role: left_thigh, source: [thigh_l], target: [thigh_l]}\n\
        - {role: left_shin, source: [shin_l], target: [shin_l]}\n\
        - {role: left_foot, source: [foot_l], target: [foot_l]}\n\
        - {role: left_forearm, source: [forearm_l], target: [forearm_l]}\n\
        - {role: other, source: [hand_r, head], target: [head]}\n";
    assert_survives(sound.as_bytes(), |bytes| {
        let map = JointMap::parse(&rigline_scene::decode_text(bytes)?, &source, &target)?;
        retarget(&source, &target, &clips, Some(&map))
    });
}
