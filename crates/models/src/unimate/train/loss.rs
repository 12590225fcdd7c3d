//! The authors' loss: the error of the velocity, the angle between rotations, and the jerk of the joints.

use candle_core::{Result, Tensor};

use crate::unimate::{
    data::features::{ROTATION, VELOCITY},
    network::{FEATURES, Network, RigInputs, stack_padded},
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

/// Each term has a number for each sample.
pub struct Loss {
    pub velocity: Tensor,
    pub geodesic: Tensor,
    pub smoothness: Tensor,
}

impl Loss {
    /// The samples have the same number of frames.
    pub fn of(network: &Network, samples: &[Sample]) -> Result<Self> {
        let stack = |part: fn(&Sample) -> Result<Tensor>| {
            stack_padded(&samples.iter().map(part).collect::<Result<Vec<_>>>()?, network.device())
        };
        let (motion, noise) = (stack(|sample| Ok(sample.motion.clone()))?, stack(|sample| Ok(sample.noise.clone()))?);
        let (mean, spread) = (stack(|sample| sample.mean.unsqueeze(2))?, stack(|sample| sample.spread.unsqueeze(2))?);
        let times: Vec<f64> = samples.iter().map(|sample| sample.time).collect();
        let (batch, joints, _, frames) = motion.dims4()?;
        let shares = |share: fn(&f64) -> f32| {
            Tensor::from_iter(times.iter().map(share), network.device())?.reshape((batch, 1, 1, 1))
        };
        let (done, left) = (shares(|time| *time as f32)?, shares(|time| (1.0 - time) as f32)?);
        let noisy = (motion.broadcast_mul(&done)? + noise.broadcast_mul(&left)?)?;
        let rig = network.prepare(&samples.iter().map(|sample| &sample.rig).collect::<Vec<_>>(), frames)?;
        let velocity = network.velocities(&rig, &noisy, &times, &stack(|sample| Ok(sample.caption.clone()))?)?;
        let restore = |x: &Tensor| x.broadcast_mul(&spread)?.broadcast_add(&mean)?.flatten_to(1);
        let predicted = restore(&(noisy + velocity.broadcast_mul(&left)?)?)?;

        let weights = samples
            .iter()
            .map(|sample| sample.rig.graph.joints)
            .flat_map(|real| (0..joints).map(move |joint| f32::from(joint < real) / real as f32));
        let weights = Tensor::from_iter(weights, network.device())?.reshape((batch, joints))?;
        let over_joints =
            |x: Tensor, each: usize| (x.reshape((batch, joints, ()))?.sum(2)? * &weights)?.sum(1)? / each as f64;
        let trace = (rotations(&predicted)? * rotations(&restore(&motion)?)?)?.sum(1)?;
        let speeds = predicted.narrow(1, VELOCITY, 3)?;
        let changes = (speeds.narrow(2, 1, frames - 1)? - speeds.narrow(2, 0, frames - 1)?)?;
        Ok(Self {
            velocity: over_joints((velocity - (motion - noise)?)?.sqr()?, FEATURES * frames)?,
            geodesic: over_joints(arc_cosine(&trace.affine(0.5, -0.5)?)?, frames)?,
            smoothness: over_joints(changes.sqr()?, 3 * (frames - 1).max(1))?,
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

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use candle_core::{Device, Var};
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;
    use rigline_nn::{flow, golden};

    use super::*;
    use crate::unimate::{Config, bench::made_up_rig, formula, network::TEXT_WIDTH, source};

    #[test]
    fn padding_rigs_into_one_batch_changes_no_loss_and_no_gradient() {
        let (mut config, device, weights) = (Config::RELEASED, golden::device(), Mutex::new(Vec::new()));
        (config.model.latent_dim, config.model.ff_size, config.model.num_layers) = (64, 96, 1);
        let start = formula::weights(1, &device);
        let variable = |shape, name: &str| {
            let weight = Var::from_tensor(&start.get(shape, name)?)?.into_inner();
            weights.lock().unwrap().push((name.to_owned(), weight.clone()));
            Ok(weight)
        };
        let network = source::build(&device, variable, |vb| Network::load(vb, config.clone())).unwrap();
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let samples = [(4, 0.2), (9, 0.5), (6, 0.8)].map(|(joints, time)| {
            let rig = made_up_rig(&config, joints, &mut rng).unwrap();
            let mut noise = |dims: &[usize]| flow::noise(&mut rng, dims, &Device::Cpu).unwrap();
            let [motion, start] = [(); 2].map(|()| noise(&[joints, FEATURES, 7]));
            let [mean, spread] = [(); 2].map(|()| noise(&[joints, FEATURES]));
            Sample { rig, caption: noise(&[TEXT_WIDTH]), motion, noise: start, time, mean, spread }
        });

        let total = |samples: &[Sample]| Loss::of(&network, samples).unwrap().total().unwrap();
        let (together, apart) = (total(&samples), Tensor::cat(&samples.chunks(1).map(total).collect::<Vec<_>>(), 0));
        let apart = apart.unwrap();
        assert!(golden::largest_difference(&together, &apart) < 1e-4);
        let [together, apart] = [together, apart].map(|loss| loss.sum_all().unwrap().backward().unwrap());
        for (name, weight) in weights.into_inner().unwrap() {
            let difference = golden::largest_difference(together.get(&weight).unwrap(), apart.get(&weight).unwrap());
            assert!(difference < 1e-3, "{name}: {difference}");
        }
    }
}
