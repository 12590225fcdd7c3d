//! The `extent` of each SkelRoot. USD's bounds stop there, so it must hold every mesh below it on every frame.

use glam::{DAffine3, DMat3, DVec3};
use rigline_scene::{Clip, Mesh, Pose, Scene};

use super::{
    Writer,
    clock::{Clock, samples},
};
use crate::layer::{Data, Prim, Type};

#[derive(Clone, Copy)]
struct Bounds {
    low: DVec3,
    high: DVec3,
}

impl Bounds {
    const EMPTY: Self = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };

    fn add(&mut self, point: DVec3) {
        (self.low, self.high) = (self.low.min(point), self.high.max(point));
    }

    fn is_finite(&self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    fn transformed(self, matrix: DAffine3) -> [DVec3; 2] {
        let centre = matrix.transform_point3(self.low.midpoint(self.high));
        let reach = DMat3::abs(&matrix.matrix3) * (self.high - self.low) / 2.0;
        [centre - reach, centre + reach]
    }
}

/// A node's mesh as a few boxes, which cost far less to move than its vertices and always hold them.
struct Boxes {
    node: usize,
    /// A node, what takes the mesh into that node's space, and the box round the vertices that the node moves.
    parts: Vec<(usize, DAffine3, Bounds)>,
    /// Round the offsets of each blend shape.
    shapes: Vec<Bounds>,
}

impl Boxes {
    fn new(scene: &Scene, node: usize, mesh: &Mesh) -> Self {
        let skin = scene.nodes[node].skin.map(|skin| &scene.skins[skin]);
        let joints = skin.iter().flat_map(|skin| {
            let binds = skin.inverse_binds.iter().map(|unbind| *unbind * skin.mesh_bind);
            skin.joints.iter().zip(binds).map(|(&joint, bind)| (joint, bind, Bounds::EMPTY))
        });
        let mut parts: Vec<_> = joints.chain([(node, DAffine3::IDENTITY, Bounds::EMPTY)]).collect();
        let (own, mut shapes) =
            (parts.len() - 1, vec![Bounds { low: DVec3::ZERO, high: DVec3::ZERO }; mesh.shapes.len()]);
        for surface in &mesh.surfaces {
            let is_skinned = skin.is_some() && !surface.influences.is_empty();
            for (vertex, position) in surface.positions.iter().enumerate() {
                match if is_skinned { surface.influences.of(vertex) } else { &[] } {
                    [] => parts[own].2.add(position.as_dvec3()),
                    all => all.iter().for_each(|influence| parts[influence.joint as usize].2.add(position.as_dvec3())),
                }
            }
            for (bounds, shape) in shapes.iter_mut().zip(&surface.shapes) {
                shape.positions.iter().for_each(|offset| bounds.add(offset.as_dvec3()));
            }
        }
        parts.retain(|(.., bounds)| bounds.is_finite());
        Self { node, parts, shapes }
    }

    fn corners(&self, pose: &Pose, place: impl Fn(usize) -> DAffine3) -> impl Iterator<Item = DVec3> {
        let (mut low, mut high) = (DVec3::ZERO, DVec3::ZERO);
        for (shape, &weight) in self.shapes.iter().zip(&pose.weights[self.node]) {
            let [a, b] = [shape.low * weight, shape.high * weight];
            (low, high) = (low + a.min(b), high + a.max(b));
        }
        self.parts.iter().flat_map(move |&(node, bind, bounds)| {
            Bounds { low: bounds.low + low, high: bounds.high + high }.transformed(place(node) * bind)
        })
    }
}

pub struct SkelRoot {
    /// `None` for the prim that is added above the whole scene.
    node: Option<usize>,
    meshes: Vec<Boxes>,
}

impl SkelRoot {
    /// In its own space. `None` where that has no size.
    fn extent(&self, scene: &Scene, pose: &Pose) -> Option<Vec<f64>> {
        let (world, mut bounds) = (scene.world(pose), Bounds::EMPTY);
        let inwards = self.node.map_or(DAffine3::IDENTITY, |node| world[node].inverse());
        let corners = self.meshes.iter().flat_map(|mesh| mesh.corners(pose, |node| inwards * world[node]));
        corners.for_each(|corner| bounds.add(corner));
        bounds.is_finite().then(|| [bounds.low.to_array(), bounds.high.to_array()].concat())
    }
}

impl Writer<'_> {
    /// Those that have a mesh below them.
    pub fn skel_roots(&mut self) -> Vec<SkelRoot> {
        let scene = self.with_caches;
        let is_wrapped = !self.paths.iter().flatten().any(|path| *path == self.top);
        let nodes = (0..scene.nodes.len()).filter(|&node| self.paths[node].is_some()).map(Some);
        let mut roots = Vec::new();
        for node in nodes.chain(is_wrapped.then_some(None)).collect::<Vec<_>>() {
            if self.root.at(&self.path_of(node)).type_name.as_deref() != Some("SkelRoot") {
                continue;
            }
            let (mut pending, mut meshes) =
                (node.map_or_else(|| scene.order().to_vec(), |node| vec![node]), Vec::new());
            while let Some(below) = pending.pop() {
                meshes.extend(scene.nodes[below].mesh.map(|mesh| Boxes::new(scene, below, &scene.meshes[mesh])));
                pending.extend(if node.is_some() { scene.children(below) } else { &[] });
            }
            roots.extend((!meshes.is_empty()).then_some(SkelRoot { node, meshes }));
        }
        roots
    }

    /// The default value is the extent at rest.
    pub fn write_extents(&self, skel_roots: &[SkelRoot], clip: &Clip, rate: f64, root: &mut Prim) {
        let scene = self.with_caches;
        for skel_root in skel_roots {
            let Some(rest) = skel_root.extent(scene, &scene.rest_pose()) else { continue };
            let mut clock = Clock::new(clip, rate);
            clock.add_frames();
            let at = |(time, code)| Some((code, skel_root.extent(scene, &scene.pose(clip, time))?));
            let mut samples = samples(clock.ticks().into_iter().filter_map(at));
            if samples.iter().all(|(_, extent)| matches!(extent, Data::Numbers(extent) if *extent == rest)) {
                samples.clear();
            }
            root.at(&self.path_of(skel_root.node)).set("extent", Type::FLOAT3.array().numbers(rest)).samples = samples;
        }
    }
}
