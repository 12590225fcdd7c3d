//! Meshes, their primitives and their morph targets.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use rigline_scene::{
    Attribute, BlendShape, FaceMaterials, Influence, Influences, Mesh, Notes, Remainder, Result, ShapeOffsets, Surface,
    Topology,
};

use super::{data::Data, draco, shape_names};
use crate::{
    array::Array,
    extensions::DRACO,
    json::{Element, FromJson, Object, peek},
    kept,
};

/// Where more primitives than this share their vertices, each keeps only those that it uses.
const MOST_COPIES: usize = 8;

pub fn read_all(meshes: Vec<Element>, data: &mut Data, notes: &mut Notes) -> Result<Vec<Mesh>> {
    let mut uses = HashMap::new();
    let primitives = meshes.iter().filter_map(|mesh| mesh.fields.get("primitives")?.as_array()).flatten();
    for positions in primitives.filter_map(|primitive| position_accessor(primitive.as_object()?)) {
        *uses.entry(positions).or_insert(0) += 1;
    }
    meshes.into_iter().map(|mesh| read(mesh, &uses, data, notes)).collect()
}

fn position_accessor(primitive: &Object) -> Option<usize> {
    peek(primitive.get("attributes")?.get("POSITION"))
}

fn read(mut mesh: Element, uses: &HashMap<usize, usize>, data: &mut Data, notes: &mut Notes) -> Result<Mesh> {
    let name = mesh.take_name();
    let mut surfaces = Vec::new();
    for primitive in mesh.take_parts("primitives")? {
        match position_accessor(&primitive.fields) {
            Some(positions) => surfaces.push(surface(primitive, uses[&positions] > MOST_COPIES, data)?),
            None => notes.add("a primitive without positions is dropped", &name),
        }
    }
    let count = surfaces.iter().map(|surface| surface.shapes.len()).max().unwrap_or(0);
    data.spend(count * surfaces.len(), size_of::<ShapeOffsets>())?;
    surfaces.iter_mut().for_each(|surface| surface.shapes.resize(count, ShapeOffsets::default()));

    let names = if count > 0 { shape_names::take(&mut mesh.fields, &surfaces) } else { Vec::new() };
    let weights: Vec<f64> = mesh.take_or_default("weights")?;
    let shape = |index: usize| BlendShape {
        name: names.get(index).cloned().unwrap_or_default(),
        weight: weights.get(index).copied().unwrap_or(0.0),
    };
    let (shapes, properties) = ((0..count).map(shape).collect(), mesh.take_properties());
    Ok(Mesh { name, surfaces, shapes, cache_frames: 0, properties, remainder: Remainder::new(mesh.fields) })
}

fn surface(mut primitive: Element, is_shared: bool, data: &mut Data) -> Result<Surface> {
    let draco = primitive.take_extension(DRACO).map(|extension| draco::Decoded::new(extension, data)).transpose()?;
    let mut kept = kept::Surface::default();
    let mut indices = match (&draco, primitive.take("indices")?) {
        (Some(draco), accessor) => {
            accessor.map(|accessor| data.describe(accessor)).transpose()?;
            Some(draco.corners())
        }
        (None, Some(accessor)) => {
            let mut array = data.accessor(accessor)?;
            kept.indices = array.label.take();
            Some(array.integers())
        }
        (None, None) => None,
    };
    kept.is_indexed = indices.is_some();
    // An extension may count on the numbers of the vertices.
    let may_compact = is_shared && draco.is_none() && !primitive.fields.contains_key("extensions");
    let rows = indices.as_mut().filter(|_| may_compact).map(|indices| compact(indices));

    let mut arrays = Arrays::load(primitive.need_part("attributes")?, draco.as_ref(), rows.as_deref(), data)?;
    let mut surface = attributes(&mut arrays)?;
    let count = surface.positions.len();
    kept.attributes = arrays.finish(count)?;
    for target in primitive.take_parts("targets")? {
        let mut arrays = Arrays::load(target, None, rows.as_deref(), data)?;
        surface.shapes.push(shape(&mut arrays, count)?);
        kept.targets.push(arrays.finish(count)?);
    }

    // Draco always gives a list of triangles, even for a strip.
    let mode = primitive.take("mode")?.filter(|_| draco.is_none()).unwrap_or(4);
    let faces = faces(mode, indices.unwrap_or_else(|| (0..count as u32).collect()));
    (surface.topology, surface.corners) =
        faces.ok_or_else(|| primitive.error(format!("has the unknown mode {mode}")))?;
    surface.materials = FaceMaterials::Uniform(primitive.take("material")?);
    surface.remainder = Remainder::new(kept::Surface { json: primitive.fields, ..kept });
    Ok(surface)
}

/// Renumbers `indices` to count only the vertices that they use, and returns those.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut rows = indices.to_vec();
    rows.sort_unstable();
    rows.dedup();
    indices.iter_mut().for_each(|index| *index = rows.partition_point(|row| row < index) as u32);
    rows
}

/// Strips, fans and loops become lists.
fn faces(mode: usize, mut v: Vec<u32>) -> Option<(Topology, Vec<u32>)> {
    let triangles = 0..v.len().saturating_sub(2);
    match mode {
        1 => v.truncate(v.len() / 2 * 2),
        2 if v.len() > 1 => v.push(v[0]),
        4 => v.truncate(v.len() / 3 * 3),
        _ => {}
    }
    Some(match mode {
        0 => (Topology::Points, v),
        1 => (Topology::Lines, v),
        2 | 3 => (Topology::Lines, v.windows(2).flatten().copied().collect()),
        4 => (Topology::Triangles, v),
        5 => (Topology::Triangles, triangles.flat_map(|i| [v[i], v[i + 1 + i % 2], v[i + 2 - i % 2]]).collect()),
        6 => (Topology::Triangles, triangles.flat_map(|i| [v[i + 1], v[i + 2], v[0]]).collect()),
        _ => return None,
    })
}

fn attributes(arrays: &mut Arrays) -> Result<Surface> {
    let mut surface = Surface {
        positions: arrays.vectors("POSITION")?.unwrap_or_default(),
        normals: arrays.vectors::<3, _>("NORMAL")?.map(Attribute::per_vertex),
        tangents: arrays.vectors::<4, _>("TANGENT")?.map(Attribute::per_vertex),
        ..Surface::default()
    };
    while let Some(uvs) = arrays.vectors::<2, _>(&format!("TEXCOORD_{}", surface.uv_sets.len()))? {
        surface.uv_sets.push(Attribute::per_vertex(uvs));
    }
    while let Some(colours) = arrays.colours(format!("COLOR_{}", surface.colour_sets.len()))? {
        surface.colour_sets.push(Attribute::per_vertex(colours));
    }
    surface.influences = influences(arrays, surface.positions.len())?;
    Ok(surface)
}

fn influences(arrays: &mut Arrays, count: usize) -> Result<Influences> {
    let mut sets = Vec::new();
    while let Some(joints) = arrays.take(&format!("JOINTS_{}", sets.len())) {
        let weights = arrays.take(&format!("WEIGHTS_{}", sets.len())).map(|weights| weights.floats());
        let joints = joints.integers();
        let weights = weights.filter(|weights| weights.len() == count * 4 && joints.len() == count * 4);
        sets.push((joints, weights.ok_or_else(|| arrays.owner.error("has joints and weights that do not match"))?));
    }
    let of_vertex = |vertex: usize| {
        sets.iter().flat_map(move |(joints, weights)| {
            (vertex * 4..vertex * 4 + 4).map(|at| Influence { joint: joints[at], weight: weights[at] })
        })
    };
    Ok(if sets.is_empty() { Influences::default() } else { (0..count).map(of_vertex).collect() })
}

fn shape(arrays: &mut Arrays, count: usize) -> Result<ShapeOffsets> {
    let (positions, normals) = (arrays.vectors::<3, Vec3>("POSITION")?, arrays.vectors::<3, Vec3>("NORMAL")?);
    let lists = || positions.iter().chain(&normals);
    if lists().any(|offsets| offsets.len() != count) {
        return Err(arrays.owner.error("has a morph target that does not match its vertices"));
    }
    let candidates = 0..lists().next().map_or(0, |_| count as u32);
    let vertices: Vec<u32> = candidates.filter(|&v| lists().any(|offsets| offsets[v as usize] != Vec3::ZERO)).collect();
    let pick = |offsets: Vec<Vec3>| vertices.iter().map(|&vertex| offsets[vertex as usize]).collect();
    let positions = positions.map_or_else(|| vec![Vec3::ZERO; vertices.len()], pick);
    Ok(ShapeOffsets { positions, normals: normals.map(pick).unwrap_or_default(), vertices })
}

/// The attributes of a primitive or morph target that have not been taken yet.
struct Arrays {
    owner: Element,
    left: HashMap<String, Array>,
    kept: kept::Attributes,
}

impl Arrays {
    fn load(mut owner: Element, draco: Option<&draco::Decoded>, rows: Option<&[u32]>, data: &mut Data) -> Result<Self> {
        let (mut left, extras) = (HashMap::new(), owner.fields.shift_remove("extras"));
        for (semantic, accessor) in std::mem::take(&mut owner.fields) {
            let accessor =
                usize::from_json(accessor).ok_or_else(|| owner.error(format!("has an invalid `{semantic}`")))?;
            let decoded = draco.map(|draco| draco.attribute(&semantic, accessor, data)).transpose()?.flatten();
            let array = match (decoded, rows) {
                (Some(array), _) => array,
                (None, Some(rows)) => data.rows(accessor, rows)?,
                (None, None) => data.accessor(accessor)?,
            };
            left.insert(semantic, array);
        }
        Ok(Self { owner, left, kept: kept::Attributes { extras, ..kept::Attributes::default() } })
    }

    fn take(&mut self, semantic: &str) -> Option<Array> {
        let mut array = self.left.remove(semantic)?;
        self.kept.labels.extend(array.label.take().map(|label| (semantic.to_owned(), *label)));
        Some(array)
    }

    fn vectors<const N: usize, T: From<[f32; N]>>(&mut self, semantic: &str) -> Result<Option<Vec<T>>> {
        let array = self.take(semantic);
        let misfit = || self.owner.error(format!("has {semantic} of the wrong type"));
        array.map(|array| array.vectors().ok_or_else(misfit)).transpose()
    }

    fn colours(&mut self, semantic: String) -> Result<Option<Vec<Vec4>>> {
        if self.left.get(&semantic).is_none_or(|array| array.layout.width() != 3) {
            return self.vectors::<4, _>(&semantic);
        }
        let colours = self.vectors::<3, Vec3>(&semantic)?;
        self.kept.opaque.push(semantic);
        Ok(colours.map(|colours| colours.into_iter().map(|colour| colour.extend(1.0)).collect()))
    }

    fn finish(self, count: usize) -> Result<kept::Attributes> {
        let mut others: Vec<_> = self.left.into_iter().collect();
        others.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some((semantic, _)) = others.iter().find(|(_, array)| array.count() != count) {
            return Err(self.owner.error(format!("has {semantic} that does not match its vertices")));
        }
        // Only floats are legal for these without the quantisation extension, which is never written.
        let is_geometry = |semantic: &str| semantic == "TANGENT" || semantic.starts_with("TEXCOORD_");
        let widen = |(semantic, array): (String, Array)| match is_geometry(&semantic) {
            true => (semantic, array.into_floats()),
            false => (semantic, array),
        };
        Ok(kept::Attributes { others: others.into_iter().map(widen).collect(), ..self.kept })
    }
}
