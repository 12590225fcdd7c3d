//! Brings one point of a body to a goal: by its limb, then by the trunk, and then by the hips over planted feet.

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, Character, JointNames, LimbKind, Role, Segment},
    motion::{BodyPose, Foot, IkChain, hold_foot, rotate, swing},
};
use rigline_base::error::{Error, Result};

const ROUNDS: usize = 60;
/// In radians, for all the joints of a trunk together.
const MOST_BEND: f64 = 1.5;
/// In body sizes: how far the hips move over the floor. They sink by up to this share of their height.
const MOST_SWAY: f64 = 0.1;
const MOST_CROUCH: f64 = 0.55;
/// A limb is stretched to this share of its range before the body helps.
const COMFORT: f64 = 0.97;

pub struct Reacher {
    pub point: usize,
    limb: Option<IkChain>,
    /// The joints above the limb that may bend.
    trunk: Vec<usize>,
    /// The feet that stay where they are.
    feet: Vec<Foot>,
}

impl Reacher {
    /// `name` is a role, or else a joint.
    pub fn of(character: &Character, name: &str) -> Result<Self> {
        let (anatomy, mut feet) = (&character.anatomy, Foot::all(&character.anatomy));
        let point = find(character, name)?;
        let leg = feet.iter().position(|foot| foot.sole.contains(&point)).map(|leg| feet.remove(leg).chain());
        let limb = leg.or_else(|| arm(character, point));
        let carries_feet = |joint: usize| feet.iter().any(|foot| anatomy.tree.is_under(foot.hip, joint));
        let may_bend = |&joint: &usize| match joint {
            _ if leg.is_some() || anatomy.points[joint].is_twist => false,
            0 => feet.len() == 2,
            _ => !carries_feet(joint),
        };
        let trunk = anatomy.tree.lineage(limb.map_or(point, |limb| limb.top)).skip(1).filter(may_bend).collect();
        Ok(Self { point, limb, trunk, feet })
    }

    /// The pose that comes nearest.
    pub fn reaching(&self, anatomy: &Anatomy, from: &BodyPose, goal: DVec3) -> BodyPose {
        let (mut pose, mut swayed) = (from.clone(), DVec3::ZERO);
        let (top, range) =
            self.limb.map_or((self.point, 0.0), |limb| (limb.top, COMFORT * limb.range(&from.positions)));
        let goal = goal + self.limb.map_or(DVec3::ZERO, |limb| from.positions[limb.end] - from.positions[self.point]);
        let gap = |pose: &BodyPose| {
            pose.positions[top].move_towards(goal, range).distance(goal)
                * (goal - pose.positions[top]).normalize_or_zero()
        };
        // What does not stand on feet is an arm or a stalk, and bends as far as it has to.
        let mut left = if self.feet.is_empty() { f64::MAX } else { MOST_BEND };
        for _ in 0..ROUNDS {
            for &joint in &self.trunk {
                let lever = pose.positions[top] - pose.positions[joint];
                let (axis, angle) = swing(lever, lever + gap(&pose)).to_axis_angle();
                // A short lever gains little, and would spend the bend of all the others.
                let angle = (angle * (3.0 * lever.length()).min(1.0) / (self.trunk.len() + 1) as f64).min(left);
                rotate(anatomy, &mut pose, joint, DQuat::from_axis_angle(axis, angle));
                left -= angle;
            }
            if !self.feet.is_empty() {
                let wanted = swayed + 0.2 * gap(&pose);
                let height = wanted.y.clamp(-MOST_CROUCH * from.positions[0].y.max(0.0), 0.0);
                let allowed = wanted.with_y(0.0).clamp_length_max(MOST_SWAY).with_y(height);
                pose.shift(allowed - swayed);
                swayed = allowed;
            }
        }
        self.hold_feet(anatomy, &mut pose, from);
        self.limb.iter().for_each(|limb| _ = limb.reach(anatomy, &mut pose, goal));
        pose
    }

    /// Puts the other feet back as they were.
    pub fn hold_feet(&self, anatomy: &Anatomy, pose: &mut BodyPose, before: &BodyPose) {
        for foot in &self.feet {
            hold_foot(anatomy, foot, pose, before.positions[foot.ankle]);
            foot.chain().rotate_extremity(anatomy, pose, before.turns[foot.ankle] * pose.turns[foot.ankle].inverse());
        }
    }
}

fn find(character: &Character, name: &str) -> Result<usize> {
    let anatomy = &character.anatomy;
    let mut ends: Vec<(Role, usize)> = Vec::new();
    for (joint, point) in character.joints.iter().filter_map(|joint| Some((joint, anatomy.point_of(joint.node)?))) {
        match joint.role {
            Role::Head | Role::Limb(_, Segment::Extremity) => ends.insert(0, (joint.role, point)),
            // A limb with no hand or foot has the end of its last bone for one.
            Role::Limb(limb, Segment::Lower) => {
                let end = anatomy.tree.leaves().find(|&end| anatomy.tree.is_under(end, point));
                ends.extend(end.map(|end| (Role::Limb(limb, Segment::Extremity), end)));
            }
            _ => {}
        }
    }
    let role = name.replace([' ', '-'], "_").parse::<Role>().ok();
    let of_role = ends.iter().find(|(own, _)| Some(*own) == role).map(|&(_, point)| point);
    let of_name = || anatomy.point_of(JointNames::of(character.scene).node(name, "").ok()?);
    of_role.or_else(of_name).ok_or_else(|| {
        let mut roles: Vec<String> = ends.iter().map(|(role, _)| format!("`{role}`, ")).collect();
        roles.sort();
        roles.dedup();
        Error::usage(
            format!("the rig has no `{name}` to reach with"),
            format!("name {}a joint of its body", roles.concat() + if roles.is_empty() { "" } else { "or " }),
        )
    })
}

/// The arm or wing that ends in `end`.
fn arm(character: &Character, end: usize) -> Option<IkChain> {
    let anatomy = &character.anatomy;
    let above = |wanted: Segment| {
        let has_role = |point: usize| {
            let joint = character.joints.iter().find(|joint| joint.node == anatomy.points[point].node);
            joint.is_some_and(|joint| matches!(joint.role, Role::Limb(limb, segment) if segment == wanted && limb.kind < LimbKind::Leg))
        };
        anatomy.tree.lineage(end).skip(1).filter(|&point| has_role(point)).last()
    };
    let (top, hinge) = (above(Segment::Upper)?, above(Segment::Lower));
    // The hand turns with the forearm, as it would not if it were kept pointing.
    Some(IkChain { top, hinge, end, has_extremity: false, hinge_side: None, straight_side: DVec3::NEG_Z })
}
