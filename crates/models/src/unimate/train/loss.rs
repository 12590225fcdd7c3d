//! The authors' loss: the error of the velocity, the angle between rotations, and the jerk of the joints.

use candle_core::{Result, Tensor};

use crate::unimate::{
    data::features::{ROTATION, VELOCITY},
    network::{Network, RigInputs},
};

const GEODESIC: f64 = 0.5;
const SMOOTHNESS: f64 = 0.1;

pub struct Sample {
    pub rig: RigInputs,
    pub caption: Tensor,
    /// Normalised, `[joints, features, frames]`.
    pub motion: Tensor,
    pub noise: Tensor,
    pub time: f64,
    /// `[joints, features]`.
    pub mean: Tensor,
    pub spread: Tensor,
}

pub struct Loss {
    pub velocity: Tensor,
    pub geodesic: Tensor,
    pub smoothness: Tensor,
}

impl Loss {
    pub fn of(network: &Network, sample: &Sample) -> Result<Self> {
        let (Sample { motion, noise, time, .. }, (joints, _, frames)) = (sample, sample.motion.dims3()?);
        let noisy = ((motion * *time)? + (noise * (1.0 - time))?)?;
        let rig = network.prepare(&sample.rig, frames)?;
        let velocity = network.velocities(&rig, &noisy, *time, &sample.caption.unsqueeze(0)?)?.squeeze(0)?;
        let restore =
            |x: &Tensor| x.broadcast_mul(&sample.spread.unsqueeze(2)?)?.broadcast_add(&sample.mean.unsqueeze(2)?);
        let predicted = restore(&(noisy + (&velocity * (1.0 - time))?)?)?;

        let trace = (rotations(&predicted)? * rotations(&restore(motion)?)?)?.sum(1)?;
        let speeds = predicted.narrow(1, VELOCITY, 3)?;
        let changes = (speeds.narrow(2, 1, frames - 1)? - speeds.narrow(2, 0, frames - 1)?)?;
        Ok(Self {
            velocity: (velocity - (motion - noise)?)?.sqr()?.mean_all()?,
            geodesic: arc_cosine(&trace.affine(0.5, -0.5)?)?.mean_all()?,
            smoothness: (changes.sqr()?.sum_all()? / (3 * joints * (frames - 1).max(1)) as f64)?,
        })
    }

    pub fn total(&self) -> Result<Tensor> {
        (&self.velocity + (&self.geodesic * GEODESIC)?)? + (&self.smoothness * SMOOTHNESS)?
    }
}

/// `[joints, 9, frames]`: the columns of the rotation in each row.
fn rotations(features: &Tensor) -> Result<Tensor> {
    let column = |index: usize| features.narrow(1, ROTATION + 3 * index, 3)? + 1e-8;
    let unit = |x: Tensor| x.broadcast_div(&x.sqr()?.sum_keepdim(1)?.sqrt()?);
    let cross = |a: &Tensor, b: &Tensor| (a.roll(-1, 1)? * b.roll(1, 1)?)? - (a.roll(1, 1)? * b.roll(-1, 1)?)?;
    let x = unit(column(0)?)?;
    let z = unit(cross(&x, &column(1)?)?)?;
    Tensor::cat(&[&x, &cross(&z, &x)?, &z], 1)
}

/// candle has none. The tangent at each value has the same value and the same gradient.
fn arc_cosine(x: &Tensor) -> Result<Tensor> {
    const LIMIT: f32 = 1.0 - 1e-6;
    let tangent = |x: f32| {
        let slope = if x.abs() > LIMIT { 0.0 } else { -((1.0 - x) * (1.0 + x)).sqrt().recip() };
        (x.clamp(-LIMIT, LIMIT).acos(), slope)
    };
    let (angles, slopes): (Vec<f32>, Vec<f32>) = x.flatten_all()?.to_vec1()?.into_iter().map(tangent).unzip();
    let tensor = |values| Tensor::from_vec(values, x.shape(), x.device());
    ((x - x.detach())? * tensor(slopes)?)? + tensor(angles)?
}
