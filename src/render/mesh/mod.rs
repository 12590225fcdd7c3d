//! A baked clip's skin: every mesh that moves with it, as one list of triangles.

mod gather;
mod paint;
mod simplify;
mod sketch;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

pub use gather::Gathered;
pub use paint::{CLAY, Paint, Textures};
pub use sketch::{SkinMotion, SkinShape};

use super::{baked::Moment, packed::Packed};

/// How much of the mesh a baked clip holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Detail {
    /// None, unless there is no skeleton.
    Skeleton,
    /// As many triangles as a terminal can show, with no colours.
    Silhouette,
    /// Everything that a picture shows.
    Full,
}

/// A *carrier* is what moves vertices: a joint of a skin, or the node of a mesh that has none.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Mesh {
    positions: Packed<[f32; 3]>,
    /// For each vertex its four strongest carriers, strongest first, and their weights.
    carriers: Packed<[u32; 4]>,
    weights: Packed<[f32; 4]>,
    /// The carriers after a vertex's first four, in the order of the vertices. A thinned mesh has none.
    weaker: Vec<Pull>,
    /// These three are empty in a silhouette. A normal is zero where the file has none.
    normals: Packed<[f32; 3]>,
    uvs: Packed<[f32; 2]>,
    /// Linear, and with the material's colour in them.
    colours: Packed<[f32; 4]>,
    /// Three vertices and a paint.
    pub triangles: Packed<[u32; 4]>,
    pub paints: Vec<Paint>,
    images: Vec<paint::Image>,
    morphs: Vec<Morph>,
    /// For each carrier, the baked clip's joint that it goes with.
    joints: Vec<Option<usize>>,
    /// For each sample, each carrier's matrix to stage space.
    moves: Packed<[f32; 12]>,
}

/// A vertex, a carrier, and that carrier's share of all the vertex's weight.
type Pull = (u32, u32, f32);

/// A blend shape that the clip moves.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Morph {
    vertices: Packed<u32>,
    offsets: Packed<[f32; 3]>,
    /// For each sample.
    weights: Packed<f32>,
}

/// The vertices at one moment, in stage space.
pub struct Skinned {
    pub places: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

impl Mesh {
    pub(super) fn skin(&self, moment: Moment) -> Skinned {
        let mut places: Vec<Vec3> = self.positions.iter().map(|&position| position.into()).collect();
        for morph in &self.morphs {
            let weight = moment.blend(|sample| Vec3::splat(morph.weights[sample]));
            for (&vertex, &offset) in morph.vertices.iter().zip(morph.offsets.iter()) {
                places[vertex as usize] += Vec3::from(offset) * weight;
            }
        }
        let blended = |carrier: usize| {
            let [from, to] = moment.samples.map(|sample| self.moves[sample * self.joints.len() + carrier]);
            Affine3A::from_cols_array(&std::array::from_fn(|at| from[at] + (to[at] - from[at]) * moment.share))
        };
        let moves: Vec<Affine3A> = (0..self.joints.len()).map(blended).collect();
        let mut normals: Vec<Vec3> = self.normals.iter().map(|&normal| normal.into()).collect();
        let mut weaker = self.weaker.chunk_by(|a, b| a.0 == b.0).peekable();
        for (vertex, place) in places.iter_mut().enumerate() {
            let mut mixed = Affine3A::ZERO;
            let mut add = |carrier: u32, weight: f32| {
                mixed.matrix3 += moves[carrier as usize].matrix3 * weight;
                mixed.translation += moves[carrier as usize].translation * weight;
            };
            let mut left = 1.0;
            for &(_, carrier, share) in weaker.next_if(|pulls| pulls[0].0 as usize == vertex).unwrap_or_default() {
                add(carrier, share);
                left -= share;
            }
            for (&carrier, &weight) in self.carriers[vertex].iter().zip(&self.weights[vertex]) {
                if weight != 0.0 {
                    add(carrier, weight * left);
                }
            }
            *place = mixed.transform_point3(*place);
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = mixed.transform_vector3(*normal).normalize_or_zero();
            }
        }
        Skinned { places, normals }
    }

    /// The linear colour of a triangle at the place where its corners have these weights.
    pub fn colour(&self, paint: &Paint, [a, b, c]: [usize; 3], weights: Vec3) -> Vec4 {
        let (colour, uv) = (|at: usize| Vec4::from(self.colours[at]), |at: usize| Vec2::from(self.uvs[at]));
        let colour = colour(a) * weights.x + colour(b) * weights.y + colour(c) * weights.z;
        let Some(image) = paint.image else { return colour };
        colour * paint.sample(&self.images[image], uv(a) * weights.x + uv(b) * weights.y + uv(c) * weights.z)
    }

    /// The baked clip's joint that moves a vertex most.
    pub fn joint_of(&self, vertex: usize) -> Option<usize> {
        self.joints[self.carriers[vertex][0] as usize]
    }
}
