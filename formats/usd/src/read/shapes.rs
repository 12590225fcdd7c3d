//! Blend shapes. A scene has no in-betweens, so each becomes a shape of its own, with the weights that USD gives it.

use rigline_scene::{BlendShape, Error, Result, ShapeOffsets, Surface};

use super::Reader;
use crate::stage::{Prim, Value};

/// One weight of an animation, and the shapes that it drives.
pub struct Morph {
    pub node: usize,
    pub rig: Option<usize>,
    pub token: String,
    /// In order, each weight at which a shape is in full. At 0 there is none.
    pub stops: Vec<(f64, Option<usize>)>,
}

impl Morph {
    /// The weight of the shape at `stops[stop]`. Beyond the last stop, the line through the last two goes on.
    pub fn share(&self, stop: usize, weight: f64) -> f64 {
        let after = self.stops.partition_point(|(at, _)| *at <= weight).clamp(1, self.stops.len() - 1);
        let (from, to) = (self.stops[after - 1].0, self.stops[after].0);
        let share = (weight - from) / (to - from);
        [(after, share), (after - 1, 1.0 - share)].into_iter().find(|part| part.0 == stop).map_or(0.0, |part| part.1)
    }

    pub fn shapes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.stops.iter().enumerate().filter_map(|(stop, (_, shape))| Some((stop, (*shape)?)))
    }
}

impl Reader<'_> {
    /// Gives `surface` its offsets. The morphs are still to be told their node.
    pub fn read_shapes(
        &mut self,
        mesh: &Prim,
        rig: Option<usize>,
        surface: &mut Surface,
    ) -> Result<(Vec<BlendShape>, Vec<Morph>)> {
        let (mut shapes, mut morphs) = (Vec::new(), Vec::new());
        let (tokens, targets) = (mesh.texts("skel:blendShapes"), mesh.targets("skel:blendShapeTargets"));
        if tokens.len() != targets.len() {
            self.notes.add("blend shapes are not read where their names and targets differ in number", mesh.name());
            return Ok((shapes, morphs));
        }
        for (token, target) in tokens.into_iter().zip(targets) {
            let Some(prim) = self.prims.find(&target) else {
                self.notes.add("a blend shape whose prim does not exist is not read", &token);
                continue;
            };
            let name = self.records[prim.index].name.clone().unwrap_or_else(|| token.clone());
            let mut stops = vec![(0.0, None), (1.0, Some(shapes.len()))];
            surface.shapes.push(offsets(prim, "offsets", "normalOffsets")?);
            shapes.push(BlendShape { name, weight: 0.0 });
            for attribute in &prim.properties {
                let Some(name) = attribute.strip_prefix("inbetweens:").filter(|name| !name.contains(':')) else {
                    continue;
                };
                let weight = prim.metadata(attribute, "weight").and_then(|weight| weight.numbers().first().copied());
                let Some(weight) = weight.filter(|w| w.is_finite() && stops.iter().all(|(at, _)| at != w)) else {
                    self.notes.add("an in-between shape with no weight of its own is not read", name);
                    continue;
                };
                self.notes.add("in-between shapes become blend shapes of their own, with the same motion", name);
                stops.push((weight, Some(shapes.len())));
                surface.shapes.push(offsets(prim, attribute, &format!("{attribute}:normalOffsets"))?);
                let name = if name.starts_with(&token) { name.to_owned() } else { format!("{token}_{name}") };
                shapes.push(BlendShape { name, weight: 0.0 });
            }
            stops.sort_by(|a, b| a.0.total_cmp(&b.0));
            morphs.push(Morph { node: 0, rig, token, stops });
        }
        Ok((shapes, morphs))
    }
}

fn offsets(prim: &Prim, positions: &str, normals: &str) -> Result<ShapeOffsets> {
    let vectors = |name| prim.value(name).iter().flat_map(Value::vectors).map(|v| v.as_vec3()).collect::<Vec<_>>();
    let (positions, mut normals) = (vectors(positions), vectors(normals));
    let listed = prim.value("pointIndices").filter(|list| !list.numbers().is_empty() && !positions.is_empty());
    let vertices: Vec<u32> = listed.map_or_else(|| (0..positions.len() as u32).collect(), |l| l.indices().collect());
    if vertices.len() != positions.len() {
        return Err(Error::invalid(format!("blend shape `{}` has more or fewer offsets than points", prim.path)));
    }
    if normals.len() != positions.len() {
        normals.clear();
    }
    Ok(ShapeOffsets { vertices, positions, normals })
}
