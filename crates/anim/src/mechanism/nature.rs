//! Whether a rig is an object or a creature. To nail a creature to the floor is the worse mistake.

use rigline_scene::Scene;

use super::names::{Hint, is_called, is_object_noun};
use crate::anatomy::{
    Anatomy, RestSkin, bounds, is_generated,
    lexicon::{Name, Word},
    words,
};

/// No machine has joints of these names.
const LIVING: [Word; 8] = [Word::Hips, Word::Eye, Word::Ear, Word::Chin, Word::Leg, Word::Toe, Word::Fin, Word::Thumb];
const LIVING_WORDS: &str = "spine torso abdomen thorax tentacle beak tongue eyelid eyebrow";
/// An aeroplane or a lamp may have these.
const LIFELIKE: [Word; 4] = [Word::Tail, Word::Wing, Word::Neck, Word::Foot];
const MACHINE_WORDS: &str = "hinge axle turntable swivel barrel rudder cover branch stem stalk";
const WORKINGS: &str = "open opening close closing shut spin spinning toggle press";
/// A rig of more joints that has a `chest` has it in its trunk.
const MOST_CHEST_JOINTS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Creature,
    /// It has what may be legs, wings or a tail.
    Lifelike,
    Unknown,
    Object,
}

impl Nature {
    pub fn of(scene: &Scene, anatomy: &Anatomy) -> Self {
        let Anatomy { points, legs, overrides, tree, .. } = anatomy;
        if let Some(is_object) = overrides.object.or((!overrides.parts.is_empty()).then_some(true)) {
            return if is_object { Self::Object } else { Self::Creature };
        }
        let name = |point: usize| scene.nodes[points[point].node].name.as_str();
        let joints: Vec<&str> = (0..points.len()).filter(|&point| points[point].tip.is_none()).map(name).collect();
        let names = Name::read_all(joints.iter().copied());
        let has = |parts: &[Word]| names.iter().any(|name| name.has_any(parts));
        let has_roles = overrides.roles.values().any(|role| role.is_part());
        if has_roles || has(&LIVING) || joints.iter().any(|joint| is_called(joint, LIVING_WORDS)) {
            return Self::Creature;
        }
        let is_wheel = |foot: usize| tree.lineage(foot).any(|point| Hint::of(name(point)) == Some(Hint::Axle));
        if has(&LIFELIKE) || legs.iter().any(|leg| !is_wheel(leg.foot)) {
            return Self::Lifelike;
        }
        let is_in_body = |&joint: &usize| anatomy.point_of(joint).is_some();
        let skinned =
            scene.nodes.iter().filter(|node| node.skin.is_some_and(|s| scene.skins[s].joints.iter().any(is_in_body)));
        let is_plain = !has(&[Word::Head]);
        let is_noun = |word: &String| match word.as_str() {
            "chest" => joints.len() <= MOST_CHEST_JOINTS,
            "lid" => is_plain,
            word => is_object_noun(word),
        };
        let is_telling = |name: &str| words(name).iter().any(is_noun) || is_called(name, MACHINE_WORDS);
        let is_named = joints.iter().copied().chain(skinned.map(|node| node.name.as_str())).any(is_telling);
        let mut own = scene.clips.iter().filter(|clip| !is_generated(clip)).peekable();
        let is_worked = own.peek().is_some() && own.all(|clip| is_called(&clip.name, WORKINGS));
        if is_named || is_plain && (is_worked || stands_stiffly(scene, anatomy)) { Self::Object } else { Self::Unknown }
    }
}

/// Whether it is made of rigid pieces, and rises from a root that is on the floor.
fn stands_stiffly(scene: &Scene, anatomy: &Anatomy) -> bool {
    let vertices = RestSkin::of(scene, anatomy, &scene.rest_pose()).vertices;
    let (low, high) = bounds(vertices.iter().map(|vertex| vertex.rest));
    let size = high - low;
    let is_foot = |rest: f64| rest < low.y + 0.02 * size.y;
    vertices.iter().any(|vertex| vertex.owner() == 0 && is_foot(vertex.rest.y))
        && vertices.iter().all(|vertex| vertex.weights[0].1 > 0.99)
        && size.y > 0.6 * size.max_element()
}
