//! Each blend shape's counterpart on the other side: by name, and else by the vertices that it moves.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use rigline_scene::Scene;

use super::names::other_side;
use crate::anatomy::MIRROR;

/// A node, and one of the shapes of its mesh.
pub type Shape = (usize, usize);

/// Two shapes are twins if they differ by less than this share of their size.
const ALIKE: f64 = 0.25;

pub fn name(scene: &Scene, (node, shape): Shape) -> &str {
    scene.nodes[node].mesh.map_or("", |mesh| &scene.meshes[mesh].shapes[shape].name)
}

/// A symmetric shape is its own twin. `to_body` has the mirror plane at x = 0.
pub fn twins(scene: &Scene, to_body: DAffine3) -> HashMap<Shape, Shape> {
    let count = |node: usize| scene.nodes[node].mesh.map_or(0, |mesh| scene.meshes[mesh].shapes.len());
    let shapes: Vec<Shape> =
        (0..scene.nodes.len()).flat_map(|node| (0..count(node)).map(move |shape| (node, shape))).collect();
    let by_name: HashMap<_, _> =
        shapes.iter().map(|&shape| ((&*scene.nodes[shape.0].name, name(scene, shape)), shape)).collect();
    let namesake = |shape: Shape| {
        let (node, other) = (&scene.nodes[shape.0].name, other_side(name(scene, shape)));
        let twin = [&other_side(node), node].iter().find_map(|node| by_name.get(&(node.as_str(), &*other)).copied());
        twin.filter(|&twin| twin != shape)
    };
    let mut twins: HashMap<Shape, Shape> = shapes.iter().filter_map(|&shape| Some((shape, namesake(shape)?))).collect();
    twins.retain(|&shape, twin| namesake(*twin) == Some(shape));

    let (world, mut rest) = (scene.world(&scene.rest_pose()), shapes);
    rest.retain(|shape| !twins.contains_key(shape));
    let prints: Vec<Footprint> = rest.iter().map(|&shape| Footprint::of(scene, shape, &world, to_body)).collect();
    let nearest = |index: usize| {
        let miss = |other: usize| (other, prints[index].miss(&prints[other]) + if other == index { 0.0 } else { 1e-6 });
        (0..rest.len())
            .map(miss)
            .filter(|(_, miss)| *miss < ALIKE)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(other, _)| other)
    };
    let nearest: Vec<Option<usize>> = (0..rest.len()).map(nearest).collect();
    let mutual = |index: usize| {
        nearest[index].filter(|&twin| nearest[twin] == Some(index)).map(|twin| (rest[index], rest[twin]))
    };
    twins.extend((0..rest.len()).filter_map(mutual));
    twins
}

/// Where a shape acts and how, as sums over its vertices that are weighted by how far each moves.
#[derive(Default)]
struct Footprint {
    total: f64,
    centre: DVec3,
    /// The mean direction of the offsets.
    push: DVec3,
    /// How far the vertices are from the centre.
    spread: f64,
}

impl Footprint {
    fn of(scene: &Scene, (node, shape): Shape, world: &[DAffine3], to_body: DAffine3) -> Self {
        let skin = scene.nodes[node].skin.map(|skin| &scene.skins[skin]);
        let bound = skin.and_then(|skin| Some(world[*skin.joints.first()?] * skin.inverse_binds[0] * skin.mesh_bind));
        let (to_body, mut print) = (to_body * bound.unwrap_or(world[node]), Self::default());
        for surface in scene.nodes[node].mesh.iter().flat_map(|&mesh| &scene.meshes[mesh].surfaces) {
            for (&vertex, offset) in surface.shapes[shape].vertices.iter().zip(&surface.shapes[shape].positions) {
                let place = to_body.transform_point3(surface.positions[vertex as usize].as_dvec3());
                let offset = to_body.transform_vector3(offset.as_dvec3());
                print.total += offset.length();
                print.centre += place * offset.length();
                print.push += offset;
                print.spread += place.length_squared() * offset.length();
            }
        }
        let total = print.total.max(f64::MIN_POSITIVE);
        let centre = print.centre / total;
        let spread = (print.spread / total - centre.length_squared()).max(1e-12).sqrt();
        Self { total, centre, push: print.push / total, spread }
    }

    /// How far the other is from this one's mirror image.
    fn miss(&self, other: &Self) -> f64 {
        let unlike = |a: f64, b: f64| (a - b).abs() / (a + b);
        (self.centre * MIRROR).distance(other.centre) / (self.spread + other.spread)
            + (self.push * MIRROR).distance(other.push) / 2.0
            + unlike(self.total, other.total)
            + unlike(self.spread, other.spread)
    }
}
