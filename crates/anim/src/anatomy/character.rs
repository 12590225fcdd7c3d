//! A rig with a role for each joint.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};
use rigline_base::error::Result;
use rigline_scene::{Notes, RawScene, Scene, Transform};

use super::{
    Anatomy, Convention, Finger, Overrides, Role, Segment,
    label::{Evidence, Shape, label},
    lexicon::{Name, Word},
    reference::{bind_pose, keyed_lengths, stood_up},
    skeleton,
};

/// A scene's skeleton in its *reference pose*: the bind pose, or the rest pose where there is none.
#[derive(Debug, Clone)]
pub struct Character<'a> {
    pub scene: &'a Scene,
    /// Of the reference pose.
    pub anatomy: Anatomy,
    /// Each node's reference transform, relative to its parent and to the world.
    pub locals: Vec<Transform>,
    pub world: Vec<DAffine3>,
    /// Parents first, as the skin hangs.
    pub joints: Vec<Part>,
    pub convention: Option<&'static Convention>,
    /// If it lies flat in the file, the rotation in the world that has it standing in its reference pose.
    pub raise: Option<DQuat>,
    /// What the user has said of it.
    pub stated: Overrides,
}

#[derive(Debug, Clone)]
pub struct Part {
    pub node: usize,
    pub role: Role,
    /// Its name or the user vouches for the role, and not just its place in the body.
    pub is_sure: bool,
    pub name: Name,
}

impl Part {
    pub fn is_named_a_hand(&self) -> bool {
        self.name.has(Word::Hand) && !self.name.has(Word::Extra)
    }
}

impl<'a> Character<'a> {
    pub fn of(scene: &'a Scene, overrides: &Overrides) -> Result<Self> {
        let skeleton = skeleton::chosen(scene, overrides);
        let locals =
            skeleton.and_then(|skeleton| bind_pose(scene, &skeleton).or_else(|| keyed_lengths(scene, &skeleton)));
        Self::in_reference(scene, locals, overrides)
    }

    /// The roles of a scene whose anatomy at rest is known.
    pub fn at_rest(scene: &'a Scene, anatomy: Anatomy) -> Self {
        Self::labelled(scene, scene, anatomy)
    }

    /// With `locals` as its reference pose. `None` is the rest pose.
    pub(super) fn in_reference(
        scene: &'a Scene,
        locals: Option<Vec<Transform>>,
        overrides: &Overrides,
    ) -> Result<Self> {
        let character = Self::in_pose(scene, locals, overrides)?;
        let (upright, stray_feet) = (stood_up(&character), character.stray_feet());
        if upright.is_none() && stray_feet.is_empty() {
            return Ok(character);
        }
        // Both show only once the joints have roles, and both change the body.
        let follows = if overrides.follows.is_empty() { stray_feet } else { overrides.follows.clone() };
        let (raise, locals) = upright.unzip();
        let locals = locals.unwrap_or(character.locals);
        let character = Self::in_pose(scene, Some(locals), &Overrides { follows, ..overrides.clone() })?;
        Ok(Self { raise, stated: overrides.clone(), ..character })
    }

    /// Joints called feet that hang too far from a leg for geometry to join them, each with the nearest leg's end.
    fn stray_feet(&self) -> BTreeMap<usize, usize> {
        let leg = |joint: &Part| joint.role.limb().filter(|limb| limb.kind.is_leg());
        let is_top = |joint: &&Part| matches!(joint.role, Role::Limb(_, Segment::Upper));
        let (feet, legs): (Vec<&Part>, Vec<&Part>) =
            self.joints.iter().filter(is_top).partition(|top| top.name.has(Word::Foot) && !top.name.has(Word::Leg));
        let leader = |foot: &Part| {
            let side = leg(foot)?.side;
            let limbs = legs.iter().filter_map(|top| leg(top)).filter(|limb| limb.side == side);
            let is_bone = |joint: &&Part| !joint.role.is_twist() && !matches!(joint.role, Role::Limb(_, Segment::Toe));
            let ends =
                limbs.filter_map(|limb| self.joints.iter().filter(is_bone).rfind(|joint| leg(joint) == Some(limb)));
            let gap = |end: &&Part| self.position(end.node).distance(self.position(foot.node));
            Some((foot.node, ends.min_by(|a, b| gap(a).total_cmp(&gap(b)))?.node))
        };
        feet.into_iter().filter_map(leader).collect()
    }

    /// `None` is the rest pose.
    fn in_pose(scene: &'a Scene, locals: Option<Vec<Transform>>, overrides: &Overrides) -> Result<Self> {
        let posed = locals.map(|locals| posed(scene, locals, overrides)).transpose()?;
        let reference = posed.as_ref().unwrap_or(scene);
        Ok(Self::labelled(scene, reference, Anatomy::with_clips(reference, &scene.clips, overrides)?))
    }

    /// `anatomy` is that of `reference`, which is the scene resting in its reference pose.
    fn labelled(scene: &'a Scene, reference: &Scene, anatomy: Anatomy) -> Self {
        let (pose, overrides) = (reference.rest_pose(), &anatomy.overrides.clone());
        let world = reference.world(&pose);
        let mut character = Self {
            scene,
            anatomy,
            locals: pose.locals,
            world,
            joints: Vec::new(),
            convention: None,
            raise: None,
            stated: overrides.clone(),
        };
        character.label(overrides);
        character
    }

    /// The joints of each role, parents first.
    pub fn roles(&self) -> BTreeMap<Role, Vec<usize>> {
        let mut roles = BTreeMap::<Role, Vec<usize>>::new();
        self.joints.iter().for_each(|joint| roles.entry(joint.role).or_default().push(joint.node));
        roles
    }

    /// The same from the joints' names and tree alone, which no pose misleads.
    pub(super) fn roles_by_name(&self) -> BTreeMap<Role, Vec<usize>> {
        let mut slots = vec![None; self.scene.nodes.len()];
        self.joints.iter().enumerate().for_each(|(slot, joint)| slots[joint.node] = Some(slot));
        let parent = |node: usize| self.scene.ancestors(node).find_map(|above| slots[above]);
        let evidence = |joint: &Part| Evidence { name: joint.name.clone(), parent: parent(joint.node), shape: None };
        let evidence: Vec<Evidence> = self.joints.iter().map(evidence).collect();
        let mut found = label(&evidence);
        let known = Convention::recognise(&evidence, Convention::all()).map(|(_, known)| known);
        known.into_iter().flatten().for_each(|(slot, role)| found[slot] = role);
        let mut roles = BTreeMap::<Role, Vec<usize>>::new();
        for (node, slot) in self.scene.order().iter().filter_map(|&node| Some((node, slots[node]?))) {
            roles.entry(self.stated.roles.get(&node).copied().unwrap_or(found[slot])).or_default().push(node);
        }
        roles
    }

    /// For each node of the scene, whether it is one of the joints.
    pub fn membership(&self) -> Vec<bool> {
        let mut is_joint = vec![false; self.scene.nodes.len()];
        self.joints.iter().for_each(|joint| is_joint[joint.node] = true);
        is_joint
    }

    pub fn position(&self, node: usize) -> DVec3 {
        self.world[node].translation
    }

    /// The longest side of the body's bounding box, in metres.
    pub fn size(&self) -> f64 {
        self.anatomy.to_body.matrix3.y_axis.length().recip()
    }

    fn label(&mut self, overrides: &Overrides) {
        let (nodes, evidence) = self.evidence();
        // What is outside the body and hangs from no part of it only carries it about, or steers it.
        let root = self.anatomy.points[0].node;
        let above_body: Vec<usize> = self.scene.ancestors(root).collect();
        let inside = evidence.iter().take_while(|joint| joint.shape.is_some()).count();
        let mut roles = label(&evidence[..inside]);
        let outside = |node| if above_body.contains(node) { Role::Root } else { Role::Control };
        roles.extend(nodes[inside..].iter().map(outside));

        let part = |((&node, role), joint): ((&usize, Role), &Evidence)| Part {
            node,
            role,
            is_sure: joint.name.is_telling()
                || matches!(role, Role::Root | Role::Hips)
                || matches!(role, Role::Finger(_, Finger::Middle, _)) && joint.name.has(Word::Middle),
            name: joint.name.clone(),
        };
        self.joints = nodes.iter().zip(roles).zip(&evidence).map(part).collect();
        if let Some((convention, known)) = Convention::recognise(&evidence, Convention::all()) {
            self.convention = Some(convention);
            self.adopt(known);
        }
        self.correct(overrides);
    }

    /// Takes a convention's roles, but keeps the sides as the geometry has them.
    fn adopt(&mut self, known: Vec<(usize, Role)>) {
        let agreeing =
            |side: fn(Role) -> Role| known.iter().filter(|&&(j, role)| self.joints[j].role == side(role)).count();
        let is_swapped = agreeing(Role::mirrored) > agreeing(|role| role);
        for (joint, role) in known {
            let joint = &mut self.joints[joint];
            (joint.role, joint.is_sure) = (if is_swapped { role.mirrored() } else { role }, true);
        }
    }

    /// A role that the user gives is taken from the joint that was guessed to have it, unless it is a chain's.
    fn correct(&mut self, overrides: &Overrides) {
        let is_chain = |role| matches!(role, Role::Root | Role::Spine | Role::Neck | Role::Tail | Role::Ear(_));
        let is_single = |role: Role| role.is_part() && !is_chain(role) && !role.is_twist();
        for joint in &mut self.joints {
            if let Some(&role) = overrides.roles.get(&joint.node) {
                (joint.role, joint.is_sure) = (role, true);
            } else if is_single(joint.role) && overrides.roles.values().any(|&role| role == joint.role) {
                joint.role = Role::Other;
            }
        }
    }

    /// The joints of the body, then the spare ones that hang from it, then the rest, which have no shape.
    fn evidence(&self) -> (Vec<usize>, Vec<Evidence>) {
        let Anatomy { points, tree, legs, controls, to_body, .. } = &self.anatomy;
        let has_mesh = points.iter().any(|point| point.deforms);
        let mut slots = vec![None; self.scene.nodes.len()];
        let mut joints: Vec<(usize, Option<usize>, Option<Shape>)> = Vec::new();
        for (index, point) in points.iter().enumerate().filter(|(_, point)| point.tip.is_none()) {
            let tip = tree.children(index).iter().map(|&child| &points[child]).find(|child| child.tip.is_some());
            let shape = Shape {
                at: point.rest,
                tip: tip.map(|tip| tip.rest),
                has_twin: point.twin.is_some(),
                stands: legs.iter().any(|leg| tree.is_under(leg.foot, index) && tree.is_under(index, leg.hip)),
                halves_a_bone: point.is_twist,
                is_spare: false,
                deforms: has_mesh.then_some(point.deforms),
            };
            slots[point.node] = Some(joints.len());
            joints.push((point.node, tree.parent(index).and_then(|parent| slots[points[parent].node]), Some(shape)));
        }
        let mut outside = Vec::new();
        for node in controls.iter().map(|control| control.node) {
            let Some(parent) = self.scene.ancestors(node).find_map(|above| slots[above]) else {
                outside.push((node, None, None));
                continue;
            };
            let at = to_body.transform_point3(self.position(node));
            let shape = Shape { at, is_spare: true, deforms: has_mesh.then_some(false), ..Shape::default() };
            slots[node] = Some(joints.len());
            joints.push((node, Some(parent), Some(shape)));
        }
        joints.append(&mut outside);
        let names = Name::read_all(joints.iter().map(|joint| self.scene.nodes[joint.0].name.as_str()));
        joints
            .into_iter()
            .zip(names)
            .map(|((node, parent, shape), name)| (node, Evidence { name, parent, shape }))
            .unzip()
    }
}

/// The scene with another rest pose, and no clips.
fn posed(scene: &Scene, locals: Vec<Transform>, overrides: &Overrides) -> Result<Scene> {
    let RawScene { nodes, meshes, skins, materials, images, cameras, .. } = &**scene;
    let mut raw =
        RawScene { nodes: nodes.clone(), meshes: meshes.clone(), skins: skins.clone(), ..RawScene::default() };
    (raw.materials, raw.images, raw.cameras) = (materials.clone(), images.clone(), cameras.clone());
    raw.nodes.iter_mut().zip(locals).for_each(|(node, local)| node.rest = local);
    // Without its clips, a rig that has no skin would not be known for one.
    if scene.skeletons().is_empty() {
        skeleton::members(scene, overrides).into_iter().for_each(|node| raw.nodes[node].is_joint = true);
    }
    Ok(Scene::new(raw, &mut Notes::default())?)
}
