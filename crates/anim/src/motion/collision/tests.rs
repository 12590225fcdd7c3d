use glam::{DQuat, DVec3};
use rigline_scene::Scene;
use rigline_testing::{biped, fixture};

use super::*;
use crate::{
    anatomy::{Anatomy, Role},
    motion::{BodyPose, clip_of_poses, rotate},
};

struct Body {
    scene: Scene,
    anatomy: Anatomy,
    shape: BodyShape,
}

impl Body {
    fn of(scene: Scene) -> Self {
        let anatomy = Anatomy::of(&scene, None).unwrap();
        Self { shape: BodyShape::of(&scene, &anatomy).unwrap(), anatomy, scene }
    }

    /// Each named joint is rotated in the world, by an axis times radians.
    fn posed(&self, rotations: &[(&str, DVec3)]) -> BodyPose {
        let mut pose = BodyPose::at_rest(&self.anatomy);
        for &(name, rotation) in rotations {
            let point = self.anatomy.points.iter().position(|point| self.scene.nodes[point.node].name == name);
            rotate(&self.anatomy, &mut pose, point.unwrap(), DQuat::from_scaled_axis(rotation));
        }
        pose
    }

    fn deepest(&self, pose: &BodyPose) -> Option<Overlap> {
        let overlaps = self.shape.limbs.iter().filter_map(|limb| self.shape.deepest_overlap(limb, pose));
        overlaps.max_by(|a, b| a.depth.total_cmp(&b.depth))
    }

    /// The lowest vertex of the whole mesh, above the floor.
    fn mesh_height(&self, pose: &BodyPose) -> f64 {
        let clip = clip_of_poses(&self.scene, &self.anatomy, std::slice::from_ref(pose), 30.0);
        let [low, _] = crate::extent(&self.scene, &self.scene.pose(&clip, 0.0)).unwrap();
        self.anatomy.to_body.transform_point3(low).y - self.shape.floor
    }
}

#[test]
fn no_fixture_overlaps_itself_at_rest_and_a_bare_skeleton_never_does() {
    for name in ["humanoid", "quadruped", "bird", "insect", "fish", "snake", "lamp"] {
        let body = Body::of(fixture(name));
        assert!(body.shape.is_skinned && body.deepest(&body.posed(&[])).is_none(), "{name}");
    }
    let bare = Body::of(biped());
    assert!(!bare.shape.is_skinned && bare.deepest(&bare.posed(&[("arm_l", DVec3::Z * -2.0)])).is_none());
}

#[test]
fn an_arm_is_found_in_the_trunk_and_in_the_head_however_the_body_lies() {
    let body = Body::of(fixture("humanoid"));
    for hips in [DVec3::ZERO, DVec3::new(1.0, 2.0, 0.5)] {
        let swung = |radians: f64| body.deepest(&body.posed(&[("upper_arm_l", DVec3::Z * radians), ("hips", hips)]));
        assert!(swung(-1.3).is_none());
        for (radians, inside) in [(-1.9, Role::Spine), (2.0, Role::Head)] {
            let overlap = swung(radians).unwrap();
            assert!(overlap.inside == inside && overlap.depth > 0.03, "{overlap:?}");
        }
    }
}

#[test]
fn the_shape_is_as_low_as_the_mesh() {
    let body = Body::of(fixture("humanoid"));
    for step in 0..12 {
        let hips = DVec3::new(0.55, 0.1, 0.2) * f64::from(step);
        let pose = body.posed(&[("shin_l", DVec3::X), ("forearm_r", DVec3::Y), ("hips", hips)]);
        assert!((body.shape.height(&pose, body.shape.floor) - body.mesh_height(&pose)).abs() < 0.006, "at {step}");
    }
}

#[test]
fn an_arm_swings_out_of_the_body_and_a_held_hand_stays() {
    let body = Body::of(fixture("humanoid"));
    for radians in [-1.85, 1.9] {
        let pose = body.posed(&[("upper_arm_l", DVec3::Z * radians)]);
        let [mut free, mut held] = [vec![pose.clone()], vec![pose.clone()]];
        keep_arms_out(&body.anatomy, &body.shape, &mut free, 30.0, |_, _| 0.0);
        keep_arms_out(&body.anatomy, &body.shape, &mut held, 30.0, |_, _| 1.0);
        assert!(body.deepest(&free[0]).is_none_or(|overlap| overlap.depth < 0.003));
        let wrist = body.shape.arms().next().unwrap().chain.end;
        assert!(held[0].positions[wrist].distance(pose.positions[wrist]) < 1e-9);
    }
}

#[test]
fn a_tail_and_paws_are_lifted_onto_the_floor() {
    let body = Body::of(fixture("quadruped"));
    let mut poses = [body.posed(&[("tail_1", DVec3::X * -1.0)])];
    poses[0].shift(DVec3::NEG_Y * 0.08);
    assert!(body.shape.tail[0].1.height(&poses[0], body.shape.floor) < -0.03);
    lift_limbs(&body.anatomy, &body.shape, body.shape.floor, &mut poses, 30.0);
    assert!(body.mesh_height(&poses[0]) > -0.008);
}
