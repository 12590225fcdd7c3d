//! From a scene's meshes to a baked clip's.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use rigline_scene::{Attribute, Channel, Clip, Curve, Notes, Pose, Scene, Setting, Surface};

use super::{Detail, Mesh, Morph, paint::Paints};
use crate::render::Rigging;

/// A mesh whose motion is being recorded.
#[derive(Default)]
pub struct Gathered {
    mesh: Mesh,
    /// See [`Detail::Full`].
    is_full: bool,
    /// Each as a node, and the matrix from a vertex to that node's space.
    carriers: Vec<(usize, DAffine3)>,
    known_carriers: HashMap<(usize, [u64; 12]), u32>,
    /// For each morph, its node and its blend shape.
    shapes: Vec<(usize, usize)>,
    /// For each sample, each carrier's matrix to the world.
    moves: Vec<DAffine3>,
}

/// One surface of one node.
struct Piece<'a> {
    scene: &'a Scene,
    node: usize,
    surface: &'a Surface,
}

impl Gathered {
    /// Scenery is left out where there is a body, which it would hide.
    pub fn of(scene: &Scene, clip: &Clip, rigging: &Rigging, detail: Detail, notes: &mut Notes) -> Option<Self> {
        let Rigging { owners, textures, .. } = rigging;
        if detail == Detail::Skeleton {
            return None;
        }
        let (mut is_moved, mut morphed) = (vec![owners.iter().all(Option::is_none); scene.nodes.len()], HashSet::new());
        for track in &clip.tracks {
            is_moved[track.node] = true;
            if let Channel::Weight { shape, .. } = track.channel {
                morphed.insert((track.node, shape));
            }
        }
        let (mut gathered, rest) = (Self { is_full: detail == Detail::Full, ..Self::default() }, scene.rest_pose());
        let mut paints = Paints::new(textures);
        let is_shown = |(_, setting, curve): &(usize, Setting, &Curve<f64>)| {
            *setting == Setting::Visibility && curve.values.contains(&1.0)
        };
        let (shown, mut is_hidden): (HashSet<_>, _) =
            (clip.settings().filter(is_shown).map(|(node, ..)| node).collect(), vec![false; scene.nodes.len()]);
        for &node in scene.order() {
            let here = &scene.nodes[node];
            is_moved[node] |= here.is_joint || owners[node].is_some() || here.parent.is_some_and(|up| is_moved[up]);
            is_hidden[node] = here.is_hidden && !shown.contains(&node) || here.parent.is_some_and(|up| is_hidden[up]);
            let Some(mesh) = here.mesh else { continue };
            if is_hidden[node] {
                notes.add("hidden meshes are not shown", &here.name);
                continue;
            }
            if !is_moved[node] && here.skin.is_none() {
                notes.add("meshes that nothing moves are not shown", &here.name);
                continue;
            }
            for surface in &scene.meshes[mesh].surfaces {
                let piece = Piece { scene, node, surface };
                let copies = gathered.add(&piece, &mut paints, notes);
                gathered.add_shapes(&piece, &copies, &rest.weights[node], &morphed);
            }
        }
        gathered.mesh.joints = gathered.carriers.iter().map(|&(node, _)| owners[node]).collect();
        (gathered.mesh.paints, gathered.mesh.images) = (paints.paints, paints.images);
        (!gathered.mesh.triangles.is_empty()).then_some(gathered)
    }

    /// Adds the next sample.
    pub fn record(&mut self, pose: &Pose, world: &[DAffine3]) {
        self.moves.extend(self.carriers.iter().map(|&(node, to_node)| world[node] * to_node));
        for (morph, &(node, shape)) in self.mesh.morphs.iter_mut().zip(&self.shapes) {
            morph.weights.push(pose.weights[node][shape] as f32);
        }
    }

    /// Roughly where each vertex is in the world on a sample.
    pub fn places(&self, sample: usize) -> impl Iterator<Item = DVec3> {
        let moves = &self.moves[sample * self.carriers.len()..];
        let vertices = self.mesh.positions.iter().zip(self.mesh.carriers.iter());
        vertices.map(|(&at, carriers)| moves[carriers[0] as usize].transform_point3(Vec3::from(at).as_dvec3()))
    }

    pub fn finish(self, to_stage: DAffine3) -> Mesh {
        let moves = self.moves.iter().map(|&to_world| (to_stage * to_world).to_cols_array().map(|n| n as f32));
        let mesh = Mesh { moves: moves.collect(), ..self.mesh };
        if self.is_full { mesh } else { mesh.simplified() }
    }

    /// Returns the vertices that each of the surface's has become: one for each look that its corners have.
    fn add(&mut self, piece: &Piece, paints: &mut Paints, notes: &mut Notes) -> Vec<Vec<u32>> {
        let Piece { scene, surface, .. } = *piece;
        let mut of_skin = HashMap::new();
        let mut copies: Vec<Vec<u32>> = vec![Vec::new(); surface.positions.len()];
        for (face, corners) in surface.triangles() {
            let coat = self.is_full.then(|| paints.coat(scene, surface.materials.of(face), notes));
            let [a, b, c] = corners.map(|corner| {
                let vertex = surface.corners[corner] as usize;
                let look = coat.as_ref().map(|coat| {
                    let normal = piece.value(surface.normals.as_ref(), corner).unwrap_or(Vec3::ZERO);
                    let uv = piece.value(surface.uv_sets.get(coat.uv_set), corner).unwrap_or(Vec2::ZERO);
                    let tint = coat.tint.and_then(|set| surface.colour_sets.get(set));
                    let colour = piece.value(tint, corner).unwrap_or(Vec4::ONE) * coat.colour;
                    (normal.to_array(), coat.uv_map.transform_point2(uv).to_array(), colour.to_array())
                });
                let Mesh { normals, uvs, colours, .. } = &self.mesh;
                let has_look = |at: usize| look.is_none_or(|look| look == (normals[at], uvs[at], colours[at]));
                let same = copies[vertex].iter().rev().take(16).copied().find(|&copy| has_look(copy as usize));
                same.unwrap_or_else(|| {
                    let copy = self.add_vertex(piece, vertex, &mut of_skin);
                    if let Some((normal, uv, colour)) = look {
                        self.mesh.normals.push(normal);
                        self.mesh.uvs.push(uv);
                        self.mesh.colours.push(colour);
                    }
                    copies[vertex].push(copy);
                    copy
                })
            });
            self.mesh.triangles.push([a, b, c, coat.map_or(0, |coat| coat.paint)]);
        }
        copies
    }

    /// `of_skin` remembers the carrier of each joint of the piece's skin, and for `None` that of its node.
    fn add_vertex(&mut self, piece: &Piece, vertex: usize, of_skin: &mut HashMap<Option<u32>, u32>) -> u32 {
        let Piece { scene, node, surface } = *piece;
        let skin = scene.nodes[node].skin.filter(|_| !surface.influences.is_empty()).map(|skin| &scene.skins[skin]);
        let influences = skin.iter().flat_map(|_| surface.influences.of(vertex));
        let mut pulls: Vec<_> = influences.map(|influence| (Some(influence.joint), influence.weight)).collect();
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        pulls.resize(pulls.len().max(1), (None, 1.0));
        let [strongest, all] = [4, pulls.len()].map(|count| pulls.iter().take(count).map(|pull| pull.1).sum::<f32>());
        let (mut carriers, mut weights) = ([0; 4], [0.0; 4]);
        for (slot, (joint, weight)) in pulls.into_iter().enumerate() {
            let carrier = *of_skin.entry(joint).or_insert_with(|| match skin.zip(joint.map(|j| j as usize)) {
                Some((skin, joint)) => self.carrier(skin.joints[joint], skin.inverse_binds[joint] * skin.mesh_bind),
                None => self.carrier(node, DAffine3::IDENTITY),
            });
            match slot {
                0..4 => (carriers[slot], weights[slot]) = (carrier, weight / strongest),
                _ => self.mesh.weaker.push((self.mesh.positions.len() as u32, carrier, weight / all)),
            }
        }
        self.mesh.positions.push(surface.positions[vertex].to_array());
        self.mesh.carriers.push(carriers);
        self.mesh.weights.push(weights);
        self.mesh.positions.len() as u32 - 1
    }

    fn carrier(&mut self, node: usize, to_node: DAffine3) -> u32 {
        *self.known_carriers.entry((node, to_node.to_cols_array().map(f64::to_bits))).or_insert_with(|| {
            self.carriers.push((node, to_node));
            self.carriers.len() as u32 - 1
        })
    }

    /// A blend shape that the clip leaves alone goes into the positions.
    fn add_shapes(&mut self, piece: &Piece, copies: &[Vec<u32>], at_rest: &[f64], morphed: &HashSet<(usize, usize)>) {
        for (index, (shape, &weight)) in piece.surface.shapes.iter().zip(at_rest).enumerate() {
            let moved = shape.vertices.iter().zip(&shape.positions);
            let moved = moved.flat_map(|(&vertex, offset)| copies[vertex as usize].iter().map(move |&c| (c, *offset)));
            if morphed.contains(&(piece.node, index)) {
                let vertices = moved.clone().map(|(vertex, _)| vertex).collect();
                let offsets = moved.map(|(_, offset)| offset.to_array()).collect();
                self.mesh.morphs.push(Morph { vertices, offsets, ..Morph::default() });
                self.shapes.push((piece.node, index));
            } else if weight != 0.0 {
                for (vertex, offset) in moved {
                    let position = &mut self.mesh.positions[vertex as usize];
                    *position = (Vec3::from(*position) + offset * weight as f32).to_array();
                }
            }
        }
    }
}

impl Piece<'_> {
    fn value<T: Copy>(&self, attribute: Option<&Attribute<T>>, corner: usize) -> Option<T> {
        attribute.map(|attribute| attribute.values[attribute.index(self.surface, corner)])
    }
}
