//! Weights from a formula, to test and time a network of any size without a checkpoint. They make no motion.

use candle_core::{DType, Device, Result, Shape, Tensor, bail};
use candle_nn::{Init, VarBuilder, var_builder::SimpleBackend};

pub fn weights(seed: u64, device: &Device) -> VarBuilder<'static> {
    VarBuilder::from_backend(Box::new(Formula { seed }), DType::F32, device.clone())
}

struct Formula {
    seed: u64,
}

impl SimpleBackend for Formula {
    fn get(&self, shape: Shape, name: &str, _: Init, _: DType, device: &Device) -> Result<Tensor> {
        let (offset, scale) = range(name, shape.dims());
        let start = fnv1a(name).wrapping_add(self.seed);
        let values = (1..=shape.elem_count() as u64).map(|index| (offset + scale * split_mix(start, index)) as f32);
        Tensor::from_iter(values, device)?.reshape(shape)
    }

    fn get_unchecked(&self, name: &str, _: DType, _: &Device) -> Result<Tensor> {
        bail!("`{name}` has no shape of its own")
    }

    fn contains_tensor(&self, _: &str) -> bool {
        true
    }
}

/// The middle and half the width of a tensor's values, chosen so that every layer shows in the output.
fn range(name: &str, dims: &[usize]) -> (f64, f64) {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let unit_variance = (3.0 / dims.last().copied().unwrap_or(1) as f64).sqrt();
    if name.ends_with("bias") {
        (0.0, 0.1)
    } else if dims.len() == 1 {
        (1.0, 0.25)
    } else if ends_with(&["embedding.weight", "queries"]) {
        (0.0, 1.0)
    } else if ends_with(&["cond_embedder.weight", "joint_name_embedder.weight", "phi.0.weight"]) {
        (0.0, 4.0 * unit_variance)
    } else if name.contains("adaLN") {
        (0.0, 0.5 * unit_variance)
    } else {
        (0.0, unit_variance)
    }
}

fn fnv1a(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The `index`th number of SplitMix64 from `start`, between −1 and 1.
fn split_mix(start: u64, index: u64) -> f64 {
    let z = start.wrapping_add(index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((z ^ (z >> 31)) >> 40) as f64 / f64::from(1 << 23) - 1.0
}
