//! From polygons with a value for each corner to primitives with one for each vertex.

use std::collections::BTreeMap;

use rigline_scene::{Attribute, FaceMaterials, Surface, Topology};

/// How many earlier copies of a vertex a corner is compared with. A cone's tip can have thousands, all different.
const MOST_COMPARISONS: usize = 32;

/// The faces of a surface that share a material.
#[derive(Default)]
pub struct Part {
    pub material: Option<usize>,
    /// The surface's vertex behind each of the part's.
    pub vertices: Vec<u32>,
    pub indices: Vec<u32>,
    /// A corner that uses each of the part's vertices. Empty where those are the surface's own, in their order.
    corners: Vec<u32>,
}

impl Part {
    pub fn gather<T: Copy>(&self, attribute: &Attribute<T>) -> Vec<T> {
        let value = |index: u32| attribute.values[index as usize];
        match &attribute.by_corner {
            Some(indices) => self.corners.iter().map(|&corner| value(indices[corner as usize])).collect(),
            None => self.vertices.iter().copied().map(value).collect(),
        }
    }
}

pub fn parts(surface: &Surface) -> Vec<Part> {
    let mut groups: BTreeMap<Option<usize>, Vec<u32>> = BTreeMap::new();
    match (&surface.topology, &surface.materials) {
        (Topology::Polygons(_), materials) => {
            for run in surface.triangles().chunk_by(|a, b| materials.of(a.0) == materials.of(b.0)) {
                let corners = run.iter().flat_map(|(_, corners)| corners.map(|corner| corner as u32));
                groups.entry(materials.of(run[0].0)).or_default().extend(corners);
            }
        }
        (_, FaceMaterials::Uniform(material)) => {
            _ = groups.insert(*material, (0..surface.corners.len() as u32).collect())
        }
        (_, materials) => {
            for (face, corners) in surface.faces().enumerate() {
                groups.entry(materials.of(face)).or_default().extend(corners.start as u32..corners.end as u32);
            }
        }
    }
    groups.retain(|_, corners| !corners.is_empty());
    let is_whole = groups.len() == 1 && !has_corner_values(surface);
    let part = |(material, corners): (_, Vec<u32>)| Part {
        material,
        ..if is_whole { whole(surface, &corners) } else { split(surface, &corners) }
    };
    groups.into_iter().map(part).collect()
}

fn has_corner_values(surface: &Surface) -> bool {
    surface.normals.iter().any(|set| set.by_corner.is_some())
        || surface.uv_sets.iter().any(|set| set.by_corner.is_some())
        || surface.tangents.iter().chain(&surface.colour_sets).any(|set| set.by_corner.is_some())
}

fn whole(surface: &Surface, corners: &[u32]) -> Part {
    let indices = corners.iter().map(|&corner| surface.corners[corner as usize]).collect();
    Part { vertices: (0..surface.positions.len() as u32).collect(), indices, ..Part::default() }
}

/// Gives a vertex one copy for each different set of values at its corners.
fn split(surface: &Surface, corners: &[u32]) -> Part {
    let mut part = Part::default();
    // The newest copy of each vertex, and for each copy the one before it.
    let (mut newest, mut earlier) = (vec![None; surface.positions.len()], Vec::<Option<u32>>::new());
    for &corner in corners {
        let vertex = surface.corners[corner as usize];
        let copies = std::iter::successors(newest[vertex as usize], |&copy: &u32| earlier[copy as usize]);
        let known = copies.take(MOST_COMPARISONS).find(|&copy| are_alike(surface, part.corners[copy as usize], corner));
        part.indices.push(known.unwrap_or(part.vertices.len() as u32));
        if known.is_none() {
            earlier.push(newest[vertex as usize].replace(part.vertices.len() as u32));
            part.vertices.push(vertex);
            part.corners.push(corner);
        }
    }
    part
}

/// Whether two corners of one vertex have the same values.
fn are_alike(surface: &Surface, a: u32, b: u32) -> bool {
    fn agree<T: PartialEq>(set: &Attribute<T>, a: u32, b: u32) -> bool {
        let value = |indices: &[u32], corner: u32| &set.values[indices[corner as usize] as usize];
        set.by_corner.as_ref().is_none_or(|indices| value(indices, a) == value(indices, b))
    }
    surface.normals.iter().all(|set| agree(set, a, b))
        && surface.uv_sets.iter().all(|set| agree(set, a, b))
        && surface.tangents.iter().chain(&surface.colour_sets).all(|set| agree(set, a, b))
}
