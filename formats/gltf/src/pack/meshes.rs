//! Packs primitives: quantises their vertices, welds those that are then equal, and orders them for the compressor.

use std::collections::HashMap;

use rigline_scene::Result;
use serde_json::Value;

use super::{
    Packer, Precision, index, list,
    quantise::{Packed, workspace},
    refused,
};
use crate::{
    array::{Array, Component},
    json::{Object, peek, walk},
    write::Put,
};

/// Half a texel of a texture that is 4096 wide.
const UV_STEP: f64 = 1.0 / 8192.0;
const NORMAL_OFFSET_STEP: f64 = 1.0 / 128.0;
/// The grid of a mesh that is small in its scene still has this many steps across it.
const LEAST_STEPS: f64 = 512.0;

/// The attributes of a primitive, or of one of its morph targets.
type Attributes<T> = Vec<(String, T)>;

impl Packer<'_> {
    pub(super) fn meshes(&mut self, root: &mut Object) -> Result<()> {
        let mut steps = HashMap::<usize, f64>::new();
        for (node, json) in list(root, "nodes").enumerate().take(self.scene.nodes.len()) {
            let step = self.steps.position(self.scene, node);
            steps.entry(index(json, "mesh")).and_modify(|finest| *finest = finest.min(step)).or_insert(step);
        }
        let materials = root.get("materials").map(Value::to_string).unwrap_or_default();
        let needs_tangents = ["ormalTexture", "anisotropy"].iter().any(|word| materials.contains(word));
        for (number, mesh) in list(root, "meshes").enumerate() {
            let mut span = 0.0;
            for primitive in list(mesh, "primitives") {
                walk(primitive, &mut |set| set.retain(|name, _| needs_tangents || name != "TANGENT"));
                let (bounds, _) = self.data.describe(peek(primitive["attributes"].get("POSITION")).unwrap_or(0))?;
                let [low, high] =
                    ["min", "max"].map(|key| peek::<[f64; 3]>(bounds.fields.get(key)).unwrap_or_default());
                span = (0..3).map(|axis| high[axis] - low[axis]).fold(span, f64::max);
            }
            let coarsest = span / LEAST_STEPS * self.steps.factor();
            let step = steps.get(&number).map_or(coarsest / 32.0, |step| step.min(coarsest));
            list(mesh, "primitives").try_for_each(|primitive| self.primitive(primitive, step))?;
        }
        Ok(())
    }

    fn primitive(&mut self, primitive: &mut Object, step: f64) -> Result<()> {
        let mut sets = vec![self.vertices(&primitive["attributes"], step)?];
        for target in primitive.get("targets").and_then(Value::as_array).into_iter().flatten() {
            let offsets = |(name, array): (String, Array)| {
                let step = if name == "POSITION" { step } else { NORMAL_OFFSET_STEP * self.steps.factor() };
                (name, Packed::on_grid(array.layout.width(), &array.floats(), step))
            };
            sets.push(read(&mut self.data, target)?.into_iter().map(offsets).collect());
        }
        let count = sets[0].first().map_or(0, |(_, packed)| packed.count());
        let mut indices = match peek(primitive.get("indices")) {
            Some(indices) => self.data.accessor(indices)?.integers(),
            None => (0..count as u32).collect(),
        };
        weld(&mut indices, &sets, count);
        let are_triangles = peek::<usize>(primitive.get("mode")).is_none_or(|mode| mode == 4);
        if are_triangles {
            indices =
                meshoptimizer_rs::optimize_vertex_cache_strip(&indices, count, &mut workspace()).map_err(refused)?;
        }
        let rows = number_by_first_use(&mut indices, count);

        let mut store = |(set, attributes): (usize, &Attributes<Packed>)| {
            let accessor = |(name, packed): &(String, Packed)| {
                let group = if set == 0 { name.clone() } else { format!("target {name}") };
                (name.clone(), Value::from(self.streams.add_attribute(&group, packed.select(&rows))))
            };
            attributes.iter().map(accessor).collect::<Object>()
        };
        let mut stored: Vec<Object> = sets.iter().enumerate().map(&mut store).collect();
        primitive.put("attributes", stored.remove(0));
        primitive.put_list("targets", stored);
        primitive.put("indices", self.streams.add_indices(&indices, are_triangles));
        Ok(())
    }

    fn vertices(&mut self, attributes: &Value, step: f64) -> Result<Attributes<Packed>> {
        let (weights, others): (Vec<_>, Vec<_>) =
            read(&mut self.data, attributes)?.into_iter().partition(|(name, _)| name.starts_with("WEIGHTS_"));
        let mut packed = Vec::new();
        for (name, array) in others {
            let (width, numbers) = (array.layout.width(), array.floats());
            let attribute = match name.split('_').next().unwrap_or_default() {
                "POSITION" => Packed::on_grid(width, &numbers, step),
                "NORMAL" | "TANGENT" => Packed::directions(width, &numbers)?,
                "TEXCOORD" => Packed::on_grid(width, &numbers, UV_STEP * self.steps.factor()),
                "COLOR" if numbers.iter().all(|number| (0.0..=1.0).contains(number)) => colours(width, &numbers),
                _ => Packed::exact(&array),
            };
            packed.push((name, attribute));
        }
        let component = if self.steps.precision == Precision::Fine { Component::U16 } else { Component::U8 };
        let sets: Vec<Vec<f32>> = weights.iter().map(|(_, array)| array.floats()).collect();
        packed.extend(weights.into_iter().map(|(name, _)| name).zip(skin_weights(&sets, component)));
        Ok(packed)
    }
}

fn read(data: &mut crate::read::Data, attributes: &Value) -> Result<Attributes<Array>> {
    let named = attributes.as_object().into_iter().flatten();
    named.map(|(name, accessor)| Ok((name.clone(), data.accessor(peek(Some(accessor)).unwrap_or(0))?))).collect()
}

/// Eight bits would band dark linear colours, so they serve only where they lose nothing.
fn colours(width: usize, numbers: &[f32]) -> Packed {
    let fits_a_byte = numbers.iter().all(|number| (number * 255.0 - (number * 255.0).round()).abs() < 0.01);
    let (component, unit) = if fits_a_byte { (Component::U8, 255.0) } else { (Component::U16, 65535.0) };
    Packed::shares(component, width, &Vec::from_iter(numbers.iter().map(|number| (number * unit).round() as u32)))
}

/// Each vertex's weights still sum to exactly 1, over all the sets of four.
fn skin_weights(sets: &[Vec<f32>], component: Component) -> Vec<Packed> {
    let unit = (1_u32 << (8 * component.size())) - 1;
    let mut rounded = vec![Vec::new(); sets.len()];
    for vertex in 0..sets.first().map_or(0, |set| set.len() / 4) {
        let exact: Vec<f32> = sets.iter().flat_map(|set| &set[4 * vertex..][..4]).map(|it| it * unit as f32).collect();
        let mut whole: Vec<u32> = exact.iter().map(|&weight| weight as u32).collect();
        let mut by_loss: Vec<usize> = (0..exact.len()).collect();
        by_loss.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
        let lost = unit.saturating_sub(whole.iter().sum()) as usize;
        by_loss.into_iter().take(lost).for_each(|slot| whole[slot] += 1);
        rounded.iter_mut().zip(whole.chunks(4)).for_each(|(set, four)| set.extend_from_slice(four));
    }
    rounded.iter().map(|set| Packed::shares(component, 4, set)).collect()
}

/// Points each index at the first vertex that equals its own.
fn weld(indices: &mut [u32], sets: &[Attributes<Packed>], count: usize) {
    let mut first_of = HashMap::new();
    let mut first = |vertex: usize| {
        let elements: Vec<&[u8]> = sets.iter().flatten().map(|(_, packed)| packed.element(vertex)).collect();
        *first_of.entry(elements.concat()).or_insert(vertex as u32)
    };
    let firsts: Vec<u32> = (0..count).map(&mut first).collect();
    indices.iter_mut().for_each(|index| *index = firsts[*index as usize]);
}

/// Returns the old number of each vertex.
fn number_by_first_use(indices: &mut [u32], count: usize) -> Vec<u32> {
    let (mut rows, mut numbers) = (Vec::new(), vec![None; count]);
    for index in indices {
        *index = *numbers[*index as usize].get_or_insert_with(|| {
            rows.push(*index);
            rows.len() as u32 - 1
        });
    }
    rows
}
