//! Meshes. One that its nodes bind in different ways is written once for each way.

use rigline_scene::{Mesh, Notes, Result, Topology};

use super::{
    Put, Writer, element, material,
    primitive::Primitive,
    rig::{Binding, Rig},
    vertices,
};
use crate::json::Object;

pub struct Meshes {
    pub json: Vec<Object>,
    /// For each of the scene's nodes. A mesh without faces is not written.
    pub of_node: Vec<Option<usize>>,
}

pub fn write_all(writer: &mut Writer, rig: &Rig, materials: &[material::Written]) -> Result<Meshes> {
    let scene = writer.scene;
    let mut users = vec![Vec::new(); scene.meshes.len()];
    for (index, mesh) in scene.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.mesh?))) {
        users[mesh].push((index, rig.uses[index].map_or(rig.unskinned[mesh], |(_, binding)| binding)));
    }
    let mut meshes = Meshes { json: Vec::new(), of_node: vec![None; scene.nodes.len()] };
    let mut add = |writer: &mut Writer, mesh, binding| -> Result<Option<usize>> {
        let index = meshes.json.len();
        meshes.json.extend(write(writer, mesh, binding, materials)?);
        Ok((index < meshes.json.len()).then_some(index))
    };
    // Copies come last, so that each mesh keeps its index.
    let mut written = Vec::new();
    for (index, mesh) in scene.meshes.iter().enumerate() {
        let binding = users[index].first().map_or(rig.unskinned[index], |(_, binding)| *binding);
        written.push(vec![(binding, add(writer, mesh, binding)?)]);
        note_losses(mesh, &mut writer.notes);
    }
    for ((mesh, users), written) in scene.meshes.iter().zip(users).zip(&mut written) {
        for (node, binding) in users {
            let known = written.iter().find(|(known, _)| *known == binding).map(|(_, index)| *index);
            meshes.of_node[node] = known.map_or_else(|| add(writer, mesh, binding), Ok)?;
            written.extend(known.is_none().then_some((binding, meshes.of_node[node])));
        }
    }
    Ok(meshes)
}

fn write(
    writer: &mut Writer,
    mesh: &Mesh,
    binding: Binding,
    materials: &[material::Written],
) -> Result<Option<Object>> {
    let mut primitives = Vec::new();
    for surface in &mesh.surfaces {
        for part in vertices::parts(surface) {
            let material = part.material.map(|material| &materials[material]);
            primitives.push(Primitive { name: &mesh.name, surface, part: &part, binding, material }.write(writer)?);
        }
    }
    if primitives.is_empty() {
        writer.notes.add("a mesh without faces is dropped: glTF does not allow it", &mesh.name);
        return Ok(None);
    }
    let mut properties = mesh.properties.clone();
    if mesh.shapes.iter().any(|shape| !shape.name.is_empty()) {
        properties.put_list("targetNames", mesh.shapes.iter().map(|shape| shape.name.as_str()).collect());
    }
    let mut object = element(mesh.remainder.get(), &mesh.name, &properties);
    object.put("primitives", primitives);
    object.put_list("weights", mesh.shapes.iter().map(|shape| shape.weight).collect());
    Ok(Some(object))
}

fn note_losses(mesh: &Mesh, notes: &mut Notes) {
    for surface in &mesh.surfaces {
        if let Topology::Polygons(sizes) = &surface.topology {
            let count = sizes.iter().filter(|&&size| size < 3).count();
            notes.add_count("faces with fewer than three corners are dropped", count);
        }
        // The name of a lone set tells nothing.
        let names = |sets: Vec<&String>| sets.len() > 1 && sets.iter().any(|name| !name.is_empty());
        if names(surface.uv_sets.iter().map(|set| &set.name).collect())
            || names(surface.colour_sets.iter().map(|set| &set.name).collect())
        {
            notes.add("UV and colour sets lose their names: glTF numbers them", &mesh.name);
        }
    }
}
