//! Meshes. All the surfaces of one become a single geometry, with a material for each face.

use std::collections::{BTreeSet, HashMap};

use glam::{DAffine3, Vec2, Vec3, Vec4};
use rigline_scene::{Attribute, Mesh, RawScene, Surface, Topology, UniqueNames};

use super::{
    caches, deformers,
    document::{Document, Id},
    materials::Materials,
    properties::Props,
    record::{Record, Value},
};
use crate::kept::Edges;

/// Returns, for each node, the channels of its blend shapes.
pub fn write(
    scene: &RawScene,
    models: &[Option<Id>],
    armatures: &[DAffine3],
    materials: &Materials,
    document: &mut Document,
) -> Vec<Vec<Id>> {
    let (mut shared, mut channels) = (HashMap::new(), vec![Vec::new(); scene.nodes.len()]);
    for (index, node) in scene.nodes.iter().enumerate() {
        let (Some(number), Some(model)) = (node.mesh, models[index]) else { continue };
        let mesh = &scene.meshes[number];
        // Deformers belong to a geometry, so a node that has any needs its own.
        let owner = (node.skin.is_some() || !mesh.shapes.is_empty()).then_some(index);
        let (id, slots) = shared.entry((number, owner)).or_insert_with(|| geometry(mesh, document));
        document.connect(*id, model);
        slots.iter().for_each(|&material| document.connect(materials.id(material), model));
        if let Some(skin) = node.skin {
            deformers::write_skin(&scene.skins[skin], mesh, *id, models, armatures, document);
        }
        channels[index] = deformers::write_shapes(node, mesh, *id, document);
    }
    channels
}

/// The materials that a mesh's faces use. `None`, for faces that have none, comes last and never alone.
pub fn material_slots(mesh: &Mesh) -> Vec<Option<usize>> {
    let mut used = BTreeSet::new();
    used.extend(face_materials(mesh));
    let mut slots: Vec<_> = used.iter().copied().filter(Option::is_some).collect();
    slots.extend((!slots.is_empty() && used.contains(&None)).then_some(None));
    slots
}

fn face_materials(mesh: &Mesh) -> impl Iterator<Item = Option<usize>> {
    mesh.surfaces.iter().flat_map(|surface| (0..surface.face_count()).map(|face| surface.materials.of(face)))
}

/// Each surface with the number that its first vertex has in the geometry.
pub fn numbered(mesh: &Mesh) -> impl Iterator<Item = (i32, &Surface)> {
    mesh.surfaces.iter().scan(0, |next, surface| {
        let first = *next;
        *next += surface.positions.len() as i32;
        Some((first, surface))
    })
}

pub fn doubles<const N: usize>(vectors: impl IntoIterator<Item = impl Into<[f32; N]>>) -> Vec<f64> {
    vectors.into_iter().flat_map(Into::into).map(f64::from).collect()
}

pub fn uv_names(mesh: &Mesh) -> Vec<String> {
    set_names(mesh, |surface| &surface.uv_sets, "UVMap")
}

fn set_names<T>(mesh: &Mesh, sets: impl Fn(&Surface) -> &[Attribute<T>], unnamed: &str) -> Vec<String> {
    let fullest = mesh.surfaces.iter().map(sets).rev().max_by_key(|sets| sets.len()).unwrap_or_default();
    let mut unique = UniqueNames::default();
    fullest.iter().map(|set| unique.claim(if set.name.is_empty() { unnamed } else { &set.name })).collect()
}

fn geometry(mesh: &Mesh, document: &mut Document) -> (Id, Vec<Option<usize>>) {
    if mesh.surfaces.iter().any(|surface| matches!(surface.topology, Topology::Lines | Topology::Points)) {
        document
            .notes
            .add("lines and points become faces of two corners and of one, which some programs drop", &mesh.name);
    }
    let slots = material_slots(mesh);
    let mut layers = Layers::default();
    layers.add_normals(mesh);
    if !layers.add_tangents(mesh) && mesh.surfaces.iter().any(|surface| surface.tangents.is_some()) {
        document.notes.add("tangents are dropped where part of a mesh lacks them, or lacks normals", &mesh.name);
    }
    layers.add_sets(mesh);
    layers.add_materials(mesh, &slots);
    let kept = kept_edges(mesh);
    kept.iter().for_each(|(edges, _)| layers.add_edges(edges));

    let props = Props::default().users(&mesh.properties, &mut document.notes);
    let positions = doubles(mesh.surfaces.iter().flat_map(|surface| surface.positions.iter().copied()));
    let id = document.add(("Geometry", "Geometry", "Mesh"), &mesh.name, |geometry| {
        let (subdivision, edges) = kept.map_or((&[][..], Vec::new()), |(kept, edges)| (&kept.subdivision[..], edges));
        (geometry.child(props).field("GeometryVersion", 124))
            .children(subdivision.iter().map(|&(name, value)| Record::new(name).value(value)))
            .field("Vertices", positions)
            .field("PolygonVertexIndex", polygons(mesh))
            .children((!edges.is_empty()).then(|| Record::new("Edges").value(edges)))
            .children(layers.finish())
    });
    caches::write(mesh, id, document);
    (id, slots)
}

/// What a mesh from FBX said of its edges, and the corner at which each starts now that its faces may have been flipped.
fn kept_edges(mesh: &Mesh) -> Option<(&Edges, Vec<i32>)> {
    let [surface] = &mesh.surfaces[..] else { return None };
    let kept = surface.remainder.get::<Edges>().filter(|kept| kept.fits(surface))?;
    let mut starts = HashMap::new();
    for face in surface.faces().take_while(|_| !kept.ends.is_empty()) {
        for (corner, next) in face.clone().zip(face.cycle().skip(1)) {
            starts.entry([surface.corners[corner], surface.corners[next]]).or_insert(corner as i32);
        }
    }
    let start = |&[a, b]: &[u32; 2]| starts.get(&[a, b]).or(starts.get(&[b, a])).copied();
    Some((kept, kept.ends.iter().map(start).collect::<Option<_>>()?))
}

/// The last corner of each face has its bits inverted.
fn polygons(mesh: &Mesh) -> Vec<i32> {
    let mut indices = Vec::new();
    for (first, surface) in numbered(mesh) {
        let start = indices.len();
        indices.extend(surface.corners.iter().map(|&vertex| first + vertex as i32));
        surface.faces().filter_map(Iterator::last).for_each(|corner| indices[start + corner] ^= !0);
    }
    indices
}

fn at_corners<'a, T: Copy>(set: &'a Attribute<T>, surface: &'a Surface) -> impl Iterator<Item = T> + 'a {
    (0..surface.corners.len()).map(|corner| set.values[set.index(surface, corner)])
}

/// A surface with no normals is flat.
fn corner_normals(surface: &Surface) -> Vec<Vec3> {
    if let Some(normals) = &surface.normals {
        return at_corners(normals, surface).collect();
    }
    let point = |corner: usize| surface.positions[surface.corners[corner] as usize];
    let flat = surface.faces().flat_map(|face| {
        let spoke = |corner| point(corner) - point(face.start);
        let area: Vec3 = face.clone().skip(2).map(|corner| spoke(corner - 1).cross(spoke(corner))).sum();
        std::iter::repeat_n(area.normalize_or(Vec3::Y), face.len())
    });
    flat.collect()
}

/// One set of every surface, as values and an index for each corner. A surface that lacks it has `absent`.
fn joined<T: Copy>(mesh: &Mesh, set: impl Fn(&Surface) -> Option<&Attribute<T>>, absent: T) -> (Vec<T>, Vec<i32>) {
    let (mut values, mut indices) = (Vec::new(), Vec::new());
    for surface in &mesh.surfaces {
        let (first, set) = (values.len(), set(surface));
        values.extend_from_slice(set.map_or(std::slice::from_ref(&absent), |set| &set.values));
        let index = |corner| first + set.map_or(0, |set| set.index(surface, corner));
        indices.extend((0..surface.corners.len()).map(|corner| index(corner) as i32));
    }
    (values, indices)
}

/// A geometry's attributes. The n-th of each kind belongs to layer n.
#[derive(Default)]
struct Layers {
    elements: Vec<Record>,
    layers: Vec<Vec<&'static str>>,
}

const BY_VERTEX: [&str; 2] = ["ByVertice", "Direct"];
const DIRECT: [&str; 2] = ["ByPolygonVertex", "Direct"];
const INDEXED: [&str; 2] = ["ByPolygonVertex", "IndexToDirect"];

impl Layers {
    fn add(
        &mut self,
        kind: &'static str,
        layer: usize,
        name: &str,
        how: [&str; 2],
        fill: impl FnOnce(Record) -> Record,
    ) {
        let version = if kind == "LayerElementSmoothing" { 102 } else { 101 };
        let element = Record::new(kind).value(layer as i32).field("Version", version).field("Name", name);
        self.elements
            .push(fill(element.field("MappingInformationType", how[0]).field("ReferenceInformationType", how[1])));
        self.layers.resize(self.layers.len().max(layer + 1), Vec::new());
        self.layers[layer].push(kind);
    }

    fn add_normals(&mut self, mesh: &Mesh) {
        // Smooth normals take a fifth of the room by vertex. Tangents are written by corner, so their normals are too.
        let smooth = mesh.surfaces.iter().map(|surface| {
            surface.normals.as_ref().filter(|normals| normals.by_corner.is_none() && surface.tangents.is_none())
        });
        if let Some(sets) = smooth.collect::<Option<Vec<_>>>().filter(|sets| !sets.is_empty()) {
            let normals = doubles(sets.iter().flat_map(|set| set.values.iter().copied()));
            self.add("LayerElementNormal", 0, "", BY_VERTEX, |element| element.field("Normals", normals));
        } else if mesh.surfaces.iter().any(|surface| surface.normals.is_some()) {
            let normals = doubles(mesh.surfaces.iter().flat_map(corner_normals));
            self.add("LayerElementNormal", 0, "", DIRECT, |element| element.field("Normals", normals));
        }
    }

    /// Returns whether the whole mesh has them.
    fn add_tangents(&mut self, mesh: &Mesh) -> bool {
        let mut frames: Vec<(Vec4, Vec3)> = Vec::new();
        for surface in &mesh.surfaces {
            let (Some(tangents), Some(normals)) = (&surface.tangents, &surface.normals) else { return false };
            frames.extend(at_corners(tangents, surface).zip(at_corners(normals, surface)));
        }
        let tangents = doubles(frames.iter().map(|(tangent, _)| tangent.truncate()));
        let binormals = doubles(frames.iter().map(|(tangent, normal)| normal.cross(tangent.truncate()) * tangent.w));
        self.add("LayerElementBinormal", 0, "", DIRECT, |element| element.field("Binormals", binormals));
        self.add("LayerElementTangent", 0, "", DIRECT, |element| element.field("Tangents", tangents));
        true
    }

    fn add_sets(&mut self, mesh: &Mesh) {
        for (layer, name) in set_names(mesh, |surface| &surface.colour_sets, "Color").iter().enumerate() {
            let (colours, indices) = joined(mesh, |surface| surface.colour_sets.get(layer), Vec4::ONE);
            let fill = |element: Record| element.field("Colors", doubles(colours)).field("ColorIndex", indices);
            self.add("LayerElementColor", layer, name, INDEXED, fill);
        }
        for (layer, name) in uv_names(mesh).iter().enumerate() {
            let (uvs, indices) = joined(mesh, |surface| surface.uv_sets.get(layer), Vec2::ZERO);
            let uvs: Vec<f64> = uvs.iter().flat_map(|uv| [f64::from(uv.x), 1.0 - f64::from(uv.y)]).collect();
            self.add("LayerElementUV", layer, name, INDEXED, |element| {
                element.field("UV", uvs).field("UVIndex", indices)
            });
        }
    }

    fn add_materials(&mut self, mesh: &Mesh, slots: &[Option<usize>]) {
        let numbers: HashMap<Option<usize>, i32> = slots.iter().copied().zip(0..).collect();
        let (mapping, indices) = match slots.len() {
            0 => return,
            1 => ("AllSame", vec![0]),
            _ => ("ByPolygon", face_materials(mesh).map(|material| numbers[&material]).collect()),
        };
        self.add("LayerElementMaterial", 0, "", [mapping, "IndexToDirect"], |element| {
            element.field("Materials", indices)
        });
    }

    fn add_edges(&mut self, kept: &Edges) {
        fn list<T: Clone>(values: &[T]) -> Option<Value>
        where
            Vec<T>: Into<Value>,
        {
            (!values.is_empty()).then(|| values.to_vec().into())
        }
        let smoothing = match &kept.smoothing_groups[..] {
            [] => ("ByEdge", list(&kept.is_soft.iter().map(|&is_soft| i32::from(is_soft)).collect::<Vec<_>>())),
            groups => ("ByPolygon", list(groups)),
        };
        let elements = [
            ("LayerElementSmoothing", "Smoothing", smoothing),
            ("LayerElementVisibility", "Visibility", ("ByEdge", list(&kept.is_visible))),
            ("LayerElementEdgeCrease", "EdgeCrease", ("ByEdge", list(&kept.creases))),
            ("LayerElementVertexCrease", "VertexCrease", ("ByVertice", list(&kept.vertex_creases))),
            ("LayerElementHole", "Hole", ("ByPolygon", list(&kept.is_hole))),
        ];
        for (kind, field, (mapping, values)) in elements {
            let Some(values) = values else { continue };
            self.add(kind, 0, "", [mapping, "Direct"], |element| element.field(field, values));
        }
    }

    fn finish(self) -> impl Iterator<Item = Record> {
        let layers = self.layers.into_iter().zip(0..).map(|(kinds, layer): (_, i32)| {
            let entry = |kind: &str| Record::new("LayerElement").field("Type", kind).field("TypedIndex", layer);
            Record::new("Layer").value(layer).field("Version", 100).children(kinds.into_iter().map(entry))
        });
        self.elements.into_iter().chain(layers)
    }
}
