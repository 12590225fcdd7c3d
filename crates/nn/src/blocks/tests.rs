//! A frozen block gives what one that is learning gives.

use candle_core::{DType, Device, Result, Shape, Tensor, Var};
use candle_nn::{Init, VarBuilder, var_builder::SimpleBackend};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::{
    flow,
    golden::{self, largest_difference},
};

fn noise(name: &str, shape: impl Into<Shape>, device: &Device) -> Tensor {
    flow::noise(&mut ChaCha8Rng::from_seed(blake3::hash(name.as_bytes()).into()), shape, device).unwrap()
}

struct Weights {
    are_variables: bool,
}

impl SimpleBackend for Weights {
    fn get(&self, shape: Shape, name: &str, _: Init, _: DType, device: &Device) -> Result<Tensor> {
        let spread = shape.dims().get(1).map_or(0.5, |&inputs| (inputs as f64).sqrt().recip());
        let weight = (noise(name, shape, device) * spread)?;
        if self.are_variables { Ok(Var::from_tensor(&weight)?.into_inner()) } else { Ok(weight) }
    }

    fn get_unchecked(&self, _: &str, _: DType, _: &Device) -> Result<Tensor> {
        unreachable!()
    }

    fn contains_tensor(&self, _: &str) -> bool {
        true
    }
}

fn block(config: BlockConfig, are_variables: bool, device: &Device) -> Block {
    let weights = VarBuilder::from_backend(Box::new(Weights { are_variables }), DType::F32, device.clone());
    Block::load_stack(&weights, config, 1).unwrap().remove(0)
}

/// Two samples, on one rig or on two that are padded to the larger.
fn run(block: &Block, config: BlockConfig, frames: usize, rigs: &[usize], device: &Device) -> Result<Tensor> {
    let (graphs, joints): (Vec<_>, _) =
        (rigs.iter().copied().map(JointGraph::made_up).collect(), *rigs.iter().max().unwrap());
    let head = config.width / config.heads;
    let positions = Positions {
        joint_turns: waves(&noise("angles", (rigs.len(), joints, head / 2), device))?,
        frame_turns: frame_turns(frames, head, 100.0, device)?,
        pairs: JointGraph::pack(&graphs.iter().collect::<Vec<_>>()),
    };
    let stream = noise("stream", (2, frames, joints, config.width), device);
    block.forward(&stream, &noise("condition", (2, config.width), device), &positions)?.to_device(&Device::Cpu)
}

#[test]
fn frozen_and_learning_blocks_agree() {
    let device = golden::device();
    let cases: [([usize; 3], usize, &[usize]); 4] =
        [([24, 2, 37], 3, &[70, 33]), ([40, 2, 5], 67, &[2]), ([160, 2, 64], 9, &[5, 13]), ([8, 4, 1], 1, &[1])];
    for ([width, heads, hidden], frames, rigs) in cases {
        let config = BlockConfig { width, heads, hidden, relations: 6 };
        let expected = run(&block(config, true, &Device::Cpu), config, frames, rigs, &Device::Cpu).unwrap();
        for are_variables in [false, true] {
            let ours = run(&block(config, are_variables, &device), config, frames, rigs, &device).unwrap();
            let difference = largest_difference(&ours, &expected);
            assert!(difference < 5e-5, "{config:?} is off by {difference}");
        }
    }
}

#[test]
fn a_frozen_block_refuses_positions_that_do_not_fit() {
    let config = BlockConfig { width: 8, heads: 2, hidden: 4, relations: 6 };
    let error = run(&block(config, false, &Device::Cpu), config, 2, &[3, 3, 3], &Device::Cpu).unwrap_err();
    assert!(error.to_string().contains("do not fit"));
}
