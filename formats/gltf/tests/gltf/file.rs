//! Inputs, built without the crate's writer.

use base64::{Engine, prelude::BASE64_STANDARD};
use glam::{Mat4, Vec3};
use rigline_scene::{Imported, NoSideFiles, Result};
use serde_json::{Value, json};

/// One black pixel.
pub const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";

pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl File {
    /// Two joints along X, and a triangle with a vertex on each and one on both. The clip twists the elbow by a
    /// quarter turn about X in one second.
    pub fn arm() -> Self {
        let mut file = Self { json: json!({"asset": {"version": "2.0"}}), binary: Vec::new() };
        let attributes = json!({
            "POSITION": file.floats("VEC3", &[0.0, 1.0, 0.0, 2.0, 0.0, 1.0, 1.0, 1.0, 0.0]),
            "JOINTS_0": file.accessor("VEC4", 5121, 3, &[0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0]),
            "WEIGHTS_0": file.floats("VEC4", &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0]),
        });
        let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)].map(|matrix| matrix.to_cols_array());
        let (binds, half) = (file.floats("MAT4", binds.as_flattened()), std::f32::consts::FRAC_1_SQRT_2);
        file.json["meshes"] = json!([{"name": "cloth", "primitives": [{"attributes": attributes}]}]);
        file.json["skins"] = json!([{"joints": [0, 1], "inverseBindMatrices": binds}]);
        file.json["nodes"] = json!([
            {"name": "shoulder", "children": [1]},
            {"name": "elbow", "translation": [1.0, 0.0, 0.0]},
            {"name": "sleeve", "mesh": 0, "skin": 0},
        ]);
        file.json["scenes"] = json!([{"nodes": [0, 2]}]);
        file.json["animations"] = json!([{"name": "twist", "samplers": [], "channels": []}]);
        file.channel(
            json!({"node": 1, "path": "rotation"}),
            &[0.0, 1.0],
            "VEC4",
            &[0., 0., 0., 1., half, 0., 0., half],
        );
        file
    }

    pub fn push(&mut self, list: &str, element: Value) -> usize {
        let mut all = self.json[list].as_array().cloned().unwrap_or_default();
        all.push(element);
        self.json[list] = all.clone().into();
        all.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({"bufferView": view, "type": kind, "componentType": component, "count": count}))
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let width = if kind == "MAT4" { 16 } else { kind[3..].parse().unwrap_or(1) };
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        self.accessor(kind, 5126, numbers.len() / width, &bytes)
    }

    /// Adds to the first clip.
    pub fn channel(&mut self, target: Value, times: &[f32], kind: &str, values: &[f32]) {
        let sampler = json!({"input": self.floats("SCALAR", times), "output": self.floats(kind, values)});
        let clip = &mut self.json["animations"][0];
        let channel = json!({"sampler": clip["samplers"].as_array().unwrap().len(), "target": target});
        clip["samplers"].as_array_mut().unwrap().push(sampler);
        clip["channels"].as_array_mut().unwrap().push(channel);
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn text_with(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len(), "uri": uri}]);
        json.to_string()
    }

    pub fn text(&self) -> String {
        self.text_with(&format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.binary)))
    }

    pub fn read(&self) -> Result<Imported> {
        rigline_gltf::read(self.text().as_bytes(), &NoSideFiles)
    }
}

pub fn png() -> Vec<u8> {
    BASE64_STANDARD.decode(PNG).unwrap()
}
