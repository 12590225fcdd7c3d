//! Meshes, points and straight curves.

use rigline_scene::{Error, FaceMaterials, Mesh, Node, Result, Surface, Topology};

use super::{Reader, shapes::Morph};
use crate::stage::{Prim, Value};

/// Attributes that a scene has no place for, and the note for a mesh that has them.
const UNREAD: [(&str, &str); 4] = [
    ("creaseIndices", "subdivision creases are not read"),
    ("cornerIndices", "subdivision creases are not read"),
    ("holeIndices", "faces that are marked as holes are read as ordinary faces"),
    ("widths", "the widths of curves and points are not read"),
];

impl<'a> Reader<'a> {
    pub fn read_mesh(&mut self, prim: &Prim) -> Result<()> {
        let Some(mut surface) = self.read_faces(prim)? else { return Ok(()) };
        let (whole, subsets) = self.bound_materials(prim);
        let uv_names = self.read_primvars(prim, whole.is_some() || !subsets.is_empty(), &mut surface);
        let is_double_sided = prim.number("doubleSided").is_some_and(|flag| flag != 0.0);
        let mut material = |bound: &Prim| {
            let index = self.material(bound, &uv_names);
            self.scene.materials[index].double_sided |= is_double_sided;
            Some(index)
        };
        let whole = whole.and_then(&mut material);
        let mut by_face = vec![whole; if subsets.is_empty() { 0 } else { surface.face_count() }];
        for (bound, faces) in &subsets {
            let index = material(bound);
            faces.indices().for_each(|face| by_face.get_mut(face as usize).into_iter().for_each(|slot| *slot = index));
        }
        surface.materials = match by_face.iter().all(|material| *material == by_face[0]) {
            true => FaceMaterials::Uniform(by_face.first().copied().unwrap_or(whole)),
            false => FaceMaterials::PerFace(by_face),
        };
        if prim.text("orientation").is_some_and(|hand| hand == "leftHanded") {
            rewind(&mut surface);
        }

        let rig = self.bound_rig(prim);
        let skin = rig.map(|rig| self.read_skin(prim, rig, &mut surface)).transpose()?.flatten();
        let (shapes, morphs) = self.read_shapes(prim, rig, &mut surface)?;
        self.attach(prim, Mesh { surfaces: vec![surface], shapes, ..Mesh::default() }, skin, morphs);
        Ok(())
    }

    /// `None` for a prim with nothing to draw.
    fn read_faces(&mut self, prim: &Prim) -> Result<Option<Surface>> {
        let points = prim.attribute("points");
        if points.varies() {
            self.notes.add("points that are animated one by one are read at rest", prim.name());
        }
        for (_, note) in UNREAD.iter().filter(|(name, _)| prim.value(name).is_some_and(|v| !v.numbers().is_empty())) {
            self.notes.add(*note, prim.name());
        }
        let positions: Vec<_> = points.rest().into_iter().flat_map(Value::vectors).map(|p| p.as_vec3()).collect();
        let list = |name| prim.value(name).iter().flat_map(Value::indices).collect::<Vec<_>>();
        let require_total = |counts: &[u32], total: usize| match counts.iter().map(|&c| c as usize).sum::<usize>() {
            sum if sum == total => Ok(()),
            _ => Err(Error::invalid(format!("the vertex counts of `{}` do not add up to its vertices", prim.path))),
        };
        let (topology, corners) = match prim.type_name.as_str() {
            _ if positions.is_empty() => return Ok(None),
            "Points" => (Topology::Points, (0..positions.len() as u32).collect()),
            "BasisCurves" if prim.text("type").is_some_and(|kind| kind == "linear") => {
                let counts = list("curveVertexCounts");
                require_total(&counts, positions.len())?;
                (Topology::Lines, segments(&counts, prim.text("wrap").is_some_and(|wrap| wrap == "periodic")))
            }
            "BasisCurves" => {
                self.notes.add("cubic curves are read as empty nodes", prim.name());
                return Ok(None);
            }
            _ => {
                let (counts, corners) = (list("faceVertexCounts"), list("faceVertexIndices"));
                require_total(&counts, corners.len())?;
                let all_triangles = counts.iter().all(|&count| count == 3);
                (if all_triangles { Topology::Triangles } else { Topology::Polygons(counts) }, corners)
            }
        };
        if corners.iter().any(|&vertex| vertex as usize >= positions.len()) {
            return Err(Error::invalid(format!("mesh `{}` has a face on a point that does not exist", prim.path)));
        }
        Ok((!corners.is_empty()).then(|| Surface { positions, corners, topology, ..Surface::default() }))
    }

    /// The material of the whole mesh, and those of its subsets with their faces.
    fn bound_materials(&mut self, prim: &Prim) -> (Option<&'a Prim<'a>>, Vec<(&'a Prim<'a>, Value)>) {
        let prims = self.prims;
        let is_of_faces = |subset: &&Prim| {
            subset.type_name == "GeomSubset" && subset.text("elementType").is_none_or(|kind| kind == "face")
        };
        let whole = self.bound_material(prim);
        let mut subsets = Vec::new();
        for subset in prims.children(prim).filter(is_of_faces) {
            match subset.properties.iter().any(|name| name.starts_with("material:binding")) {
                true => subsets.extend(self.bound_material(subset).zip(subset.value("indices"))),
                false => self.notes.add("sets of faces that bind no material are not read", subset.name()),
            }
        }
        (whole, subsets)
    }

    fn attach(&mut self, prim: &Prim, mut mesh: Mesh, skin: Option<usize>, morphs: Vec<Morph>) {
        let mut node = self.host(prim);
        if let Some(known) = self.scene.nodes[node].mesh {
            // The faces, lines and points of one mesh are written as a prim each.
            if self.scene.nodes[node].skin == skin && self.scene.meshes[known].shapes == mesh.shapes {
                return self.scene.meshes[known].surfaces.append(&mut mesh.surfaces);
            }
            node = self.push_node(Node { name: prim.name().to_owned(), parent: Some(node), ..Node::default() });
        }
        let label = &self.records[prim.index].content;
        let host = &mut self.scene.nodes[node];
        mesh.name = label.name.as_ref().unwrap_or(&host.name).clone();
        mesh.properties = label.properties.clone();
        (host.mesh, host.skin) = (Some(self.scene.meshes.len()), skin);
        self.scene.meshes.push(mesh);
        self.morphs.extend(morphs.into_iter().map(|morph| Morph { node, ..morph }));
    }
}

/// The two ends of each piece of some polylines.
fn segments(counts: &[u32], are_closed: bool) -> Vec<u32> {
    let (mut corners, mut first) = (Vec::new(), 0);
    for &count in counts {
        let pieces = if are_closed { count } else { count.saturating_sub(1) };
        corners.extend((0..pieces).flat_map(|piece| [first + piece, first + (piece + 1) % count]));
        first += count;
    }
    corners
}

/// Winds each face the other way from its first corner.
fn rewind(surface: &mut Surface) {
    let faces: Vec<_> = surface.faces().filter(|face| !face.is_empty()).collect();
    let lists = (surface.normals.iter_mut().map(|set| &mut set.by_corner))
        .chain(surface.tangents.iter_mut().chain(&mut surface.colour_sets).map(|set| &mut set.by_corner))
        .chain(surface.uv_sets.iter_mut().map(|set| &mut set.by_corner));
    for list in lists.flatten().chain([&mut surface.corners]) {
        faces.iter().for_each(|face| list[face.start + 1..face.end].reverse());
    }
}
