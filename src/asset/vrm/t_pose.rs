//! A humanoid in the pose that VRM calls for: standing, with its legs together and its arms straight out.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};
use rigline_anim::anatomy::{Character, Overrides};
use rigline_base::error::{Error, Result};
use rigline_gltf::vrm::Vrm;
use rigline_scene::{Pose, Scene, Transform};

use super::bones::{self, FINGERS, SIDES};

const CORRECT_ROLES: &str = "see what `rigline inspect` finds, and correct it in an anatomy file";

pub struct TPose<'a> {
    scene: &'a Scene,
    /// The node of each bone, by its name in VRM.
    pub bones: BTreeMap<String, usize>,
    pub pose: Pose,
    pub world: Vec<DAffine3>,
    /// Takes the body's forward direction to +Z.
    pub to_vrm: DQuat,
    /// The world height of the floor under the body as it rests in its file.
    pub floor: f64,
    /// How far above the floor its ankles stand.
    pub ankle_height: f64,
}

impl<'a> TPose<'a> {
    pub fn of(scene: &'a Scene, overrides: &Overrides) -> Result<Self> {
        let (character, vrm) = (Character::of(scene, overrides)?, Vrm::of(scene));
        let forward = character.anatomy.forward();
        let mut bones = bones::assign(&character.roles());
        let mut pose = scene.rest_pose();
        match &vrm {
            // The roles do not tell a chest from any other joint of the spine.
            Some(vrm) if vrm.bones.values().all(|node| bones.values().any(|known| known == node)) => {
                let is_required =
                    |name: &String| bones::all().iter().any(|bone| bone.is_required && bone.name == *name);
                bones.retain(|name, _| is_required(name));
                bones.extend(vrm.bones.clone());
            }
            Some(_) => {}
            None => pose.locals.clone_from(&character.locals),
        }
        if let Some(bone) = bones::all().iter().find(|bone| bone.is_required && !bones.contains_key(&bone.name)) {
            return Err(Error::new(format!("VRM is for humanoids, and this rig has no {}", bone.role), CORRECT_ROLES));
        }
        let (world, floor) = (scene.world(&pose), character.anatomy.floor);
        let to_vrm = DQuat::from_rotation_y(-forward.x.atan2(forward.z));
        let mut t_pose = Self { scene, bones, pose, world, to_vrm, floor, ankle_height: 0.0 };
        t_pose.ankle_height = t_pose.lowest_ankle(&t_pose.world) - floor;
        if vrm.is_none() {
            t_pose.straighten();
        }
        Ok(t_pose)
    }

    pub fn lowest_ankle(&self, world: &[DAffine3]) -> f64 {
        world[self.bones["leftFoot"]].translation.y.min(world[self.bones["rightFoot"]].translation.y)
    }

    /// From the world to that of VRM, in which the body faces +Z and stands at a height of 0.
    pub fn placement(&self) -> Transform {
        let floor = self.lowest_ankle(&self.world) - self.ankle_height;
        Transform { rotation: self.to_vrm, ..Transform::from_translation(DVec3::NEG_Y * floor) }
    }

    /// The name of the nearest bone above `name` that this body has.
    pub fn parent(&self, name: &str) -> Option<&'static str> {
        let all = bones::all();
        let first = all.iter().find(|bone| bone.name == name)?.parent;
        let above = std::iter::successors(first, |&bone| all[bone].parent).map(|bone| all[bone].name.as_str());
        above.into_iter().find(|name| self.bones.contains_key(*name))
    }

    fn straighten(&mut self) {
        let left = self.to_vrm.inverse() * DVec3::X;
        for (side, prefix) in SIDES {
            let mut links = vec![["UpperArm", "LowerArm"].map(String::from), ["LowerArm", "Hand"].map(String::from)];
            links.push(["Hand", "MiddleProximal"].map(String::from));
            for finger in &FINGERS[1..] {
                let pairs = [["Proximal", "Intermediate"], ["Intermediate", "Distal"]];
                links.extend(pairs.map(|pair| pair.map(|part| format!("{finger}{part}"))));
            }
            for link in links {
                if let [Some(from), Some(to)] = link.map(|name| self.bones.get(&format!("{prefix}{name}")).copied()) {
                    self.rotate(from, arc(self.between(from, to), left * side.sign()));
                }
            }
            // The foot keeps its sole on the floor as the leg comes under the hip.
            let [hip, foot] = ["UpperLeg", "Foot"].map(|name| self.bones[&format!("{prefix}{name}")]);
            let leg = self.between(hip, foot);
            let inwards = arc(leg, leg.reject_from_normalized(left));
            self.rotate(hip, inwards);
            self.rotate(foot, inwards.inverse());
        }
    }

    fn between(&self, from: usize, to: usize) -> DVec3 {
        self.world[to].translation - self.world[from].translation
    }

    /// `rotation` is in the world, about the node itself.
    fn rotate(&mut self, node: usize, rotation: DQuat) {
        let above = self.scene.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| self.world[parent]);
        let in_parent = Transform::from_matrix(above.inverse() * DAffine3::from_quat(rotation) * above).rotation;
        self.pose.locals[node].rotation = in_parent * self.pose.locals[node].rotation;
        self.world = self.scene.world(&self.pose);
    }
}

/// The shortest rotation between two directions, or none if one has no length.
fn arc(from: DVec3, to: DVec3) -> DQuat {
    from.try_normalize()
        .zip(to.try_normalize())
        .map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}
