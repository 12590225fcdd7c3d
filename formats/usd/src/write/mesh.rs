//! Geometry, its primvars and its material bindings.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use rigline_scene::{Aspect, Attribute, Surface, Topology};

use super::Writer;
use crate::{
    kept::Geometry,
    layer::{Prim, Type, Value},
};

const BINDING: (&str, &str) = ("MaterialBindingAPI", "material:binding");

/// The primvar of a UV set. It is the same on every mesh, so that they can share materials.
pub fn uv_name(set: usize) -> String {
    if set == 0 { "st".to_owned() } else { format!("st{set}") }
}

fn colour_name(set: usize) -> String {
    if set == 0 { "displayColor".to_owned() } else { format!("color{set}") }
}

/// The primvar of a set, given those that the source had.
fn primvar(kept: Option<&Vec<String>>, set: usize, usual: fn(usize) -> String) -> String {
    kept.and_then(|names| names.get(set).cloned()).unwrap_or_else(|| usual(set))
}

pub fn vectors(kind: Type, vectors: &[Vec3]) -> Value {
    kind.array().numbers(vectors.iter().flat_map(Vec3::to_array))
}

fn set_primvar<T, const WIDTH: usize>(
    prim: &mut Prim,
    name: &str,
    kind: Type,
    set: &Attribute<T>,
    numbers: impl Fn(&T) -> [f32; WIDTH],
) {
    let interpolation = Value::token(if set.by_corner.is_some() { "faceVarying" } else { "vertex" });
    let values = kind.array().numbers(set.values.iter().flat_map(numbers));
    prim.set(&format!("primvars:{name}"), values).with("interpolation", interpolation);
    if let Some(indices) = &set.by_corner {
        prim.set(&format!("primvars:{name}:indices"), Value::integers(indices.iter().copied()));
    }
}

impl Writer<'_> {
    /// `kept` is set for a prim from USD, which gets all but its shape back from its copy.
    pub fn write_geometry(&mut self, node: usize, surface: &Surface, kept: Option<&Geometry>, path: &str) {
        match kept {
            Some(kept) if kept.is_copied => {}
            Some(kept) if kept.is_left_handed => {
                let mut flipped = surface.clone();
                flipped.flip_faces();
                self.write_shape(&flipped, Some(kept), path);
            }
            _ => self.write_shape(surface, kept, path),
        }
        self.name_sets(surface, kept, path);
        self.bind_materials(node, surface, kept, path);
    }

    fn write_shape(&mut self, surface: &Surface, kept: Option<&Geometry>, path: &str) {
        let prim = self.root.at(path);
        prim.set("points", vectors(Type::POINT, &surface.positions));
        let corner = |pick: fn(Vec3, Vec3) -> Vec3| surface.positions.iter().copied().reduce(pick).unwrap_or_default();
        prim.set("extent", vectors(Type::FLOAT3, &[corner(Vec3::min), corner(Vec3::max)]));
        let sizes = Value::integers(surface.faces().map(|face| face.len() as u32));
        match surface.topology {
            Topology::Points => {}
            Topology::Lines => {
                prim.set_uniform("type", Value::token("linear"));
                prim.set("curveVertexCounts", sizes);
            }
            Topology::Triangles | Topology::Polygons(_) => {
                prim.set("faceVertexCounts", sizes);
                prim.set("faceVertexIndices", Value::integers(surface.corners.iter().copied()));
                // Without a scheme a mesh is subdivided.
                if kept.is_none() {
                    prim.set_uniform("subdivisionScheme", Value::token("none"));
                }
            }
        }
        surface.normals.iter().for_each(|set| set_primvar(prim, "normals", Type::NORMAL, set, Vec3::to_array));
        surface.tangents.iter().for_each(|set| set_primvar(prim, "tangents", Type::FLOAT4, set, Vec4::to_array));
        for (index, set) in surface.uv_sets.iter().enumerate() {
            let name = primvar(kept.map(|kept| &kept.uv_sets), index, uv_name);
            set_primvar(prim, &name, Type::UV, set, |uv| [uv.x, 1.0 - uv.y]);
        }
        for (index, set) in surface.colour_sets.iter().enumerate().filter(|_| kept.is_none()) {
            match index {
                0 => set_primvar(prim, &colour_name(0), Type::RGB, set, |colour| colour.truncate().to_array()),
                _ => set_primvar(prim, &colour_name(index), Type::RGBA, set, Vec4::to_array),
            }
            if index == 0 && set.values.iter().any(|colour| colour.w != 1.0) {
                set_primvar(prim, "displayOpacity", Type::FLOAT, set, |colour| [colour.w]);
            }
        }
    }

    /// Records the names of the sets whose primvars have others.
    fn name_sets(&mut self, surface: &Surface, kept: Option<&Geometry>, path: &str) {
        let uvs = surface.uv_sets.iter().enumerate();
        let uvs = uvs.map(|(index, set)| (primvar(kept.map(|kept| &kept.uv_sets), index, uv_name), set.name.clone()));
        let colours = surface.colour_sets.iter().enumerate();
        let colours = colours
            .map(|(index, set)| (primvar(kept.map(|kept| &kept.colour_sets), index, colour_name), set.name.clone()));
        self.record(path).sets =
            uvs.chain(colours).filter(|(primvar, name)| primvar != name && !name.is_empty()).collect();
    }

    fn bind_materials(&mut self, node: usize, surface: &Surface, kept: Option<&Geometry>, path: &str) {
        let mut faces = BTreeMap::<usize, Vec<u32>>::new();
        for face in 0..surface.face_count() {
            surface
                .materials
                .of(face)
                .into_iter()
                .for_each(|material| faces.entry(material).or_default().push(face as u32));
        }
        let (scene, prim) = (self.scene, self.root.at(path));
        let is_double_sided = |&material: &usize| scene.materials[material].double_sided;
        if kept.is_none() && faces.keys().any(is_double_sided) {
            prim.set_uniform("doubleSided", Type::BOOL.numbers([true]));
            if !faces.keys().all(is_double_sided) {
                let message = "a mesh is double-sided as a whole in USD, if any of its materials is";
                self.notes.add_change(Aspect::DoubleSided, message, &scene.nodes[node].name);
            }
        }
        if let Some((&only, _)) = faces.iter().find(|(_, faces)| faces.len() == surface.face_count()) {
            return prim.bind(BINDING.0, BINDING.1, vec![self.materials[only].clone()]);
        } else if !faces.is_empty() {
            prim.set_uniform("subsetFamily:materialBind:familyType", Value::token("nonOverlapping"));
        }
        for (material, faces) in faces {
            let known = kept.into_iter().flat_map(|kept| &kept.subsets).find(|(bound, _)| *bound == material);
            let name = known.map_or(&scene.materials[material].name, |(_, name)| name);
            let subset = self.root.define(&self.names.claim(path, name), "GeomSubset");
            subset.set_uniform("elementType", Value::token("face"));
            subset.set_uniform("familyName", Value::token("materialBind"));
            subset.set("indices", Value::integers(faces));
            subset.bind(BINDING.0, BINDING.1, vec![self.materials[material].clone()]);
        }
    }
}
