//! Polygons and their attributes.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, Vec2, Vec3, Vec4};
use rigline_scene::{Allowance, Attribute, FaceMaterials, Mesh, Notes, RawScene, Result, Surface, Topology};

use super::{NodeIndex, edges, matrix, properties, shapes, skins, smoothing_groups::Groups, split, vector};

/// About what a corner takes in a mesh, with its normal and UV.
const CORNER_BYTES: usize = 12;

/// Nodes share a mesh if they also have the same materials and geometric transform, which go into it.
pub fn read(
    index: &NodeIndex,
    groups: &Groups,
    mut allowance: Allowance,
    scene: &mut RawScene,
    notes: &mut Notes,
) -> Result<()> {
    let (mut meshes, mut skins) = (HashMap::new(), HashMap::new());
    for (number, node) in index.nodes.iter().enumerate() {
        let Some(source) = node.mesh.as_deref().filter(|mesh| !mesh.vertices.is_empty()) else { continue };
        let id = source.element.typed_id;
        let is_copy = skins.contains_key(&id);
        let binding = skins.entry(id).or_insert_with(|| skins::read(source, index, scene, notes));
        let place = matrix(&node.geometry_to_node);
        let materials: Vec<u32> = node.materials.iter().map(|material| material.element.typed_id).collect();
        let key = (id, place.to_cols_array().map(f64::to_bits), materials);
        if !meshes.contains_key(&key) {
            // Instances that differ each need a copy, so a small file could ask for any amount of memory.
            if is_copy {
                allowance.spend(source.num_indices + source.num_vertices, CORNER_BYTES)?;
            }
            let mesh = scene.meshes.push_mut(mesh(node, source, binding.as_ref(), notes));
            edges::keep(source, groups, mesh, notes, &mut scene.source.remainder_losses);
        }
        scene.nodes[number].mesh = Some(*meshes.entry(key).or_insert(scene.meshes.len() - 1));
        scene.nodes[number].skin = binding.as_ref().map(|binding| binding.skin);
    }
    Ok(())
}

fn mesh(node: &ufbx::Node, source: &ufbx::Mesh, binding: Option<&skins::Binding>, notes: &mut Notes) -> Mesh {
    let mut surface = surface(node, source);
    if let Some(binding) = binding {
        binding.weigh(source.num_vertices, &mut surface);
    }
    let shapes;
    (shapes, surface.shapes) = shapes::read(source, notes);
    if node.has_geometry_transform {
        place(&mut surface, matrix(&node.geometry_to_node));
    }
    let name = if source.element.name.is_empty() { &node.element.name } else { &source.element.name };
    let properties = properties::read(&source.element.props);
    Mesh { name: name.to_string(), surfaces: split::by_topology(surface), shapes, properties, ..Mesh::default() }
}

fn surface(node: &ufbx::Node, mesh: &ufbx::Mesh) -> Surface {
    let single = |v: &ufbx::Vec3| vector(*v).as_vec3();
    let uvs = |set: &ufbx::UvSet| {
        let flipped = set.vertex_uv.values.iter().map(|uv| Vec2::new(uv.x as f32, (1.0 - uv.y) as f32));
        attribute(mesh, &set.name, flipped, &set.vertex_uv.indices)
    };
    let colours = |set: &ufbx::ColorSet| {
        let values = set.vertex_color.values.iter().map(|c| Vec4::from([c.x, c.y, c.z, c.w].map(|part| part as f32)));
        attribute(mesh, &set.name, values, &set.vertex_color.indices)
    };
    let normals = mesh.vertex_normal.values.iter().map(|normal| single(normal).normalize_or(Vec3::Y));
    let is_triangles = mesh.faces.iter().all(|face| face.num_indices == 3);
    let sizes = || Topology::Polygons(mesh.faces.iter().map(|face| face.num_indices).collect());
    Surface {
        positions: mesh.vertices.iter().map(single).collect(),
        corners: mesh.vertex_indices.to_vec(),
        topology: if is_triangles { Topology::Triangles } else { sizes() },
        materials: materials(node, mesh),
        normals: attribute(mesh, "", normals, &mesh.vertex_normal.indices),
        tangents: tangents(mesh),
        uv_sets: mesh.uv_sets.iter().filter_map(uvs).collect(),
        colour_sets: mesh.color_sets.iter().filter_map(colours).collect(),
        ..Surface::default()
    }
}

/// `None` for a layer that the mesh lacks or that has no values.
fn attribute<T>(mesh: &ufbx::Mesh, name: &str, values: impl Iterator<Item = T>, by: &[u32]) -> Option<Attribute<T>> {
    let values: Vec<T> = values.collect();
    let is_whole = !by.is_empty() && by.len() == mesh.num_indices && by.iter().all(|&i| (i as usize) < values.len());
    let is_per_vertex = values.len() == mesh.num_vertices && by == &*mesh.vertex_indices;
    is_whole.then(|| Attribute { name: name.to_owned(), values, by_corner: (!is_per_vertex).then(|| by.to_vec()) })
}

fn tangents(mesh: &ufbx::Mesh) -> Option<Attribute<Vec4>> {
    let at = |layer: &ufbx::VertexVec3, corner: usize| {
        layer.values.get(*layer.indices.get(corner)? as usize).map(|&value| vector(value).as_vec3())
    };
    let tangent = |corner: usize| {
        let (tangent, normal) = (at(&mesh.vertex_tangent, corner)?, at(&mesh.vertex_normal, corner)?);
        let side = at(&mesh.vertex_bitangent, corner).map_or(1.0, |bitangent| normal.cross(tangent).dot(bitangent));
        Some(tangent.normalize_or(Vec3::X).extend(if side < 0.0 { -1.0 } else { 1.0 }))
    };
    let values: Vec<Vec4> = (0..mesh.num_indices).map(tangent).collect::<Option<_>>()?;
    let by_corner = Some((0..values.len() as u32).collect());
    (!values.is_empty()).then_some(Attribute { name: String::new(), values, by_corner })
}

fn materials(node: &ufbx::Node, mesh: &ufbx::Mesh) -> FaceMaterials {
    let material = |slot: u32| node.materials.get(slot as usize).map(|material| material.element.typed_id as usize);
    let first = mesh.face_material.first().copied().unwrap_or(0);
    if mesh.face_material.len() != mesh.faces.len() || mesh.face_material.iter().all(|&slot| slot == first) {
        return FaceMaterials::Uniform(material(first));
    }
    FaceMaterials::PerFace(mesh.face_material.iter().map(|&slot| material(slot)).collect())
}

/// Applies a geometric transform: one that moves a node's mesh and not its children.
fn place(surface: &mut Surface, place: DAffine3) {
    let apply = |matrix: DMat3, v: Vec3| (matrix * v.as_dvec3()).as_vec3();
    let (linear, mirror) = (place.matrix3, place.matrix3.determinant().signum());
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    let for_normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * mirror;
    let for_normal_offsets = for_normals / linear.determinant().abs().powf(2.0 / 3.0).max(f64::MIN_POSITIVE);

    surface.positions.iter_mut().for_each(|point| *point = place.transform_point3(point.as_dvec3()).as_vec3());
    for normal in surface.normals.iter_mut().flat_map(|set| &mut set.values) {
        *normal = apply(for_normals, *normal).normalize_or(*normal);
    }
    for tangent in surface.tangents.iter_mut().flat_map(|set| &mut set.values) {
        *tangent = apply(linear, tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w * mirror as f32);
    }
    for shape in &mut surface.shapes {
        shape.positions.iter_mut().for_each(|offset| *offset = apply(linear, *offset));
        shape.normals.iter_mut().for_each(|offset| *offset = apply(for_normal_offsets, *offset));
    }
    if mirror < 0.0 {
        *surface = split::turned_inside_out(surface);
    }
}
