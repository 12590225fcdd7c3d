//! The body's meshes at rest, in body space, bound to the points of its anatomy.

use glam::DVec3;
use rigline_scene::{Pose, Scene};

use super::{Anatomy, Side};

#[derive(Default)]
pub struct RestSkin {
    pub vertices: Vec<Vertex>,
    /// The sides of the faces, as indices into `vertices`.
    pub edges: Vec<[usize; 2]>,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub rest: DVec3,
    /// The points that move it most and their weights, strongest first. The weights sum to 1, and some may be 0.
    pub weights: [(usize, f64); 4],
}

impl Vertex {
    pub fn rigid(rest: DVec3, point: usize) -> Self {
        Self { rest, weights: [(point, 1.0), (point, 0.0), (point, 0.0), (point, 0.0)] }
    }

    /// `None` if nothing in `weights` moves it.
    fn weighted(rest: DVec3, mut weights: Vec<(usize, f64)>) -> Option<Self> {
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights.truncate(4);
        let total = Some(weights.iter().map(|weight| weight.1).sum::<f64>()).filter(|total| *total > 0.0)?;
        let share = |rank| weights.get(rank).map_or((weights[0].0, 0.0), |&(point, weight)| (point, weight / total));
        Some(Self { rest, weights: [0, 1, 2, 3].map(share) })
    }

    /// The point that moves it most.
    pub fn owner(&self) -> usize {
        self.weights[0].0
    }
}

impl RestSkin {
    /// `pose` is the one that `anatomy` was read from. Props that a skinned limb holds are left out.
    pub fn of(scene: &Scene, anatomy: &Anatomy, pose: &Pose) -> Self {
        let (world, points) = (scene.world(pose), carrying_points(scene, anatomy));
        let mut skin = Self::default();
        let mut is_skinned = vec![false; anatomy.points.len()];
        let mut nodes: Vec<usize> = (0..scene.nodes.len()).collect();
        // Skins come first, as they tell which of the other meshes are props.
        nodes.sort_by_key(|&node| scene.nodes[node].skin.is_none());
        for node in nodes {
            let Some(mesh) = scene.nodes[node].mesh else { continue };
            let joints = scene.nodes[node].skin.map(|skin| &scene.skins[skin].joints);
            let is_in_limb = |point: &usize| Side::of(anatomy.points[*point].rest) != Side::Middle;
            let is_prop = |holder| anatomy.tree.lineage(holder).take_while(is_in_limb).any(|point| is_skinned[point]);
            let holder = points[node].filter(|&holder| !is_prop(holder));
            for (surface, places) in scene.meshes[mesh].surfaces.iter().zip(scene.deform(node, pose, &world)) {
                let joints = joints.filter(|_| !surface.influences.is_empty());
                let mut indices = Vec::with_capacity(places.len());
                for (index, place) in places.into_iter().enumerate() {
                    let rest = anatomy.to_body.transform_point3(place);
                    let vertex = match joints {
                        None => holder.map(|holder| Vertex::rigid(rest, holder)),
                        Some(joints) => {
                            let influences = surface.influences.of(index).iter();
                            let weights =
                                influences.filter_map(|i| Some((points[joints[i.joint as usize]]?, i.weight.into())));
                            Vertex::weighted(rest, weights.collect()).inspect(|v| is_skinned[v.owner()] = true)
                        }
                    };
                    indices.push(vertex.map(|_| skin.vertices.len()));
                    skin.vertices.extend(vertex);
                }
                for face in surface.faces() {
                    let ends = surface.corners[face].iter().map(|&vertex| indices[vertex as usize]);
                    skin.edges.extend(ends.clone().zip(ends.cycle().skip(1)).filter_map(|(a, b)| Some([a?, b?])));
                }
            }
        }
        skin
    }
}

/// For each node, the point of the body that it is or hangs from.
fn carrying_points(scene: &Scene, anatomy: &Anatomy) -> Vec<Option<usize>> {
    let mut points = vec![None; scene.nodes.len()];
    for (index, point) in anatomy.points.iter().enumerate().filter(|(_, point)| point.tip.is_none()) {
        points[point.node] = Some(index);
    }
    for &node in scene.order() {
        points[node] = points[node].or_else(|| points[scene.nodes[node].parent?]);
    }
    points
}
