//! A skeleton in the model's own frame, and what the network is told of it.

use candle_core::{Device, Result, Tensor};
use glam::{DMat3, DQuat, DVec3};
use nalgebra::{DMatrix, DVector};
use rigline_anim::{anatomy::Tree, motion::BodyPose};
use rigline_nn::blocks::{DISTANCE_CLASSES, JointGraph};

use super::{Frame, Statistics, features::row};
use crate::unimate::{
    network::{FEATURES, RigInputs},
    text::Vector,
};

/// Eigenvalues, and weights of joints, that are closer than this are equal.
const TIE: f64 = 1e-9;

/// It faces +Z with its root over the origin and its lowest joint at height 0, and its longest path has length 2.
#[derive(Debug, Clone)]
pub struct Skeleton {
    pub tree: Tree,
    /// From each joint's parent, at rest. The root's is its position.
    pub offsets: Vec<DVec3>,
}

impl Skeleton {
    /// `turns` say how far each joint has turned from rest, in the world.
    pub fn pose(&self, root: DVec3, turns: Vec<DQuat>) -> BodyPose {
        let mut positions = vec![root];
        self.tree.edges().for_each(|(joint, p)| positions.push(positions[p] + turns[p] * self.offsets[joint]));
        BodyPose { turns, positions }
    }

    pub fn rest(&self) -> Vec<DVec3> {
        self.pose(self.offsets[0], vec![DQuat::IDENTITY; self.tree.len()]).positions
    }

    pub fn rest_frame(&self) -> Frame {
        self.rest().into_iter().map(|position| row(position, DMat3::IDENTITY, DVec3::ZERO)).collect()
    }

    /// `names` has the vector of each joint's label.
    pub fn inputs(
        &self,
        names: &[Vector],
        statistics: &Statistics,
        eigenvectors: usize,
        device: &Device,
    ) -> Result<RigInputs> {
        let (tree, joints) = (&self.tree, self.tree.len());
        let rest = statistics.normalise(&self.rest_frame());
        let pairs = || (0..joints).flat_map(|a| (0..joints).map(move |b| (a, b)));
        let relation = |(a, b)| match () {
            () if a == b && tree.is_leaf(a) => 5,
            () if a == b => 0,
            () if tree.parent(a) == Some(b) => 1,
            () if tree.parent(b) == Some(a) => 2,
            () if tree.parent(a) == tree.parent(b) => 3,
            () => 4,
        };
        let distances = pairs().map(|(a, b)| tree.distance(a, b).min(DISTANCE_CLASSES - 1) as u8).collect();
        let parent_rest: Frame = (0..joints).map(|joint| rest[tree.parent(joint).unwrap_or(0)]).collect();
        Ok(RigInputs {
            rest: matrix(&rest, device)?,
            parent_rest: matrix(&parent_rest, device)?,
            depths: (0..joints).map(|joint| tree.depth(joint)).collect(),
            graph: JointGraph { joints, distances, relations: pairs().map(relation).collect() },
            spectrum: matrix(&spectrum(tree, eigenvectors), device)?,
            names: matrix(names, device)?,
        })
    }
}

/// Numbers are 64-bit up to here, since normalising divides some by 1e-8.
pub fn matrix(rows: &[impl AsRef<[f64]>], device: &Device) -> Result<Tensor> {
    let numbers = rows.iter().flat_map(|row| row.as_ref()).map(|&number| number as f32);
    Tensor::from_iter(numbers, device)?.reshape((rows.len(), ()))
}

/// `[joints, features, frames]`.
pub fn motion_tensor(frames: &[Frame], device: &Device) -> Result<Tensor> {
    matrix(&frames.concat(), device)?.reshape((frames.len(), (), FEATURES))?.permute((1, 2, 0))?.contiguous()
}

pub fn frames_of(motion: &Tensor) -> Result<Vec<Frame>> {
    let frames: Vec<Vec<Vec<f32>>> = motion.permute((2, 0, 1))?.to_vec3()?;
    let row = |row: &Vec<f32>| std::array::from_fn(|channel| f64::from(row[channel]));
    Ok(frames.iter().map(|frame| frame.iter().map(row).collect()).collect())
}

/// For each joint, its entries in the first `count` eigenvectors after the constant one.
///
/// Equal limbs repeat an eigenvalue, and a solver may then give any basis. This one depends on the tree alone: each
/// vector is the one that weighs most on one joint, of those that are left.
pub fn spectrum(tree: &Tree, count: usize) -> Vec<Vec<f64>> {
    let (pairs, joints) = (tree.eigenpairs(), tree.len());
    let mut columns: Vec<DVector<f64>> = Vec::new();
    for group in pairs[1..].chunk_by(|a, b| b.0 - a.0 < TIE) {
        if columns.len() >= count {
            break;
        }
        let mut projector: DMatrix<f64> = group.iter().map(|(_, vector)| vector * vector.transpose()).sum();
        for _ in group {
            let most = projector.diagonal().max();
            let joint = (0..joints).find(|&joint| projector[(joint, joint)] > most - TIE).unwrap_or(0);
            let column = projector.column(joint).normalize();
            projector -= &column * column.transpose();
            columns.push(column);
        }
    }
    (0..joints).map(|joint| (0..count).map(|k| columns.get(k).map_or(0.0, |column| column[joint])).collect()).collect()
}
