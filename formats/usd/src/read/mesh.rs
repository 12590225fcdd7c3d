//! Meshes, points and straight curves.

use rigline_scene::{Error, FaceMaterials, Mesh, Node, Result, Surface, Topology};

use super::{Reader, copies::SHAPE, shapes::Morph};
use crate::stage::{Prim, Value};

impl<'a> Reader<'a> {
    pub fn read_mesh(&mut self, prim: &Prim) -> Result<()> {
        let Some(mut surface) = self.read_faces(prim)? else { return Ok(()) };
        let (whole, subsets) = self.bound_materials(prim);
        let mut bound = whole.into_iter().chain(subsets.iter().map(|(bound, _)| *bound)).peekable();
        let shows_colours = bound.peek().is_none() || bound.any(|bound| self.tinting_primvar(bound).is_some());
        let mut geometry = self.read_primvars(prim, shows_colours, &mut surface);
        let is_double_sided = prim.number("doubleSided").is_some_and(|flag| flag != 0.0);
        if is_double_sided && whole.is_none() && subsets.is_empty() {
            self.only_in_usd("a mesh with no material is no longer double-sided", prim.name());
        }
        let mut material = |bound: &Prim| {
            let index = self.material(bound, &geometry);
            self.scene.materials[index].double_sided |= is_double_sided;
            Some(index)
        };
        let mut subset_names = Vec::new();
        let whole = whole.and_then(&mut material);
        let mut by_face = vec![whole; if subsets.is_empty() { 0 } else { surface.face_count() }];
        for (bound, subset) in &subsets {
            let index = material(bound);
            subset_names.extend(index.map(|index| (index, subset.name().to_owned())));
            let faces = subset.value("indices");
            faces
                .iter()
                .flat_map(Value::indices)
                .for_each(|face| by_face.get_mut(face as usize).into_iter().for_each(|slot| *slot = index));
        }
        surface.materials = match by_face.iter().all(|material| *material == by_face[0]) {
            true => FaceMaterials::Uniform(by_face.first().copied().unwrap_or(whole)),
            false => FaceMaterials::PerFace(by_face),
        };
        geometry.subsets = subset_names;
        geometry.is_left_handed = prim.text("orientation").is_some_and(|hand| hand == "leftHanded");
        if geometry.is_left_handed {
            surface.flip_faces();
        }

        let rig = self.bound_rig(prim);
        let skin = rig.map(|rig| self.read_skin(prim, rig, &mut surface)).transpose()?.flatten();
        let (shapes, morphs) = self.read_shapes(prim, rig, &mut surface)?;
        let uv_sets = geometry.uv_sets.iter().map(|set| format!("primvars:{set}"));
        let varies = SHAPE
            .map(str::to_owned)
            .into_iter()
            .chain(uv_sets)
            .any(|name| name != "extent" && prim.varying(&name).is_some());
        // A line is written with two points of its own, which a curve's primvars would not fit.
        let is_curve = surface.topology == Topology::Lines;
        geometry.is_copied = if is_curve { rig.is_none() } else { varies };
        if let Some((_, origin)) = self.origins.get_mut(&prim.index) {
            origin.geometry = Some(geometry);
        }
        let node = self.attach(prim, Mesh { surfaces: vec![surface], shapes, ..Mesh::default() }, skin, morphs);
        if !is_curve && prim.varying("faceVertexIndices").is_none() {
            self.cacheable.push((prim.path.clone(), node));
        }
        Ok(())
    }

    /// `None` for a prim with nothing to draw.
    fn read_faces(&mut self, prim: &Prim) -> Result<Option<Surface>> {
        let positions: Vec<_> = prim.value("points").iter().flat_map(Value::vectors).map(|p| p.as_vec3()).collect();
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
                self.only_in_usd("cubic curves become empty nodes", prim.name());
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

    /// The material of the whole mesh, and those of its subsets, each with the subset.
    fn bound_materials(&mut self, prim: &Prim) -> (Option<&'a Prim<'a>>, Vec<(&'a Prim<'a>, &'a Prim<'a>)>) {
        let prims = self.prims;
        let is_of_faces = |subset: &&Prim| {
            subset.type_name == "GeomSubset" && subset.text("elementType").is_none_or(|kind| kind == "face")
        };
        let whole = self.bound_material(prim);
        let mut subsets = Vec::new();
        for subset in prims.children(prim).filter(is_of_faces) {
            if subset.properties.iter().any(|name| name.starts_with("material:binding")) {
                subsets.extend(self.bound_material(subset).map(|material| (material, subset)));
            }
        }
        (whole, subsets)
    }

    /// Returns the node that shows the mesh.
    fn attach(&mut self, prim: &Prim, mut mesh: Mesh, skin: Option<usize>, morphs: Vec<Morph>) -> usize {
        let mut node = self.host(prim);
        if let Some(known) = self.scene.nodes[node].mesh {
            // The faces, lines and points of one mesh are written as a prim each.
            if self.scene.nodes[node].skin == skin && self.scene.meshes[known].shapes == mesh.shapes {
                self.scene.meshes[known].surfaces.append(&mut mesh.surfaces);
                return node;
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
        node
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
