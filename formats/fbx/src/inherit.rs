//! Nodes that do not simply multiply their parent's matrix.
//!
//! Call the scale that ends a node's world matrix its *outer* scale. A node that is not [`Inherit::Plain`] undoes its
//! parent's outer scale before it rotates, so relative to that parent it is
//! `translation · (parent's outer scale)⁻¹ · rotation · outer scale`. While the parent's is the same on every axis,
//! that is an ordinary transform. Otherwise it shears, and the undoing needs a node of its own.

use glam::DVec3;
use rigline_scene::{Channel, Clip, Node, Notes, RawScene, Remainder};

use crate::{
    placement::Placement,
    varying::{Channels, Varying},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Inherit {
    /// The parent's scale applies along this node's own axes. FBX calls it `RrSs`.
    ByAxis = 0,
    /// As in every other format: `RSrs`.
    #[default]
    Plain = 1,
    /// The parent's scale moves this node and does not resize it: `Rrs`, Maya's segment scale compensation.
    Compensated = 2,
}

/// The remainder of a node that undoes its parent's scale for its one child.
struct ScaleHelper;

/// Scales that differ by less than this share count as the same.
const SAME: f64 = 1e-4;

/// Rewrites transforms as FBX states them into plain ones. `order` has parents first.
pub fn flatten(scene: &mut RawScene, order: &[usize], notes: &mut Notes) {
    if scene.nodes.iter().all(|node| mode(node) == Inherit::Plain) {
        return;
    }
    let mut channels = Channels::take_from(scene);
    keep_divisors_from_zero(&scene.nodes, &mut channels.scales, notes);
    let mut stated = Stated::new(channels.scales.clone());
    for &node in order {
        let (inherit, clips) = (mode(&scene.nodes[node]), &scene.clips);
        let Some(parent) = scene.nodes[node].parent.filter(|_| inherit != Inherit::Plain) else { continue };
        stated.link(node, parent, inherit, clips);
        let outer = &stated.outer[parent];
        if !is_even(outer) {
            channels.translations[node] = channels.translations[node].times(outer, clips);
            channels.scales[node] = stated.outer[node].clone();
            channels.translations.push(Varying::constant(DVec3::ZERO));
            channels.scales.push(Varying::constant(DVec3::ONE).over(outer, clips));
            insert_helper(scene, node);
        } else if inherit == Inherit::Compensated {
            channels.scales[node] = stated.own[node].over(&stated.own[parent], clips);
        }
    }
    channels.put_into(scene);
}

/// The inverse of [`flatten`]. A node whose edits its mode cannot express becomes plain. Returns, for each node,
/// whether it is a helper that is no longer needed.
pub fn restore(scene: &mut RawScene, order: &[usize]) -> Vec<bool> {
    let mut is_spent = vec![false; scene.nodes.len()];
    if scene.nodes.iter().all(|node| mode(node) == Inherit::Plain) {
        return is_spent;
    }
    let mut channels = Channels::take_from(scene);
    let is_helper = untouched_helpers(scene, &channels);
    let mut stated = Stated::new(channels.scales.clone());
    for &node in order {
        let (inherit, clips) = (mode(&scene.nodes[node]), &scene.clips);
        let Some(above) = scene.nodes[node].parent.filter(|_| inherit != Inherit::Plain) else { continue };
        let cancels = |parent: &usize| is_one(&channels.scales[above].times(&stated.outer[*parent], clips));
        if let Some(parent) = scene.nodes[above].parent.filter(|_| is_helper[above]).filter(cancels) {
            channels.translations[node] = channels.translations[node].over(&stated.outer[parent], clips);
            if let Some(source) = stated.source_of(parent, inherit) {
                stated.own[node] = stated.own[node].over(&stated.outer[source], clips);
            }
            stated.link(node, parent, inherit, clips);
            (scene.nodes[node].parent, is_spent[above]) = (Some(parent), true);
        } else if is_even(&stated.outer[above]) {
            if inherit == Inherit::Compensated {
                stated.own[node] = stated.own[node].times(&stated.own[above], clips);
            }
            stated.link(node, above, inherit, clips);
        } else {
            let plain = Placement { inherit: Inherit::Plain, ..Placement::of(&scene.nodes[node]) };
            plain.give_to(&mut scene.nodes[node]);
        }
    }
    Channels { scales: stated.own, ..channels }.put_into(scene);
    is_spent
}

/// The scales of each node as FBX sees them.
struct Stated {
    /// `Lcl Scaling`.
    own: Vec<Varying>,
    outer: Vec<Varying>,
    /// The ancestor whose outer scale multiplies the node's own.
    sources: Vec<Option<usize>>,
}

impl Stated {
    fn new(own: Vec<Varying>) -> Self {
        Self { outer: own.clone(), sources: vec![None; own.len()], own }
    }

    fn source_of(&self, parent: usize, inherit: Inherit) -> Option<usize> {
        if inherit == Inherit::ByAxis { Some(parent) } else { self.sources[parent] }
    }

    fn link(&mut self, node: usize, parent: usize, inherit: Inherit, clips: &[Clip]) {
        self.sources[node] = self.source_of(parent, inherit);
        self.outer[node] = match self.sources[node] {
            Some(source) => self.own[node].times(&self.outer[source], clips),
            None => self.own[node].clone(),
        };
    }
}

fn mode(node: &Node) -> Inherit {
    Placement::of(node).inherit
}

fn is_even(scale: &Varying) -> bool {
    scale.values().all(|scale| scale.max_element() - scale.min_element() <= SAME * scale.abs().max_element())
}

/// Within what interpolating a scale and its reciprocal costs.
fn is_one(scale: &Varying) -> bool {
    scale.values().all(|scale| scale.abs_diff_eq(DVec3::ONE, 2e-3))
}

/// No child can undo a scale of zero, so such a scale becomes too small to see.
fn keep_divisors_from_zero(nodes: &[Node], scales: &mut [Varying], notes: &mut Notes) {
    let mut divides = vec![false; nodes.len()];
    let even: Vec<bool> = scales.iter().map(is_even).collect();
    for (node, parent) in nodes.iter().filter_map(|node| Some((node, node.parent?))) {
        divides[parent] |= mode(node) == Inherit::Compensated || (mode(node) == Inherit::ByAxis && !even[parent]);
    }
    for (index, scale) in scales.iter_mut().enumerate().filter(|(index, _)| divides[*index]) {
        let largest = scale.values().map(|scale| scale.abs().max_element()).fold(0.0, f64::max);
        let least = SAME * if largest > 0.0 { largest } else { 1.0 };
        if scale.values().any(|scale| scale.abs().min_element() < least) {
            let values = scale.curves.values_mut().flat_map(|curve| &mut curve.values).chain([&mut scale.rest]);
            values.for_each(|scale| *scale = scale.abs().max(DVec3::splat(least)).copysign(*scale));
            notes.add("a scale of zero that a child must undo is read as nearly zero", &nodes[index].name);
        }
    }
}

fn insert_helper(scene: &mut RawScene, child: usize) {
    let index = scene.nodes.len();
    let parent = scene.nodes[child].parent.replace(index);
    let name = format!("{}_unscale", scene.nodes[child].name);
    let message = "a node is added to undo uneven scale, as only FBX can stop a child from inheriting it";
    scene.source.remainder_losses.add(message, &name);
    scene.nodes.push(Node { name, parent, remainder: Remainder::new(ScaleHelper), ..Node::default() });
}

/// For each node, whether it is a helper that still does nothing but scale its one child.
fn untouched_helpers(scene: &RawScene, channels: &Channels) -> Vec<bool> {
    let mut children = vec![0; scene.nodes.len()];
    scene.nodes.iter().filter_map(|node| node.parent).for_each(|parent| children[parent] += 1);
    let is_untouched = |(index, node): (usize, &Node)| {
        let is_bare = !node.is_joint && node.mesh.is_none() && node.camera.is_none() && children[index] == 1;
        let stays = channels.translations[index].values().all(|translation| translation == DVec3::ZERO);
        node.remainder.get::<ScaleHelper>().is_some() && is_bare && stays && node.rest.rotation.xyz().length() < 1e-9
    };
    let mut untouched: Vec<bool> = scene.nodes.iter().enumerate().map(is_untouched).collect();
    let tracks = scene.clips.iter().flat_map(|clip| &clip.tracks);
    tracks
        .filter(|track| matches!(track.channel, Channel::Rotation(_)))
        .for_each(|track| untouched[track.node] = false);
    untouched
}
