//! Thins a mesh to what a terminal can show, by merging the vertices that share a cell of a grid and a carrier.

use std::collections::{HashMap, HashSet};

use glam::Vec3;

use super::{Mesh, Morph};
use crate::render::{baked::Moment, packed::Packed};

/// Cells along a body's size.
const CELLS: f32 = 48.0;
/// A mesh this light is left as it is.
const FEW_TRIANGLES: usize = 4000;

impl Mesh {
    pub(super) fn simplified(self) -> Self {
        if self.triangles.len() <= FEW_TRIANGLES {
            return self;
        }
        let places = self.skin(Moment::at(0)).places;
        self.merged(&places, CELLS)
    }

    /// `places` has each vertex, and a unit of their space has `density` cells along it.
    pub(super) fn merged(self, places: &[Vec3], density: f32) -> Self {
        let (mut cells, mut kept, mut merged) = (HashMap::new(), Vec::new(), Vec::new());
        for (vertex, place) in places.iter().enumerate() {
            let cell = ((place * density).floor().as_ivec3(), self.carriers[vertex][0]);
            merged.push(*cells.entry(cell).or_insert_with(|| {
                kept.push(vertex);
                kept.len() as u32 - 1
            }));
        }
        let mut seen = HashSet::new();
        let triangle = |&[a, b, c, paint]: &[u32; 4]| {
            let [a, b, c] = [a, b, c].map(|vertex| merged[vertex as usize]);
            let mut corners = [a, b, c];
            corners.sort_unstable();
            (a != b && b != c && c != a && seen.insert(corners)).then_some([a, b, c, paint])
        };
        let morph = |morph: &Morph| {
            let moved = morph.vertices.iter().zip(morph.offsets.iter());
            let moved = moved.filter(|(vertex, _)| kept[merged[**vertex as usize] as usize] == **vertex as usize);
            Morph {
                vertices: moved.clone().map(|(&vertex, _)| merged[vertex as usize]).collect(),
                offsets: moved.map(|(_, &offset)| offset).collect(),
                weights: morph.weights.clone(),
            }
        };
        Self {
            positions: select(&self.positions, &kept),
            carriers: select(&self.carriers, &kept),
            weights: select(&self.weights, &kept),
            weaker: Vec::new(),
            normals: select(&self.normals, &kept),
            uvs: select(&self.uvs, &kept),
            colours: select(&self.colours, &kept),
            triangles: self.triangles.iter().filter_map(triangle).collect(),
            morphs: self.morphs.iter().map(morph).collect(),
            ..self
        }
    }
}

/// A list that is empty stays so.
fn select<T: Copy>(values: &[T], kept: &[usize]) -> Packed<T> {
    kept.iter().filter_map(|&vertex| values.get(vertex).copied()).collect()
}
