//! Corners spread over every surface. Each must have a counterpart in its place that looks as it does.

use std::collections::{HashMap, HashSet};

use glam::{DMat3, DVec3, Vec2, Vec3, Vec4};
use rigline_scene::{Aspect, Attribute, Scene, Setting, Surface, Topology};

use super::{Looks, materials};
use crate::asset::compare::nearest::Paths;

/// The corners to try in a scene, and the fewest and most on one surface. Each material on a surface adds one.
const CORNERS: usize = 4096;
const ON_A_SURFACE: [usize; 2] = [2, 64];
/// A corner with more vertices than this in its place is not compared.
const MOST_CANDIDATES: usize = 128;

/// The cosine of 2°.
const SAME_NORMAL: f64 = 0.9994;
const SAME_UV: f32 = 1e-4;
const SAME_COLOUR: f32 = 2e-3;

/// A surface as one node shows it.
#[derive(Clone, Copy)]
struct Part<'a> {
    node: usize,
    surface: &'a Surface,
    /// The number of its first vertex among all that the scene shows.
    first: usize,
}

#[derive(Clone, Copy)]
struct Corner<'a> {
    part: Part<'a>,
    index: usize,
    material: Option<usize>,
}

/// Those with faces.
fn parts(scene: &Scene) -> impl Iterator<Item = Part<'_>> {
    let meshes = scene.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, &scene.meshes[node.mesh?])));
    let surfaces = meshes.flat_map(|(node, mesh)| mesh.surfaces.iter().map(move |surface| (node, surface)));
    let parts = surfaces.scan(0, |next, (node, surface)| {
        let first = std::mem::replace(next, *next + surface.positions.len());
        Some(Part { node, surface, first })
    });
    parts.filter(|part| !matches!(part.surface.topology, Topology::Lines | Topology::Points))
}

fn sample(scene: &Scene) -> Vec<Corner<'_>> {
    let count = (CORNERS / parts(scene).count().max(1)).clamp(ON_A_SURFACE[0], ON_A_SURFACE[1]);
    let mut corners = Vec::new();
    for part @ Part { surface, .. } in parts(scene) {
        let step = surface.face_count().div_ceil(count).max(1);
        let (mut seen, mut last) = (HashSet::new(), None);
        for (face, range) in surface.faces().enumerate().filter(|(_, range)| range.len() >= 3) {
            let material = surface.materials.of(face);
            let is_new = last.replace(material) != Some(material) && seen.insert(material);
            if is_new || face % step == 0 {
                // Cutting a concave face into triangles may leave a corner out.
                let which = surface.cut_concave(range.clone()).map_or(corners.len() % range.len(), |cut| cut[0][0]);
                corners.push(Corner { part, index: range.start + which, material });
            }
        }
    }
    corners
}

impl Corner<'_> {
    fn vertex(&self) -> usize {
        self.part.surface.corners[self.index] as usize
    }

    fn value<T: Copy>(&self, set: &Attribute<T>) -> T {
        set.values[set.index(self.part.surface, self.index)]
    }

    fn uv(&self, set: usize) -> Option<Vec2> {
        self.part.surface.uv_sets.get(set).map(|set| self.value(set))
    }

    fn colours(&self) -> impl Iterator<Item = Vec4> {
        self.part.surface.colour_sets.iter().map(|set| self.value(set))
    }

    fn tint(&self, scene: &Scene) -> Vec3 {
        let set = self.material.map_or(Some(0), |material| scene.materials[material].tint);
        set.and_then(|set| self.colours().nth(set)).map_or(Vec3::ONE, Vec4::truncate)
    }
}

impl Looks<'_> {
    /// What differs, each with a node of the first scene.
    pub(super) fn of_corners(&self, paths: &[Paths; 2], radius: f64) -> Vec<(Aspect, usize)> {
        let corners = sample(self.scenes[0]);
        // The second scene's vertices, each with a corner that lies there.
        let mut places: Vec<(usize, usize)> = Vec::new();
        for (index, corner) in corners.iter().enumerate() {
            let near =
                paths[1].near(paths[0].path(corner.part.first + corner.vertex()), radius as f32, MOST_CANDIDATES);
            places.extend(near.into_iter().flatten().map(|vertex| (vertex, index)));
        }
        places.sort_unstable();
        let mut is_wanted = vec![false; places.last().map_or(0, |(vertex, _)| vertex + 1)];
        places.iter().for_each(|&(vertex, _)| is_wanted[vertex] = true);

        let (mut fewest, mut known) = (vec![None::<Vec<Aspect>>; corners.len()], HashMap::new());
        for part @ Part { surface, first, .. } in parts(self.scenes[1]) {
            let all = surface.faces().enumerate().flat_map(|(face, range)| range.map(move |index| (face, index)));
            for (face, index) in all {
                let vertex = first + surface.corners[index] as usize;
                if is_wanted.get(vertex) != Some(&true) {
                    continue;
                }
                let other = Corner { part, index, material: surface.materials.of(face) };
                let here = places[places.partition_point(|place| place.0 < vertex)..].iter();
                for &(_, corner) in here.take_while(|place| place.0 == vertex) {
                    let (best, pair) = (&mut fewest[corner], [corners[corner], other]);
                    if best.as_ref().is_none_or(|best| !best.is_empty()) {
                        let materials = pair.map(|corner| corner.material);
                        let of_materials =
                            known.entry(materials).or_insert_with(|| materials::differences(self.scenes, materials));
                        let found = self.of_corner(pair, of_materials);
                        best.take_if(|best| found.len() < best.len());
                        best.get_or_insert(found);
                    }
                }
            }
        }
        let with_nodes = fewest.into_iter().zip(&corners);
        with_nodes
            .flat_map(|(aspects, corner)| aspects.into_iter().flatten().map(|it| (it, corner.part.node)))
            .collect()
    }

    /// A value that the first corner lacks, or that is no number, may be anything on the second.
    fn of_corner(&self, [a, b]: [Corner; 2], of_materials: &[Aspect]) -> Vec<Aspect> {
        let keeps_uv = |ours: usize, theirs: usize| {
            let Some(uv) = a.uv(ours).filter(|uv| uv.is_finite()) else { return true };
            b.uv(theirs).is_some_and(|other| uv.abs_diff_eq(other, SAME_UV * uv.abs().max_element().max(1.0)))
        };
        let is_kept = |colour: Vec4| {
            colour == Vec4::ONE
                || !colour.is_finite()
                || b.colours().any(|other| colour.abs_diff_eq(other, SAME_COLOUR))
        };
        let keeps_normal = |ours: DVec3| self.normal(1, &b).is_some_and(|theirs| ours.dot(theirs) >= SAME_NORMAL);
        let tint = a.tint(self.scenes[0]);
        let kept = [
            (Aspect::Normals, self.normal(0, &a).is_none_or(keeps_normal)),
            (Aspect::Uvs, (0..a.part.surface.uv_sets.len()).all(|set| keeps_uv(set, set))),
            (Aspect::VertexColours, a.colours().all(is_kept)),
            (Aspect::Tint, !tint.is_finite() || tint.abs_diff_eq(b.tint(self.scenes[1]), SAME_COLOUR)),
            (Aspect::Setting(Setting::Visibility), self.visibility.agrees([a.part.node, b.part.node])),
        ];
        let mut found: Vec<Aspect> =
            kept.into_iter().filter(|(_, is_kept)| !is_kept).map(|(aspect, _)| aspect).collect();
        found.extend(of_materials);
        if let Some((ours, theirs)) = a.material.zip(b.material) {
            let theirs = &self.scenes[1].materials[theirs].textures;
            for (slot, texture) in &self.scenes[0].materials[ours].textures {
                let moves = |set: usize| set != texture.uv_set && !keeps_uv(texture.uv_set, set);
                found.extend(theirs.get(slot).is_some_and(|other| moves(other.uv_set)).then_some(Aspect::Slot(*slot)));
            }
        }
        found.retain(|&aspect| self.counts(aspect));
        found
    }

    /// In the world at rest. `None` where there is none, or its node is flattened.
    fn normal(&self, side: usize, corner: &Corner) -> Option<DVec3> {
        let (scene, world, Part { node, surface, .. }) = (self.scenes[side], &self.worlds[side], corner.part);
        let normal = corner.value(surface.normals.as_ref()?).as_dvec3();
        let skin = scene.nodes[node].skin.filter(|_| !surface.influences.is_empty()).map(|skin| &scene.skins[skin]);
        let skinned = skin.and_then(|skin| {
            let pulls = surface.influences.of(corner.vertex()).iter().map(|influence| {
                let joint = influence.joint as usize;
                world[skin.joints[joint]].matrix3 * skin.inverse_binds[joint].matrix3 * f64::from(influence.weight)
            });
            Some(pulls.reduce(|a, b| a + b)? * skin.mesh_bind.matrix3)
        });
        let matrix: DMat3 = skinned.unwrap_or(world[node].matrix3);
        let longest = matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length());
        // The second scene is given more room, so that rounding cannot leave only the first with a normal.
        let least_volume = longest.powi(3) * [1e-4, 1e-8][side];
        (matrix.determinant().abs() > least_volume).then(|| (matrix.inverse().transpose() * normal).try_normalize())?
    }
}
