//! One primitive: its attributes, indices and morph targets.

use glam::{DAffine3, Mat3, Vec2, Vec3, Vec4};
use rigline_scene::{Aspect, Notes, Result, ShapeOffsets, Surface, Topology};

use super::{
    Put, Writer,
    buffer::{Buffer, Role, index_component},
    material,
    rig::Binding,
    vertices::Part,
    weights,
};
use crate::{array::Array, json::Object, kept};

type Attributes = Vec<(String, Array)>;

pub struct Primitive<'a> {
    /// Of the mesh.
    pub name: &'a str,
    pub surface: &'a Surface,
    pub part: &'a Part,
    pub binding: Binding,
    pub material: Option<&'a material::Written>,
}

impl Primitive<'_> {
    pub fn write(&self, writer: &mut Writer) -> Result<Object> {
        let (surface, part, buffer) = (self.surface, self.part, &mut writer.buffer);
        let kept = surface.remainder.get::<kept::Surface>();
        let mut object = kept.map(|kept| kept.json.clone()).unwrap_or_default();
        let kept_attributes = kept.map(|kept| &kept.attributes);
        let mut attributes = self.geometry(&mut writer.notes);
        let has_normals = attributes.len() > 1;
        attributes.extend(self.uvs().chain(self.colours(kept_attributes, &mut writer.notes)));
        if self.binding.has_weights {
            let sets = weights::sets(surface, &part.vertices, self.binding.fallback, &mut writer.notes)?;
            for (set, [joints, weights]) in sets.into_iter().enumerate() {
                attributes.extend([(format!("JOINTS_{set}"), joints), (format!("WEIGHTS_{set}"), weights)]);
            }
        }
        object.put("attributes", self.store(attributes, kept_attributes, buffer, Buffer::add));

        let is_in_order = || part.indices.iter().copied().eq(0..part.vertices.len() as u32);
        if kept.is_none_or(|kept| kept.is_indexed) || !is_in_order() {
            let indices = Array::from_integers(index_component(part.vertices.len()), 1, &part.indices);
            let label = kept.and_then(|kept| kept.indices.as_deref());
            object.put("indices", buffer.add(indices.labelled(label), Role::Index));
        }
        match surface.topology {
            Topology::Points => object.put("mode", 0),
            Topology::Lines => object.put("mode", 1),
            Topology::Triangles | Topology::Polygons(_) => {}
        }
        object.put_some("material", part.material);

        let bends_normals = has_normals && surface.shapes.iter().any(|shape| !shape.normals.is_empty());
        let targets = surface.shapes.iter().enumerate().map(|(index, shape)| {
            let kept = kept.and_then(|kept| kept.targets.get(index));
            self.store(self.target(shape, bends_normals), kept, buffer, Buffer::add_offsets)
        });
        object.put_list("targets", targets.collect());
        Ok(object)
    }

    /// Gives each attribute its accessor, and adds those that were kept.
    fn store(
        &self,
        attributes: Attributes,
        kept: Option<&kept::Attributes>,
        buffer: &mut Buffer,
        add: fn(&mut Buffer, Array, Role) -> usize,
    ) -> Object {
        let mut object = Object::new();
        for (semantic, array) in attributes {
            let role = if semantic == "POSITION" { Role::Position } else { Role::Attribute };
            object.put(&semantic, add(buffer, array.labelled(kept.and_then(|kept| kept.labels.get(&semantic))), role));
        }
        for (semantic, array) in kept.into_iter().flat_map(|kept| &kept.others) {
            let array = array.select(&self.part.vertices).filter(|_| !object.contains_key(semantic));
            object.put_some(semantic, array.map(|array| add(buffer, array, Role::Attribute)));
        }
        object
    }

    /// Positions, then normals and tangents if there are any.
    fn geometry(&self, notes: &mut Notes) -> Attributes {
        let (surface, part, bake) = (self.surface, self.part, self.binding.bake);
        let mut positions: Vec<_> = part.vertices.iter().map(|&vertex| surface.positions[vertex as usize]).collect();
        if bake != DAffine3::IDENTITY {
            positions.iter_mut().for_each(|point| *point = bake.transform_point3(point.as_dvec3()).as_vec3());
        }
        let mut attributes = vec![("POSITION".to_owned(), vectors(&positions))];
        let given = surface.normals.as_ref().map(|normals| part.gather(normals));
        let Some(mut normals) = given.filter(|normals| normals.iter().any(|normal| *normal != Vec3::ZERO)) else {
            if surface.tangents.is_some() {
                notes.add("tangents without normals are dropped: glTF ignores them", self.name);
            }
            return attributes;
        };
        let turn = self.normal_matrix();
        normals.iter_mut().for_each(|normal| *normal = unit(turn * *normal).unwrap_or(Vec3::ZERO));
        if normals.contains(&Vec3::ZERO) {
            self.mend_normals(&mut normals, &positions);
            notes.add("normals of zero length are replaced by their face's", self.name);
        }
        attributes.push(("NORMAL".to_owned(), vectors(&normals)));
        if let Some(tangents) = &surface.tangents {
            let linear = bake.matrix3.as_mat3();
            let tangent = |(tangent, normal): (Vec4, &Vec3)| {
                let direction = unit(linear * tangent.truncate()).unwrap_or_else(|| normal.any_orthonormal_vector());
                direction.extend(if tangent.w * linear.determinant() < 0.0 { -1.0 } else { 1.0 }).to_array()
            };
            let tangents: Vec<_> = part.gather(tangents).into_iter().zip(&normals).map(tangent).collect();
            attributes.push(("TANGENT".to_owned(), Array::from_floats(4, tangents.as_flattened())));
        }
        attributes
    }

    /// Takes normals through the bake. It keeps their length if the bake scales evenly.
    fn normal_matrix(&self) -> Mat3 {
        let linear = self.binding.bake.matrix3;
        (linear.inverse().transpose() * linear.determinant().abs().cbrt()).as_mat3()
    }

    fn mend_normals(&self, normals: &mut [Vec3], positions: &[Vec3]) {
        if matches!(self.surface.topology, Topology::Triangles | Topology::Polygons(_)) {
            for triangle in self.part.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
                for &vertex in triangle {
                    if normals[vertex as usize] == Vec3::ZERO {
                        normals[vertex as usize] = (b - a).cross(c - a).normalize_or_zero();
                    }
                }
            }
        }
        normals.iter_mut().filter(|normal| **normal == Vec3::ZERO).for_each(|normal| *normal = Vec3::Y);
    }

    /// A set that the material uses and the surface lacks is the first set, as in FBX and USD viewers, or zeros.
    fn uvs(&self) -> impl Iterator<Item = (String, Array)> {
        let sets = &self.surface.uv_sets;
        (0..sets.len().max(self.material.map_or(0, |material| material.uv_sets))).map(move |index| {
            let set = sets.get(index).or(sets.first());
            let uvs = set.map_or_else(|| vec![Vec2::ZERO; self.part.vertices.len()], |set| self.part.gather(set));
            let numbers: Vec<_> = uvs.into_iter().map(|uv| uv.to_array()).collect();
            (format!("TEXCOORD_{index}"), Array::from_floats(2, numbers.as_flattened()))
        })
    }

    /// `COLOR_0` multiplies the material, so it is the set that tints that, or else white. The other sets follow.
    fn colour_sets(&self, notes: &mut Notes) -> Vec<Vec<Vec4>> {
        let mut sets: Vec<_> = self.surface.colour_sets.iter().map(|set| self.part.gather(set)).collect();
        match self.material.map_or(Some(0), |material| material.tint).filter(|&tint| tint < sets.len()) {
            Some(tint) => sets[..=tint].rotate_right(1),
            None if sets.first().is_none_or(|first| first.iter().all(|colour| *colour == Vec4::ONE)) => {}
            None => {
                notes.add("vertex colours that tint nothing start at COLOR_1, as COLOR_0 would tint", self.name);
                sets.insert(0, vec![Vec4::ONE; self.part.vertices.len()]);
            }
        }
        sets
    }

    fn colours(&self, kept: Option<&kept::Attributes>, notes: &mut Notes) -> Attributes {
        let mut attributes = Vec::new();
        for (index, mut colours) in self.colour_sets(notes).into_iter().enumerate() {
            let semantic = format!("COLOR_{index}");
            if index == 0 {
                if colours.iter().any(|colour| colour.min_element() < -1e-4 || colour.max_element() > 1.0001) {
                    let message = "vertex colours are clamped to the range 0 to 1 that glTF allows";
                    notes.add_change(Aspect::VertexColours, message, self.name);
                }
                colours.iter_mut().for_each(|colour| *colour = colour.clamp(Vec4::ZERO, Vec4::ONE));
            }
            let was_opaque = kept.is_some_and(|kept| kept.opaque.contains(&semantic));
            let width = if was_opaque && colours.iter().all(|colour| colour.w == 1.0) { 3 } else { 4 };
            let numbers: Vec<_> = colours.iter().flat_map(|colour| colour.to_array().into_iter().take(width)).collect();
            attributes.push((semantic, Array::from_floats(width, &numbers)));
        }
        attributes
    }

    fn target(&self, shape: &ShapeOffsets, with_normals: bool) -> Attributes {
        let spread = |offsets: &[Vec3], matrix: Mat3| {
            let mut all = vec![Vec3::ZERO; self.surface.positions.len()];
            shape.vertices.iter().zip(offsets).for_each(|(&vertex, &offset)| all[vertex as usize] += matrix * offset);
            vectors(&self.part.vertices.iter().map(|&vertex| all[vertex as usize]).collect::<Vec<_>>())
        };
        let positions = ("POSITION".to_owned(), spread(&shape.positions, self.binding.bake.matrix3.as_mat3()));
        let normals = with_normals.then(|| ("NORMAL".to_owned(), spread(&shape.normals, self.normal_matrix())));
        [positions].into_iter().chain(normals).collect()
    }
}

/// A vector that is a unit but for rounding stays as it is.
fn unit(vector: Vec3) -> Option<Vec3> {
    if (vector.length_squared() - 1.0).abs() < 1e-4 { Some(vector) } else { vector.try_normalize() }
}

fn vectors(vectors: &[Vec3]) -> Array {
    Array::from_floats(3, vectors.iter().map(Vec3::to_array).collect::<Vec<_>>().as_flattened())
}
