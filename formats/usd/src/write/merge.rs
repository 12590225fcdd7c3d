//! A mesh as surfaces that each fit one prim: a Mesh, BasisCurves or Points.

use std::{borrow::Cow, collections::HashMap};

use glam::{Vec2, Vec3, Vec4};
use rigline_scene::{Attribute, FaceMaterials, Mesh, ShapeOffsets, Surface, Topology};

pub fn type_name(surface: &Surface) -> &'static str {
    match surface.topology {
        Topology::Triangles | Topology::Polygons(_) => "Mesh",
        Topology::Lines => "BasisCurves",
        Topology::Points => "Points",
    }
}

/// The faces of all surfaces are joined. Lines and points have no list of corners in USD, nor more than one material.
pub fn parts(mesh: &Mesh) -> Vec<Cow<'_, Surface>> {
    let drawn = mesh.surfaces.iter().filter(|surface| !surface.corners.is_empty());
    let (faces, others): (Vec<_>, Vec<_>) = drawn.partition(|surface| type_name(surface) == "Mesh");
    let faces = match faces[..] {
        [] => None,
        [only] => Some(Cow::Borrowed(only)),
        _ => Some(Cow::Owned(join(&faces))),
    };
    faces.into_iter().chain(others.into_iter().map(unweld).map(Cow::Owned)).collect()
}

fn join(surfaces: &[&Surface]) -> Surface {
    let most = |count: fn(&Surface) -> usize| surfaces.iter().map(|surface| count(surface)).max().unwrap_or(0);
    let mut joined = Surface {
        normals: join_sets(surfaces, |surface| surface.normals.as_ref(), flat_normals),
        tangents: join_sets(surfaces, |surface| surface.tangents.as_ref(), filled(Vec4::new(1.0, 0.0, 0.0, 1.0))),
        uv_sets: (0..most(|surface| surface.uv_sets.len()))
            .filter_map(|set| join_sets(surfaces, |surface| surface.uv_sets.get(set), filled(Vec2::ZERO)))
            .collect(),
        colour_sets: (0..most(|surface| surface.colour_sets.len()))
            .filter_map(|set| join_sets(surfaces, |surface| surface.colour_sets.get(set), filled(Vec4::ONE)))
            .collect(),
        shapes: vec![ShapeOffsets::default(); most(|surface| surface.shapes.len())],
        ..Surface::default()
    };
    let has_shares = most(|surface| surface.dual_quaternion_share.len()) > 0;
    let (mut sizes, mut materials) = (Vec::new(), Vec::new());
    for surface in surfaces {
        let first = joined.positions.len() as u32;
        joined.positions.extend(&surface.positions);
        joined.corners.extend(surface.corners.iter().map(|vertex| first + vertex));
        sizes.extend(surface.faces().map(|face| face.len() as u32));
        materials.extend((0..surface.face_count()).map(|face| surface.materials.of(face)));
        surface.influences.iter().for_each(|vertex| joined.influences.push(vertex.iter().copied()));
        (joined.influences.len()..joined.positions.len()).for_each(|_| joined.influences.push([]));
        joined.dual_quaternion_share.extend(&surface.dual_quaternion_share);
        joined.dual_quaternion_share.resize(if has_shares { joined.positions.len() } else { 0 }, 1.0);
        for (whole, part) in joined.shapes.iter_mut().zip(&surface.shapes) {
            if !part.normals.is_empty() || !whole.normals.is_empty() {
                whole.normals.resize(whole.vertices.len(), Vec3::ZERO);
                whole.normals.extend(&part.normals);
                whole.normals.resize(whole.vertices.len() + part.vertices.len(), Vec3::ZERO);
            }
            whole.vertices.extend(part.vertices.iter().map(|vertex| first + vertex));
            whole.positions.extend(&part.positions);
        }
    }
    Surface { topology: Topology::Polygons(sizes), materials: FaceMaterials::PerFace(materials), ..joined }
}

/// `stand_in` makes the attribute for a surface that lacks it.
fn join_sets<T: Clone>(
    surfaces: &[&Surface],
    set: impl Fn(&Surface) -> Option<&Attribute<T>>,
    stand_in: impl Fn(&Surface) -> Attribute<T>,
) -> Option<Attribute<T>> {
    let name = surfaces.iter().find_map(|surface| set(surface))?.name.clone();
    let (mut values, mut indices, mut is_by_corner) = (Vec::new(), Vec::new(), false);
    for surface in surfaces {
        let set = set(surface).map_or_else(|| Cow::Owned(stand_in(surface)), Cow::Borrowed);
        indices.extend((0..surface.corners.len()).map(|corner| (values.len() + set.index(surface, corner)) as u32));
        values.extend_from_slice(&set.values);
        is_by_corner |= set.by_corner.is_some();
    }
    Some(Attribute { name, values, by_corner: is_by_corner.then_some(indices) })
}

fn filled<T: Copy>(value: T) -> impl Fn(&Surface) -> Attribute<T> {
    move |surface| Attribute::per_vertex(vec![value; surface.positions.len()])
}

fn flat_normals(surface: &Surface) -> Attribute<Vec3> {
    let point = |corner: usize| surface.positions[surface.corners[corner] as usize];
    let values = surface.faces().map(|face| {
        let edge = |corner| point(corner) - point(face.start);
        (face.start + 2..face.end)
            .map(|corner| edge(corner - 1).cross(edge(corner)))
            .sum::<Vec3>()
            .normalize_or(Vec3::Y)
    });
    let by_corner = surface.faces().zip(0..).flat_map(|(corners, face)| corners.map(move |_| face)).collect();
    Attribute { name: String::new(), values: values.collect(), by_corner: Some(by_corner) }
}

/// Gives each corner a vertex of its own.
fn unweld(surface: &Surface) -> Surface {
    fn spread<T: Copy>(set: &Attribute<T>, surface: &Surface) -> Attribute<T> {
        let values = (0..surface.corners.len()).map(|corner| set.values[set.index(surface, corner)]).collect();
        Attribute { name: set.name.clone(), values, by_corner: None }
    }
    let vertices = || surface.corners.iter().map(|&vertex| vertex as usize);
    let shape = |shape: &ShapeOffsets| {
        let offsets: HashMap<&u32, &Vec3> = shape.vertices.iter().zip(&shape.positions).collect();
        let moved = (0..).zip(&surface.corners).filter_map(|(corner, vertex)| Some((corner, **offsets.get(vertex)?)));
        let (vertices, positions): (Vec<u32>, _) = moved.unzip();
        ShapeOffsets { vertices, positions, normals: Vec::new() }
    };
    let skinned = vertices().filter(|_| !surface.influences.is_empty());
    Surface {
        positions: vertices().map(|vertex| surface.positions[vertex]).collect(),
        corners: (0..surface.corners.len() as u32).collect(),
        topology: surface.topology.clone(),
        materials: FaceMaterials::Uniform(surface.materials.of(0)),
        normals: surface.normals.as_ref().map(|set| spread(set, surface)),
        tangents: surface.tangents.as_ref().map(|set| spread(set, surface)),
        uv_sets: surface.uv_sets.iter().map(|set| spread(set, surface)).collect(),
        colour_sets: surface.colour_sets.iter().map(|set| spread(set, surface)).collect(),
        influences: skinned.map(|vertex| surface.influences.of(vertex).iter().copied()).collect(),
        dual_quaternion_share: vertices()
            .filter_map(|vertex| surface.dual_quaternion_share.get(vertex))
            .copied()
            .collect(),
        shapes: surface.shapes.iter().map(shape).collect(),
        ..Surface::default()
    }
}
