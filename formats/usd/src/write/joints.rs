//! Skeleton prims, and the joints' part of an animation.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use half::f16;
use rigline_scene::{Transform, UniqueNames};

use super::{
    Writer,
    clock::{Clock, push_sample},
    motion::{Motion, NodeCurves},
    names,
    rigs::{Joint, Rig},
    tree::was,
};
use crate::{
    layer::{Prim, Type},
    record::JointRecord,
};

pub struct Skeleton {
    pub path: String,
    /// The path of each joint.
    pub joints: Vec<String>,
    /// Applies to the joints' bind matrices and the meshes' alike, so that no vertex moves for it.
    pub bind_space: DAffine3,
}

impl Writer<'_> {
    pub fn write_skeletons(&mut self) {
        let scene = self.scene;
        for rig in &self.rigs.list {
            let anchor = rig.anchor.map(|node| &scene.nodes[node]);
            let mut path = self.path_of(rig.anchor);
            if !anchor.is_some_and(|node| was(node, "Skeleton")) {
                path = self.add_prim(&path, "Skeleton", "Skeleton");
            }
            // Blender's bones have no scale at rest, and it tears a skin whose bind pose has one.
            let bind_scale = if self.is_from_usd() && !self.record(&path).added { 1.0 } else { rig.bind_scale };
            self.record(&path).bind_scale = (bind_scale != 1.0).then_some(bind_scale);
            let bind_space = DAffine3::from_scale(DVec3::splat(bind_scale.recip()));
            let skeleton = Skeleton { joints: self.name_joints(rig), path, bind_space };
            self.write_joint_records(rig, &skeleton);

            let rest = |joint: &Joint| if joint.is_alias { Transform::IDENTITY } else { scene.nodes[joint.node].rest };
            let prim = self.root.define(&skeleton.path, "Skeleton");
            prim.apply("SkelBindingAPI");
            prim.set_uniform("joints", Type::TOKEN.array().texts(&skeleton.joints));
            let matrices = Type::MATRIX.array();
            prim.set_uniform("bindTransforms", matrices.matrices(rig.joints.iter().map(|j| bind_space * j.bind)));
            prim.set_uniform("restTransforms", matrices.matrices(rig.joints.iter().map(|j| rest(j).matrix())));
            self.skeletons.push(skeleton);
        }
    }

    /// USD tells joints apart by path, but Blender and engines by name, so only a skeleton from USD repeats names.
    fn name_joints(&self, rig: &Rig) -> Vec<String> {
        let mut rivals = BTreeMap::<_, Vec<usize>>::new();
        for (index, joint) in rig.joints.iter().enumerate() {
            rivals.entry(joint.parent.filter(|_| self.is_from_usd())).or_default().push(index);
        }
        let mut paths = vec![String::new(); rig.joints.len()];
        for mut group in rivals.into_values() {
            // A joint keeps its name before a prop of the same name does.
            group.sort_by_key(|&index| !self.scene.nodes[rig.joints[index].node].is_joint);
            let name =
                |joint: &Joint| self.scene.nodes[joint.node].name.clone() + if joint.is_alias { "_bind" } else { "" };
            let wanted: Vec<String> = group.iter().map(|&index| name(&rig.joints[index])).collect();
            let wanted: Vec<&str> = wanted.iter().map(String::as_str).collect();
            let claimed = names::claim_all(&mut UniqueNames::default(), &wanted);
            group.iter().zip(claimed).for_each(|(&index, name)| paths[index] = name);
        }
        for (index, joint) in rig.joints.iter().enumerate() {
            joint.parent.into_iter().for_each(|parent| paths[index] = format!("{}/{}", paths[parent], paths[index]));
        }
        paths
    }

    fn write_joint_records(&mut self, rig: &Rig, skeleton: &Skeleton) {
        let records = rig.joints.iter().zip(&skeleton.joints).map(|(joint, path)| {
            let node = &self.scene.nodes[joint.node];
            if joint.is_alias {
                return JointRecord { alias: true, ..JointRecord::default() };
            }
            self.note_renamed(&node.name);
            if self.ever_hides(joint.node) && node.mesh.is_none() && node.light.is_none() {
                self.notes
                    .add("USD cannot hide a joint, so only the meshes and lights below it are hidden", &node.name);
            }
            let name = (path.rsplit('/').next() != Some(&node.name)).then(|| node.name.clone());
            JointRecord { name, plain: !node.is_joint, properties: node.properties.clone(), ..JointRecord::default() }
        });
        let records: Vec<_> = records.collect();
        let record = self.record(&skeleton.path);
        record.unbound = (0..rig.joints.len()).filter(|&joint| !rig.joints[joint].is_bound).collect();
        record.joints = skeleton.joints.iter().cloned().zip(records).collect();
        record.joints.retain(|_, joint| *joint != JointRecord::default());
    }

    /// Gives `animation` the joints that a clip moves. Any other keeps its rest transform.
    pub fn animate_joints(&mut self, rig: usize, motion: &Motion, mut clock: Clock, animation: &mut Prim) {
        let movers = self.movers(&self.rigs.list[rig], motion);
        if movers.is_empty() {
            return;
        }
        movers.iter().for_each(|mover| clock.add_node(mover.curves));
        let parts = [("translations", Type::FLOAT3), ("rotations", Type::QUATERNION), ("scales", Type::HALF3)];
        let mut rows = [(); 3].map(|()| Vec::new());
        let mut rotations = vec![DQuat::IDENTITY; movers.len()];
        let mut is_rounded = vec![false; movers.len()];
        for (time, code) in clock.ticks() {
            let mut pose: Vec<_> = movers.iter().map(|mover| mover.curves.at(time, mover.rest)).collect();
            round_scales(&movers, &mut pose, &mut is_rounded);
            for (before, local) in rotations.iter_mut().zip(&pose) {
                *before = local.rotation * local.rotation.dot(*before).signum();
            }
            let values = [
                parts[0].1.array().numbers(pose.iter().flat_map(|local| local.translation.to_array())),
                parts[1].1.array().numbers(rotations.iter().flat_map(|rotation| rotation.to_array())),
                parts[2].1.array().numbers(pose.iter().flat_map(|local| local.scale.to_array())),
            ];
            rows.iter_mut().zip(values).for_each(|(rows, value)| push_sample(rows, code, value.data));
        }
        let paths = movers.iter().map(|mover| &self.skeletons[rig].joints[mover.joint]);
        animation.set_uniform("joints", Type::TOKEN.array().texts(paths));
        for ((name, kind), rows) in parts.into_iter().zip(rows) {
            animation.declare(name, kind.array()).samples = rows;
        }
        for (mover, _) in movers.iter().zip(is_rounded).filter(|(_, is_rounded)| *is_rounded) {
            let name = &self.scene.nodes[self.rigs.list[rig].joints[mover.joint].node].name;
            self.notes.add("joint scales in a clip are rounded to three digits, as UsdSkel stores them", name);
        }
    }

    /// The joints with tracks, and those below a scale that will be rounded.
    fn movers<'m>(&self, rig: &Rig, motion: &Motion<'m>) -> Vec<Mover<'m>> {
        let (mut movers, mut drifting) = (Vec::new(), vec![None; rig.joints.len()]);
        for (index, joint) in rig.joints.iter().enumerate().filter(|(_, joint)| !joint.is_alias) {
            let above = joint.parent.and_then(|parent| drifting[parent]);
            if above.is_none() && !motion.nodes.contains_key(&joint.node) {
                continue;
            }
            let (curves, rest) = (motion.of(joint.node), self.scene.nodes[joint.node].rest);
            let scales = curves.scale.map_or(std::slice::from_ref(&rest.scale), |curve| &curve.values);
            let is_exact = scales.iter().all(|&scale| is_near(half(scales[0]), scale, 2e-6));
            drifting[index] = (above.is_some() || !is_exact).then_some(movers.len());
            movers.push(Mover { joint: index, above, curves, rest });
        }
        movers
    }
}

struct Mover<'a> {
    joint: usize,
    /// Its parent among the movers, if rounding may have stretched that.
    above: Option<usize>,
    curves: NodeCurves<'a>,
    rest: Transform,
}

fn half(scale: DVec3) -> DVec3 {
    scale.map(|factor| f16::from_f64(factor).clamp(f16::MIN, f16::MAX).to_f64())
}

fn is_near(a: DVec3, b: DVec3, share: f64) -> bool {
    (a - b).abs().cmple(b.abs() * share).all()
}

/// Rounds scales to half precision. Each joint makes up for the rounding above it, so that errors do not add up along a
/// chain and every joint stays where it was.
fn round_scales(movers: &[Mover], pose: &mut [Transform], is_rounded: &mut [bool]) {
    // From each joint's space as it should be, to that space as it is.
    let mut drifts = Vec::<DMat3>::with_capacity(movers.len());
    for ((mover, local), is_rounded) in movers.iter().zip(pose).zip(is_rounded) {
        let (wanted, mut drift) = (local.scale, DMat3::IDENTITY);
        if let Some(above) = mover.above {
            let turn = DMat3::from_quat(local.rotation);
            local.translation = drifts[above] * local.translation;
            drift = turn.transpose() * drifts[above] * turn;
        }
        // A scale of 1 stays 1.
        let is_exact = is_near(half(wanted), wanted, 2e-6);
        local.scale =
            half(if is_exact { wanted } else { wanted * DVec3::new(drift.x_axis.x, drift.y_axis.y, drift.z_axis.z) });
        *is_rounded |= !is_near(local.scale, wanted, 1e-4);
        let drift = DMat3::from_diagonal(local.scale.recip()) * drift * DMat3::from_diagonal(wanted);
        drifts.push(if drift.is_finite() { drift } else { DMat3::IDENTITY });
    }
}
