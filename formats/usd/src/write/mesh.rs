//! Geometry, its primvars and its material bindings.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use rigline_scene::{Attribute, Surface, Topology};

use super::{Writer, tree::origin};
use crate::layer::{Prim, Type, Value};

const BINDING: (&str, &str) = ("MaterialBindingAPI", "material:binding");

/// The primvar of a UV set. It is the same on every mesh, so that they can share materials.
pub fn uv_name(set: usize) -> String {
    if set == 0 { "st".to_owned() } else { format!("st{set}") }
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
    pub fn write_geometry(&mut self, node: usize, surface: &Surface, path: &str) {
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
                let was_mesh = origin(&self.scene.nodes[node]).filter(|origin| origin.type_name == "Mesh");
                let scheme =
                    was_mesh.map_or(Some("none"), |was| was.tokens.get("subdivisionScheme").map(String::as_str));
                scheme.into_iter().for_each(|scheme| prim.set_uniform("subdivisionScheme", Value::token(scheme)));
            }
        }
        self.write_primvars(surface, path);
        self.bind_materials(node, surface, path);
    }

    fn write_primvars(&mut self, surface: &Surface, path: &str) {
        let (prim, mut names) = (self.root.at(path), BTreeMap::new());
        surface.normals.iter().for_each(|set| set_primvar(prim, "normals", Type::NORMAL, set, Vec3::to_array));
        surface.tangents.iter().for_each(|set| set_primvar(prim, "tangents", Type::FLOAT4, set, Vec4::to_array));
        for (index, set) in surface.uv_sets.iter().enumerate() {
            set_primvar(prim, &uv_name(index), Type::UV, set, |uv| [uv.x, 1.0 - uv.y]);
            names.insert(uv_name(index), set.name.clone());
        }
        for (index, set) in surface.colour_sets.iter().enumerate() {
            let name = if index == 0 { "displayColor".to_owned() } else { format!("color{index}") };
            match index {
                0 => set_primvar(prim, &name, Type::RGB, set, |colour| colour.truncate().to_array()),
                _ => set_primvar(prim, &name, Type::RGBA, set, Vec4::to_array),
            }
            if index == 0 && set.values.iter().any(|colour| colour.w != 1.0) {
                set_primvar(prim, "displayOpacity", Type::FLOAT, set, |colour| [colour.w]);
            }
            names.insert(name, set.name.clone());
        }
        names.retain(|primvar, name| primvar != name && !name.is_empty());
        self.record(path).sets = names;
    }

    fn bind_materials(&mut self, node: usize, surface: &Surface, path: &str) {
        let mut faces = BTreeMap::<usize, Vec<u32>>::new();
        for face in 0..surface.face_count() {
            surface
                .materials
                .of(face)
                .into_iter()
                .for_each(|material| faces.entry(material).or_default().push(face as u32));
        }
        let is_tinted = surface.colour_sets.first().is_some_and(|set| set.values.iter().any(|c| *c != Vec4::ONE));
        if is_tinted && !faces.is_empty() && !self.is_from_usd() {
            self.notes.add("vertex colours are kept, but do not tint a USD material", &self.scene.nodes[node].name);
        }
        let prim = self.root.at(path);
        if faces.keys().any(|&material| self.scene.materials[material].double_sided) {
            prim.set_uniform("doubleSided", Type::BOOL.numbers([true]));
        }
        if let Some((&only, _)) = faces.iter().find(|(_, faces)| faces.len() == surface.face_count()) {
            return prim.bind(BINDING.0, BINDING.1, vec![self.materials[only].clone()]);
        } else if !faces.is_empty() {
            prim.set_uniform("subsetFamily:materialBind:familyType", Value::token("nonOverlapping"));
        }
        for (material, faces) in faces {
            let subset = self.root.define(&self.names.claim(path, &self.scene.materials[material].name), "GeomSubset");
            subset.set_uniform("elementType", Value::token("face"));
            subset.set_uniform("familyName", Value::token("materialBind"));
            subset.set("indices", Value::integers(faces));
            subset.bind(BINDING.0, BINDING.1, vec![self.materials[material].clone()]);
        }
    }
}
