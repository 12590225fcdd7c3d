//! A mesh and its motion, small enough for a web page. `skin.js` draws them.

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

use super::{CLAY, Mesh, Morph};
use crate::render::{baked::Moment, digits};

/// Along the mesh, and along a body's size for its motion.
const STEPS: f32 = 4096.0;
/// Of a colour's channel, of a vertex's weight and of a blend shape's.
const SHADES: f32 = 63.0;

/// What all the takes of an asset share. Each text has tracks of [`digits`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SkinShape {
    vertices: usize,
    triangles: usize,
    /// To a unit of the mesh's own space.
    steps: f32,
    shades: f32,
    positions: String,
    /// In sRGB, with the textures in them.
    colours: String,
    carriers: String,
    weights: String,
    corners: String,
    /// For each carrier, the middle of the vertices that it moves and how far they reach from there.
    spheres: Vec<([f32; 3], f32)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SkinMotion {
    steps: f32,
    /// For each carrier, where it takes its sphere's middle, and then its radius along each axis. Unlike the numbers of
    /// a matrix, these are all lengths on the stage, and so can be rounded alike.
    moves: String,
    /// How many vertices each blend shape moves, their numbers, their offsets, and its weight on each pose.
    morphs: Vec<(usize, String, String, String)>,
}

impl Mesh {
    pub(in crate::render) fn sketch(&self, moments: &[Moment], most_triangles: usize) -> (SkinShape, SkinMotion) {
        let places: Vec<Vec3> = self.positions.iter().map(|&position| position.into()).collect();
        let size = Some(2.0 * sphere(&places).1).filter(|size| size.is_normal()).unwrap_or(1.0);
        let painted = self.painted();
        let thinned = (0..16).map(|step| painted.clone().merged(&places, 256.0 * 0.75_f32.powi(step) / size));
        let fitting = [painted.clone()].into_iter().chain(thinned).find(|mesh| mesh.triangles.len() <= most_triangles);
        let mesh = fitting.unwrap_or_else(|| painted.merged(&places, 2.0 / size));

        let (vertices, triangles, steps) = (mesh.positions.len(), mesh.triangles.len(), STEPS / size);
        let mut moved = vec![Vec::new(); mesh.joints.len()];
        for ((position, carriers), weights) in mesh.positions.iter().zip(mesh.carriers.iter()).zip(mesh.weights.iter())
        {
            let pulls = carriers.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
            pulls.for_each(|(&carrier, _)| moved[carrier as usize].push(Vec3::from(*position)));
        }
        let spheres: Vec<(Vec3, f32)> = moved
            .iter()
            .map(|places| sphere(places))
            .map(|(middle, radius)| (middle, radius.max(size / 50.0)))
            .collect();
        let shape = SkinShape {
            vertices,
            triangles,
            steps,
            shades: SHADES,
            positions: digits::of_columns(vertices, 3, steps, |vertex, axis| mesh.positions[vertex][axis]),
            colours: digits::of_columns(vertices, 3, SHADES, |vertex, part| mesh.colours[vertex][part].powf(1.0 / 2.2)),
            carriers: digits::of_columns(vertices, 4, 1.0, |vertex, slot| mesh.carriers[vertex][slot] as f32),
            weights: digits::of_columns(vertices, 4, SHADES, |vertex, slot| mesh.weights[vertex][slot]),
            corners: digits::of_columns(triangles, 3, 1.0, |triangle, corner| mesh.triangles[triangle][corner] as f32),
            spheres: spheres.iter().map(|(middle, radius)| (middle.to_array(), *radius)).collect(),
        };
        let morph = |Morph { vertices, offsets, weights }: &Morph| {
            let numbers = digits::of_columns(vertices.len(), 1, 1.0, |row, _| vertices[row] as f32);
            let offsets = digits::of_columns(offsets.len(), 3, steps, |row, axis| offsets[row][axis]);
            let weight = |pose: usize, _| moments[pose].blend(|sample| Vec3::splat(weights[sample])).x;
            (vertices.len(), numbers, offsets, digits::of_columns(moments.len(), 1, SHADES, weight))
        };
        let morphs = mesh.morphs.iter().filter(|morph| !morph.vertices.is_empty()).map(morph).collect();
        (shape, SkinMotion { steps: STEPS, moves: mesh.moves_of(&spheres, moments), morphs })
    }

    fn moves_of(&self, spheres: &[(Vec3, f32)], moments: &[Moment]) -> String {
        let mut text = String::new();
        for (carrier, &(middle, radius)) in spheres.iter().enumerate() {
            let matrix = |sample: usize| Affine3A::from_cols_array(&self.moves[sample * spheres.len() + carrier]);
            let places = moments.iter().map(|moment| moment.blend(|sample| matrix(sample).transform_point3(middle)));
            digits::put_path(places, STEPS, &mut text);
            for axis in Vec3::AXES {
                let along = |moment: &Moment| moment.blend(|sample| matrix(sample).transform_vector3(axis * radius));
                digits::put_path(moments.iter().map(along), STEPS, &mut text);
            }
        }
        text
    }

    /// With its textures in its vertices' colours, and without the triangles that they make holes of.
    fn painted(&self) -> Self {
        let (mut colours, mut triangles) = (vec![CLAY.to_array(); self.positions.len()], Vec::new());
        for &triangle @ [a, b, c, paint] in self.triangles.iter() {
            let (corners, paint) = ([a, b, c].map(|vertex| vertex as usize), &self.paints[paint as usize]);
            if self.colour(paint, corners, Vec3::splat(1.0 / 3.0)).w >= paint.cutoff {
                // A corner itself often lies on the edge of its patch of the texture.
                for (vertex, corner) in corners.into_iter().zip(Vec3::AXES) {
                    colours[vertex] = self.colour(paint, corners, corner * 0.7 + 0.1).to_array();
                }
                triangles.push(triangle);
            }
        }
        let (colours, triangles) = (colours.into_iter().collect(), triangles.into_iter().collect());
        Self { colours, triangles, images: Vec::new(), ..self.clone() }
    }
}

/// The middle of the box round the places, and half its diagonal.
fn sphere(places: &[Vec3]) -> (Vec3, f32) {
    let [low, high] = [Vec3::min, Vec3::max].map(|pick| places.iter().copied().reduce(pick).unwrap_or_default());
    (low.midpoint(high), low.distance(high) / 2.0)
}
