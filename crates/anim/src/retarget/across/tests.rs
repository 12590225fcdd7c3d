//! Contacts between the fixtures and copies of them with other proportions, measured on the whole skinned mesh.

use glam::{DQuat, DVec3};
use rigline_scene::{Clip, Scene};
use rigline_testing::{edited, fixture, reshaped, without_toes};

use super::Transfer;
use crate::{
    anatomy::{Anatomy, Character, Overrides, lowest},
    motion::{
        BodyPose, Playback, clip_of_poses,
        collision::BodyShape,
        rotate,
        testing::{RATE, Walker},
    },
    retarget::JointMap,
};

/// A clip on its rig.
struct Played {
    scene: Scene,
    clip: Clip,
}

impl Played {
    /// Holds one pose, which lies on the floor. Each named joint is rotated in the world, and its twin as a mirror shows.
    fn holding(scene: Scene, rotations: &[(&str, DVec3)]) -> Self {
        let anatomy = Anatomy::of(&scene, None).unwrap();
        let mut pose = BodyPose::at_rest(&anatomy);
        for &(name, rotation) in rotations {
            let point = anatomy.points.iter().position(|point| scene.nodes[point.node].name == name).unwrap();
            rotate(&anatomy, &mut pose, point, DQuat::from_scaled_axis(rotation));
            if let Some(twin) = anatomy.points[point].twin.filter(|&twin| twin != point) {
                rotate(&anatomy, &mut pose, twin, DQuat::from_scaled_axis(rotation * DVec3::new(1.0, -1.0, -1.0)));
            }
        }
        let keyed = |pose: &BodyPose| clip_of_poses(&scene, &anatomy, &vec![pose.clone(); 4], RATE);
        let height = Self { scene: scene.clone(), clip: keyed(&pose) }.lowest("hips", 0.0);
        pose.shift(anatomy.to_body.transform_vector3(DVec3::NEG_Y * height));
        Self { clip: keyed(&pose), scene }
    }

    fn without_mesh(self) -> Self {
        let scene =
            edited(self.scene, |raw| raw.nodes.iter_mut().for_each(|node| (node.mesh, node.skin) = (None, None)));
        Self { scene, ..self }
    }

    fn onto(&self, scene: Scene) -> Self {
        let [source, target] = [&self.scene, &scene].map(|scene| Character::of(scene, &Overrides::default()).unwrap());
        let clip = Transfer::new(&source, &target, &JointMap::guess(&source, &target)).clip(&self.clip);
        Self { scene, clip }
    }

    fn node(&self, name: &str) -> usize {
        self.scene.nodes.iter().position(|node| node.name == name && node.is_joint).unwrap()
    }

    fn place(&self, joint: &str) -> DVec3 {
        self.scene.world(&self.scene.pose(&self.clip, 0.0))[self.node(joint)].translation
    }

    /// The vertices that a joint, or one below it, moves most.
    fn vertices(&self, joint: &str, time: f64) -> Vec<DVec3> {
        let (scene, top, pose) = (&self.scene, self.node(joint), self.scene.pose(&self.clip, time));
        let node = scene.nodes.iter().position(|node| node.skin.is_some()).unwrap();
        let mut found = Vec::new();
        for (surface, places) in scene.meshes[0].surfaces.iter().zip(scene.deform(node, &pose, &scene.world(&pose))) {
            for (influences, place) in surface.influences.iter().zip(places) {
                let strongest = influences.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap();
                let owner = scene.skins[0].joints[strongest.joint as usize];
                found.extend((owner == top || scene.ancestors(owner).any(|above| above == top)).then_some(place));
            }
        }
        found
    }

    fn lowest(&self, joint: &str, time: f64) -> f64 {
        lowest(&self.vertices(joint, time))
    }

    /// From the right hand's skin to the left's, across the body. It is negative if they pass through each other.
    fn hand_gap(&self) -> f64 {
        let nearest = |hand, side: f64| self.vertices(hand, 0.0).iter().map(|v| v.x * side).fold(f64::MAX, f64::min);
        nearest("hand_l", 1.0) + nearest("hand_r", -1.0)
    }

    fn arm_depth(&self) -> f64 {
        let anatomy = Anatomy::of(&self.scene, None).unwrap();
        let (shape, playback) =
            (BodyShape::of(&self.scene, &anatomy).unwrap(), Playback::new(&self.scene, &anatomy, &self.clip));
        let overlaps = shape.arms().filter_map(|arm| shape.deepest_overlap(arm, &playback.poses[0]));
        playback.metres(overlaps.map(|overlap| overlap.depth).fold(0.0, f64::max))
    }
}

fn humanoid() -> Scene {
    fixture("humanoid")
}

/// With each shoulder `wider` metres farther out, and upper arms that are `longer`.
fn with_arms(wider: f64, longer: f64) -> Scene {
    reshaped(humanoid(), |place| {
        let out = wider * (place.x.abs() / 0.175).min(1.0) + longer * ((place.x.abs() - 0.2) / 0.22).clamp(0.0, 1.0);
        place + DVec3::X * place.x.signum() * out * ((place.y - 0.9) / 0.2).clamp(0.0, 1.0)
    })
}

fn big_headed() -> Scene {
    let chin = DVec3::Y * 1.43;
    reshaped(humanoid(), |place| if place.y > chin.y { chin + (place - chin) * 2.2 } else { place })
}

#[test]
fn soles_with_no_toe_joint_stay_on_the_floor() {
    let walker = Walker::on(humanoid());
    let walk = Played { clip: walker.walk(1.0, |_, _| ()), scene: walker.scene };
    let on_tiptoe = || Played::holding(humanoid(), &[("foot_l", DVec3::X * 0.7), ("toe_l", DVec3::X * -0.7)]);
    for source in [walk, on_tiptoe(), on_tiptoe().without_mesh()] {
        let result = source.onto(without_toes(reshaped(humanoid(), |place| place * DVec3::new(1.0, 0.8, 1.6))));
        for &time in result.clip.frame_times().iter() {
            assert!(result.lowest("hips", time).abs() < 0.012, "{} at {time}", result.lowest("hips", time));
        }
    }
}

#[test]
fn hands_that_meet_do_so_on_other_shoulders_and_do_not_cross() {
    let palms_in = ("hand_l", DVec3::X * -1.57);
    let clap = Played::holding(
        humanoid(),
        &[palms_in, ("upper_arm_l", DVec3::Y * -1.56), ("forearm_l", DVec3::Y * -0.67), ("hand_l", DVec3::Y * 0.66)],
    );
    assert!(clap.hand_gap().abs() < 0.03, "{}", clap.hand_gap());
    for wider in [0.1, -0.05] {
        let gap = clap.onto(with_arms(wider, 0.0)).hand_gap();
        assert!((gap - clap.hand_gap()).abs() < 0.015, "{gap} and {}", clap.hand_gap());
    }
}

#[test]
fn hands_that_hold_one_thing_keep_their_distance_and_hands_at_the_sides_do_not() {
    let span = |played: &Played| played.place("hand_l").distance(played.place("hand_r"));
    let grip = Played::holding(humanoid(), &[("upper_arm_l", DVec3::Y * -1.0), ("forearm_l", DVec3::Y * -1.0)]);
    assert!(grip.hand_gap() > 0.15 && (span(&grip.onto(with_arms(0.1, 0.0))) - span(&grip)).abs() < 0.03);
    let standing = Played::holding(humanoid(), &[("upper_arm_l", DVec3::Z * -1.3)]);
    assert!(span(&standing.onto(with_arms(0.1, 0.0))) > span(&standing) + 0.18);
}

#[test]
fn a_push_up_keeps_hands_and_feet_on_the_floor_with_longer_or_shorter_arms() {
    let arms = [("upper_arm_l", DVec3::new(0.0, -1.57, 0.0)), ("upper_arm_l", DVec3::X * 0.4)];
    let push_up = || Played::holding(humanoid(), &[arms[0], arms[1], ("hips", DVec3::X * 1.19)]);
    assert!(["hand_l", "foot_l"].iter().all(|part| push_up().lowest(part, 0.0) < 0.03));
    for source in [push_up(), push_up().without_mesh()] {
        for longer in [0.15, -0.12] {
            let result = source.onto(with_arms(0.0, longer));
            let heights = ["hand_l", "foot_r"].map(|part| result.lowest(part, 0.0));
            assert!(heights.iter().all(|height| (-0.005..0.03).contains(height)), "{heights:?} for {longer}");
        }
    }
}

#[test]
fn a_big_head_is_not_buried_in_a_handstand_or_on_its_back() {
    let handstand = [("upper_arm_l", DVec3::Z * 1.4), ("hips", DVec3::Z * 3.1)];
    let lying = [("upper_arm_l", DVec3::Z * -1.2), ("hips", DVec3::X * -1.57)];
    for rotations in [handstand, lying] {
        let result = Played::holding(humanoid(), &rotations).onto(big_headed());
        assert!(result.lowest("hips", 0.0).abs() < 0.025, "{}", result.lowest("hips", 0.0));
    }
}

#[test]
fn arms_stay_out_of_a_big_head_and_a_wide_trunk() {
    let wide = reshaped(humanoid(), |place| {
        let is_belly = (0.9..1.22).contains(&place.y);
        if is_belly { place * DVec3::new(1.8, 1.0, 1.8) } else { place }
    });
    for (radians, target) in [(1.4, big_headed()), (-1.35, wide)] {
        let rotations = [("upper_arm_l", DVec3::Z * radians)];
        assert!(Played::holding(target.clone(), &rotations).arm_depth() > 0.05);
        assert!(Played::holding(humanoid(), &rotations).onto(target).arm_depth() < 0.005);
    }
}

#[test]
fn a_tail_and_a_neck_that_rest_differently_take_the_sources_direction() {
    let bent = |place: DVec3, pivot: DVec3, radians| pivot + DQuat::from_rotation_x(radians) * (place - pivot);
    let other = reshaped(fixture("quadruped"), |place| match place {
        _ if place.z < -0.25 && place.y > 0.25 => bent(place, DVec3::new(0.0, 0.36, -0.23), 1.0),
        _ if place.y > 0.4 && place.z > 0.21 => place + DVec3::new(0.0, 0.08, -0.06),
        _ => place,
    });
    let source = Played::holding(fixture("quadruped"), &[("tail_2", DVec3::Y * 0.4)]);
    let (at_rest, result) = (Played::holding(other.clone(), &[]), source.onto(other));
    for [base, tip] in [["tail_1", "tail_tip"], ["neck", "head"]] {
        let [wanted, resting, found] =
            [&source, &at_rest, &result].map(|played| played.place(tip) - played.place(base));
        assert!(wanted.angle_between(resting) > 0.5 && wanted.angle_between(found) < 0.03, "{tip}");
    }
}
