//! Surfaces made from some of the faces of another.

use std::ops::Range;

use rigline_scene::{Attribute, FaceMaterials, ShapeOffsets, Surface, Topology};

/// FBX keeps loose edges and points as faces of two corners and of one. They become surfaces of their own.
pub fn by_topology(mut surface: Surface) -> Vec<Surface> {
    if surface.corners.is_empty() {
        surface.corners = (0..surface.positions.len() as u32).collect();
        surface.topology = Topology::Points;
    }
    if !matches!(&surface.topology, Topology::Polygons(sizes) if sizes.iter().any(|&size| size < 3)) {
        return vec![surface];
    }
    let part = |(size, topology): (usize, Option<Topology>)| {
        let (faces, corners): (Vec<usize>, Vec<Range<usize>>) =
            surface.faces().enumerate().filter(|(_, corners)| corners.len().min(3) == size).unzip();
        let topology = topology.unwrap_or_else(|| Topology::Polygons(corners.iter().map(|c| c.len() as u32).collect()));
        let materials = match &surface.materials {
            FaceMaterials::PerFace(all) => FaceMaterials::PerFace(faces.iter().map(|&face| all[face]).collect()),
            uniform => uniform.clone(),
        };
        let corners: Vec<usize> = corners.into_iter().flatten().collect();
        (!faces.is_empty()).then(|| Surface { topology, materials, ..with_corners(&surface, &corners) })
    };
    [(3, None), (2, Some(Topology::Lines)), (1, Some(Topology::Points))].into_iter().filter_map(part).collect()
}

/// Each face wound the other way from its first corner.
pub fn turned_inside_out(surface: &Surface) -> Surface {
    let corners: Vec<usize> = surface.faces().flat_map(|face| face.clone().take(1).chain(face.skip(1).rev())).collect();
    Surface {
        topology: surface.topology.clone(),
        materials: surface.materials.clone(),
        ..with_corners(surface, &corners)
    }
}

/// Those corners, and the vertices that they use in their old order. The caller says what faces they make.
fn with_corners(surface: &Surface, corners: &[usize]) -> Surface {
    let mut kept: Vec<u32> = corners.iter().map(|&corner| surface.corners[corner]).collect();
    kept.sort_unstable();
    kept.dedup();
    let renumber = |vertex: u32| kept.binary_search(&vertex).ok().map(|index| index as u32);
    let vertices = || kept.iter().map(|&vertex| vertex as usize);
    let shape = |shape: &ShapeOffsets| {
        let renumbered = shape.vertices.iter().enumerate().filter_map(|(at, &vertex)| Some((at, renumber(vertex)?)));
        let (at, vertices): (Vec<usize>, Vec<u32>) = renumbered.unzip();
        let [positions, normals] = [&shape.positions, &shape.normals].map(|all| pick(all, at.iter().copied()));
        ShapeOffsets { vertices, positions, normals }
    };
    let weighted = vertices().filter(|_| !surface.influences.is_empty());
    Surface {
        positions: pick(&surface.positions, vertices()),
        corners: corners.iter().filter_map(|&corner| renumber(surface.corners[corner])).collect(),
        normals: surface.normals.as_ref().map(|set| attribute(set, surface, corners)),
        tangents: surface.tangents.as_ref().map(|set| attribute(set, surface, corners)),
        uv_sets: surface.uv_sets.iter().map(|set| attribute(set, surface, corners)).collect(),
        colour_sets: surface.colour_sets.iter().map(|set| attribute(set, surface, corners)).collect(),
        influences: weighted.map(|vertex| surface.influences.of(vertex).iter().copied()).collect(),
        dual_quaternion_share: pick(&surface.dual_quaternion_share, vertices()),
        shapes: surface.shapes.iter().map(shape).collect(),
        ..Surface::default()
    }
}

fn attribute<T: Copy>(set: &Attribute<T>, surface: &Surface, corners: &[usize]) -> Attribute<T> {
    let values = pick(&set.values, corners.iter().map(|&corner| set.index(surface, corner)));
    Attribute { name: set.name.clone(), values, by_corner: Some((0..corners.len() as u32).collect()) }
}

/// An empty list stays empty.
fn pick<T: Copy>(values: &[T], indices: impl Iterator<Item = usize>) -> Vec<T> {
    indices.filter_map(|index| values.get(index).copied()).collect()
}
