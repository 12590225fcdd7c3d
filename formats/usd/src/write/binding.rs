//! Skin weights and blend shapes.

use std::collections::HashSet;

use glam::Vec3;
use rigline_scene::{ShapeOffsets, Skinning, Surface};

use super::{
    Writer,
    clock::{Clock, samples},
    mesh::vectors,
    motion::Motion,
    rigs::Binding,
};
use crate::{
    layer::{Data, Prim, Type, Value},
    record::{Label, SHARE_PRIMVAR},
};

const SCHEMA: &str = "SkelBindingAPI";

/// One weight of a skeleton's animations. Shapes of one name share it if they always have the same weight.
pub struct Morph {
    token: String,
    /// The node and the shape that first had it.
    shape: (usize, usize),
    rest: f64,
}

impl Writer<'_> {
    pub fn write_binding(&mut self, node: usize, surface: &Surface, path: &str) {
        let binding = self.rigs.bindings[node].as_ref();
        if binding.is_none() && surface.shapes.is_empty() {
            return;
        }
        let rig = binding.map_or(0, |binding| binding.rig);
        self.root.at(path).bind(SCHEMA, "skel:skeleton", vec![self.skeletons[rig].path.clone()]);
        binding.into_iter().for_each(|binding| self.write_skin(node, binding, surface, path));
        if !surface.shapes.is_empty() {
            self.write_shapes(node, rig, surface, path);
        }
    }

    fn write_skin(&mut self, node: usize, binding: &Binding, surface: &Surface, path: &str) {
        let (prim, skeleton) = (self.root.at(path), &self.skeletons[binding.rig]);
        if !binding.joints.iter().copied().eq(0..skeleton.joints.len()) {
            let paths = binding.joints.iter().map(|&joint| &skeleton.joints[joint]);
            prim.set_uniform("skel:joints", Type::TOKEN.array().texts(paths));
        }
        prim.set("primvars:skel:geomBindTransform", Type::MATRIX.matrices([skeleton.bind_space * binding.mesh_bind]));
        set_weights(prim, binding, surface);
        self.record(path).own_joint = binding.has_own_joint;

        let node = &self.scene.nodes[node];
        let Some(skin) = node.skin.filter(|_| !binding.places.is_empty()).map(|skin| &self.scene.skins[skin]) else {
            return;
        };
        let name = Some(skin.name.clone()).filter(|name| !name.is_empty());
        self.record(path).skin = Label { name, properties: skin.properties.clone() };
        if skin.skinning == Skinning::DualQuaternion {
            let prim = self.root.at(path);
            prim.set_uniform("primvars:skel:skinningMethod", Value::token("dualQuaternion"));
            if surface.dual_quaternion_share.iter().any(|&share| share != 1.0) {
                let shares = Type::FLOAT.array().numbers(surface.dual_quaternion_share.iter().copied());
                prim.set(SHARE_PRIMVAR, shares).with("interpolation", Value::token("vertex"));
                let note =
                    "a skin that blends linear and dual-quaternion skinning by vertex is all dual-quaternion in USD";
                self.notes.add(note, &node.name);
            }
        }
    }

    fn write_shapes(&mut self, index: usize, rig: usize, surface: &Surface, path: &str) {
        let node = &self.scene.nodes[index];
        let shapes = node.mesh.map_or(&[][..], |mesh| &self.scene.meshes[mesh].shapes);
        let (mut tokens, mut targets, mut used) = (Vec::new(), Vec::new(), HashSet::new());
        for (shape, (about, offsets)) in shapes.iter().zip(&surface.shapes).enumerate() {
            let rest = node.weights.get(shape).copied().unwrap_or(about.weight);
            let token =
                self.token(rig, &about.name, Morph { token: String::new(), shape: (index, shape), rest }, &used);
            let target = self.names.claim(path, if about.name.is_empty() { "shape" } else { &about.name });
            set_offsets(self.root.define(&target, "BlendShape"), offsets);
            self.record(&target).name = (token != about.name).then(|| about.name.clone());
            used.insert(token.clone());
            tokens.push(token);
            targets.push(target);
        }
        let prim = self.root.at(path);
        prim.set_uniform("skel:blendShapes", Type::TOKEN.array().texts(tokens));
        prim.bind(SCHEMA, "skel:blendShapeTargets", targets);
    }

    /// A token may be any text. Where two of one name must differ, the later gains an underscore.
    fn token(&mut self, rig: usize, name: &str, mut morph: Morph, used: &HashSet<String>) -> String {
        let name = if name.is_empty() { format!("shape{}", morph.shape.1) } else { name.replace('\0', "_") };
        let rivals = self.morphs.entry((rig, name.trim_end_matches('_').to_owned())).or_default();
        let is_same = |known: &&Morph| {
            let agree = |motion: &Motion| motion.weights.get(&known.shape) == motion.weights.get(&morph.shape);
            known.rest == morph.rest && !used.contains(&known.token) && self.motions.iter().all(agree)
        };
        if let Some(known) = rivals.iter().find(is_same) {
            return known.token.clone();
        }
        let is_taken = rivals.iter().any(|known| known.token == name);
        let longest = rivals.iter().map(|known| &known.token).max_by_key(|token| token.len());
        morph.token = longest.filter(|_| is_taken).map_or(name, |longest| format!("{longest}_"));
        rivals.push_mut(morph).token.clone()
    }

    /// The default weights are those at rest.
    pub fn animate_shapes(&self, rig: usize, motion: &Motion, mut clock: Clock, animation: &mut Prim) {
        let of_rig = self.morphs.range((rig, String::new())..(rig + 1, String::new()));
        let morphs: Vec<_> = of_rig.flat_map(|(_, morphs)| morphs).map(|m| (m, motion.weights.get(&m.shape))).collect();
        let is_keyed = morphs.iter().any(|(_, curve)| curve.is_some());
        if !is_keyed && morphs.iter().all(|(morph, _)| morph.rest == 0.0) {
            return;
        }
        animation.set_uniform("blendShapes", Type::TOKEN.array().texts(morphs.iter().map(|(morph, _)| &morph.token)));
        let weights = animation.declare("blendShapeWeights", Type::FLOAT.array());
        weights.default = Some(Data::Numbers(morphs.iter().map(|(morph, _)| morph.rest).collect()));
        if is_keyed {
            morphs.iter().filter_map(|(_, curve)| *curve).for_each(|curve| clock.add(curve));
            let row = |time| morphs.iter().map(|(morph, curve)| curve.map_or(morph.rest, |c| c.sample(time))).collect();
            weights.samples = samples(clock.ticks().into_iter().map(|(time, code)| (code, row(time))));
        }
    }
}

/// Every vertex has as many weights as the one with the most.
fn set_weights(prim: &mut Prim, binding: &Binding, surface: &Surface) {
    let is_rigid = binding.places.is_empty();
    let (vertices, size) = if is_rigid { (1, 1) } else { (surface.positions.len(), surface.influences.most().max(1)) };
    let (mut indices, mut weights) = (Vec::<u32>::new(), Vec::<f32>::new());
    for vertex in 0..vertices {
        let first = indices.len();
        for influence in if is_rigid || surface.influences.is_empty() { &[] } else { surface.influences.of(vertex) } {
            let place = binding.places[influence.joint as usize];
            // Blender keeps only one weight for a joint.
            match indices[first..].iter().position(|&known| known == place) {
                Some(known) => weights[first + known] += influence.weight,
                None => {
                    indices.push(place);
                    weights.push(influence.weight);
                }
            }
        }
        // Without an own joint, no face has this vertex, and any joint will do.
        if indices.len() == first {
            indices.push(binding.joints.len() as u32 - 1);
            weights.push(1.0);
        }
        indices.resize(first + size, 0);
        weights.resize(first + size, 0.0);
    }
    let values = [("jointIndices", Value::integers(indices)), ("jointWeights", Type::FLOAT.array().numbers(weights))];
    for (name, value) in values {
        prim.set(&format!("primvars:skel:{name}"), value)
            .with("elementSize", Type::INT.numbers([size as u32]))
            .with("interpolation", Value::token(if is_rigid { "constant" } else { "vertex" }));
    }
}

fn set_offsets(prim: &mut Prim, shape: &ShapeOffsets) {
    // No indices would mean every point.
    let still = ShapeOffsets { vertices: vec![0], positions: vec![Vec3::ZERO], normals: Vec::new() };
    let shape = if shape.vertices.is_empty() { &still } else { shape };
    prim.set_uniform("pointIndices", Value::integers(shape.vertices.iter().copied()));
    prim.set_uniform("offsets", vectors(Type::VECTOR, &shape.positions));
    if !shape.normals.is_empty() {
        prim.set_uniform("normalOffsets", vectors(Type::VECTOR, &shape.normals));
    }
}
