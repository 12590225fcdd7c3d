//! How a mesh is bound to a skeleton.

use glam::DAffine3;
use rigline_scene::{Error, Influence, Result, Skin, Skinning, Surface};

use super::Reader;
use crate::{
    record::SHARE_PRIMVAR,
    stage::{Prim, Value},
};

const INDICES: &str = "primvars:skel:jointIndices";
const WEIGHTS: &str = "primvars:skel:jointWeights";

#[derive(PartialEq, Eq, Hash)]
pub struct SkinKey {
    rig: usize,
    joints: Vec<usize>,
    mesh_bind: [u64; 12],
    is_dual: bool,
}

impl Reader<'_> {
    /// The rig that deforms a mesh, if it has weights or blend shapes.
    pub fn bound_rig(&mut self, prim: &Prim) -> Option<usize> {
        let prims = self.prims;
        if !prim.has("skel:blendShapes") && !prims.lineage(prim).any(|holder| holder.has(WEIGHTS)) {
            return None;
        }
        let skeleton = prims.inherited_target(prim, "skel:skeleton").and_then(|path| prims.find(&path));
        let rig = skeleton.and_then(|skeleton| self.rig_of_prim.get(&skeleton.index).copied());
        let rig = rig.filter(|_| prims.lineage(prim).any(|above| above.type_name == "SkelRoot"));
        if rig.is_none() && prim.has(WEIGHTS) {
            self.notes.add("a mesh with weights has no skeleton or no SkelRoot, so it is not skinned", prim.name());
        }
        rig
    }

    /// Gives `surface` its influences, and returns its skin.
    pub fn read_skin(&mut self, prim: &Prim, rig: usize, surface: &mut Surface) -> Result<Option<usize>> {
        let prims = self.prims;
        let invalid = |fault: &str| Error::invalid(format!("mesh `{}` {fault}", prim.path));
        let primvar = |name| prims.inherited(prim, name).map(|(holder, _)| holder);
        let (Some(indices), Some(weights)) = (primvar(INDICES), primvar(WEIGHTS)) else { return Ok(None) };
        let size = weights.metadata(WEIGHTS, "elementSize").and_then(|size| size.indices().next());
        let size = size.map_or(1, |size| size.max(1) as usize);
        let is_rigid = weights.metadata_text(WEIGHTS, "interpolation").is_none_or(|how| how == "constant");
        let (indices, weights) = (flattened(indices, INDICES, size), flattened(weights, WEIGHTS, size));
        let (indices, weights) = indices.zip(weights).ok_or_else(|| invalid("has skin weights that do not exist"))?;
        let vertices = surface.positions.len();
        if indices.len() != weights.len() || weights.len() != size * if is_rigid { 1 } else { vertices } {
            return Err(invalid("has more or fewer skin weights than its points need"));
        }

        let known = &self.rigs[rig];
        let find = |path: &String| known.by_path.get(path).copied();
        let mut joints: Vec<Option<usize>> = match prims.inherited(prim, "skel:joints") {
            Some((_, paths)) => paths.texts().iter().map(find).collect(),
            None => (0..known.joints.len()).map(Some).collect(),
        };
        if self.records[prim.index].own_joint {
            joints.last_mut().into_iter().for_each(|own| *own = None);
        } else if joints.contains(&None) {
            self.notes.add("weights on joints that the skeleton lacks are dropped", prim.name());
        }
        // A joint's place in the skin, which has only those that exist.
        let place = |count: &mut u32, joint: &Option<usize>| {
            *count += u32::from(joint.is_some());
            Some(joint.map(|_| *count - 1))
        };
        let places: Vec<Option<u32>> = joints.iter().scan(0, place).collect();
        if indices.iter().zip(&weights).any(|(&i, &weight)| weight != 0.0 && !(0.0..places.len() as f64).contains(&i)) {
            return Err(invalid("has a point weighted to a joint that does not exist"));
        }
        let joints: Vec<usize> = joints.into_iter().flatten().collect();
        if joints.is_empty() {
            return Ok(None);
        }
        let influence = |slot: usize| {
            Some(Influence { joint: (*places.get(indices[slot] as usize)?)?, weight: weights[slot] as f32 })
        };
        let first = |vertex: usize| if is_rigid { 0 } else { vertex * size };
        surface.influences = (0..vertices).map(|v| (first(v)..first(v) + size).filter_map(&influence)).collect();
        let shares = prim.value(SHARE_PRIMVAR).filter(|shares| shares.numbers().len() == vertices);
        surface.dual_quaternion_share = shares.iter().flat_map(|s| s.numbers()).map(|&share| share as f32).collect();
        if prim.varying(WEIGHTS).is_some() {
            self.notes.add("animated skin weights are not read", prim.name());
        }
        self.skin(prim, rig, joints).map(Some)
    }

    fn skin(&mut self, prim: &Prim, rig: usize, joints: Vec<usize>) -> Result<usize> {
        let inherited = |name| self.prims.inherited(prim, name).map(|(_, value)| value);
        let mesh_bind = inherited("primvars:skel:geomBindTransform").and_then(|value| value.matrices().next());
        let mesh_bind = self.rigs[rig].bind_space * mesh_bind.unwrap_or(DAffine3::IDENTITY);
        let is_dual = inherited("primvars:skel:skinningMethod").is_some_and(|how| how.texts() == ["dualQuaternion"]);
        let key = SkinKey { rig, joints, mesh_bind: mesh_bind.to_cols_array().map(f64::to_bits), is_dual };
        if let Some(&known) = self.skins.get(&key) {
            return Ok(known);
        }
        let rig = &self.rigs[rig];
        let unbind = |&joint: &usize| Some(rig.joints[joint].bind?.inverse()).filter(DAffine3::is_finite);
        let unbound = || Error::invalid(format!("skeleton `{}` has no valid bind transform for each joint", rig.path));
        let label = &self.records[prim.index].skin;
        self.scene.skins.push(Skin {
            name: label.name.clone().unwrap_or_default(),
            joints: key.joints.iter().map(|&joint| rig.joints[joint].node).collect(),
            inverse_binds: key.joints.iter().map(unbind).collect::<Option<_>>().ok_or_else(unbound)?,
            mesh_bind,
            skinning: if is_dual { Skinning::DualQuaternion } else { Skinning::Linear },
            properties: label.properties.clone(),
            ..Skin::default()
        });
        self.skins.insert(key, self.scene.skins.len() - 1);
        Ok(self.scene.skins.len() - 1)
    }
}

/// A primvar's numbers in the order of its indices, if it has any. Each index picks `size` numbers.
fn flattened(prim: &Prim, name: &str, size: usize) -> Option<Vec<f64>> {
    let value = prim.value(name)?;
    let Some(indices) = prim.value(&format!("{name}:indices")) else {
        return Some(if let Value::Numbers { values, .. } = value { values } else { Vec::new() });
    };
    let items = indices.indices().map(|index| value.numbers().chunks_exact(size).nth(index as usize));
    Some(items.collect::<Option<Vec<_>>>()?.concat())
}
