//! Thins a mesh to what a terminal can show, by merging the vertices that share a cell of a grid and a carrier.

use std::collections::{HashMap, HashSet};

use super::{Mesh, Morph};
use crate::render::baked::Moment;

/// Cells along a body's size.
const CELLS: f32 = 48.0;
/// A mesh this light is left as it is.
const FEW_TRIANGLES: usize = 4000;

impl Mesh {
    pub(super) fn simplified(self) -> Self {
        if self.triangles.len() <= FEW_TRIANGLES {
            return self;
        }
        let (mut cells, mut kept, mut merged) = (HashMap::new(), Vec::new(), Vec::new());
        for (vertex, place) in self.skin(Moment::at(0)).places.into_iter().enumerate() {
            let cell = ((place * CELLS).floor().as_ivec3(), self.carriers[vertex][0]);
            merged.push(*cells.entry(cell).or_insert_with(|| {
                kept.push(vertex);
                kept.len() as u32 - 1
            }));
        }
        let mut seen = HashSet::new();
        let triangle = |&[a, b, c, paint]: &[u32; 4]| {
            let mut corners = [a, b, c].map(|vertex| merged[vertex as usize]);
            corners.sort_unstable();
            let [a, b, c] = corners;
            (a != b && b != c && seen.insert(corners)).then_some([a, b, c, paint])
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
            positions: kept.iter().map(|&vertex| self.positions[vertex]).collect(),
            carriers: kept.iter().map(|&vertex| self.carriers[vertex]).collect(),
            weights: kept.iter().map(|&vertex| self.weights[vertex]).collect(),
            triangles: self.triangles.iter().filter_map(triangle).collect(),
            morphs: self.morphs.iter().map(morph).collect(),
            ..self
        }
    }
}
