//! A block on the CPU, in two passes over the stream: a few frames at a time, then a few joints at a time.

use candle_core::{Device, Result, Tensor};

use super::{
    AttentionWeights, BlockWeights, StageWeights,
    stages::{Attention, Modulation, Scratch, Sequence, Stage},
};
use crate::kernels::{
    Positions,
    kernel::with_views,
    packed::{Packed, TASK_ROWS},
    threads,
};

pub struct Block {
    joints: Attention,
    frames: Attention,
    mlp: Stage,
}

impl Block {
    pub fn new(weights: &BlockWeights) -> Result<Self> {
        let stage = |weights: &StageWeights, pack_first| -> Result<Stage> {
            let (first, last) = (weights.first.pack(pack_first)?, weights.last.pack(Packed::linear)?);
            Ok(Stage { norm: weights.norm.to_vec1()?, first, last })
        };
        let attention = |weights: &AttentionWeights| -> Result<Attention> {
            let (gains, bias) = (weights.gains.flatten_all()?.to_vec1()?, weights.bias.flatten_all()?.to_vec1()?);
            Ok(Attention { stage: stage(&weights.stage, Packed::linear)?, gains, bias })
        };
        let mlp = stage(&weights.mlp, Packed::swiglu)?;
        Ok(Self { joints: attention(&weights.joints)?, frames: attention(&weights.frames)?, mlp })
    }

    pub fn forward(&self, stream: &Tensor, modulation: &Tensor, positions: &Positions) -> Result<Tensor> {
        let (_, frames, joints, width) = stream.dims4()?;
        let (joint_turns, frame_turns) = (positions.joint_turns.contiguous()?, positions.frame_turns.contiguous()?);
        let result = with_views(&[stream, modulation, &joint_turns, &frame_turns], |views| {
            let [stream, modulation, joint_turns, frame_turns] = [0, 1, 2, 3].map(|index| views[index].data);
            let pass = Pass { frames, joints, width, modulation };
            let mut stream = stream.to_vec();
            self.across_joints(&mut stream, &pass, joint_turns, positions);
            self.across_frames(&mut stream, &pass, frame_turns);
            stream
        })?;
        Tensor::from_vec(result, stream.shape(), &Device::Cpu)
    }

    fn across_joints(&self, stream: &mut [f32], pass: &Pass, turns: &[f32], Positions { pairs, .. }: &Positions) {
        let (&Pass { frames, joints, width, .. }, rigs) = (pass, pairs.lengths.len());
        let work = stream.len() / width * self.joints.stage.multiplications_a_token();
        let tasks = stream.chunks_exact_mut(frames * joints * width).enumerate().flat_map(|(sample, tokens)| {
            tokens.chunks_mut(tokens_a_task(joints) * width).map(move |tokens| (sample, tokens))
        });
        threads::share(tasks, work, |(sample, tokens), scratch| {
            let (rig, turns_each) = (sample % rigs, turns.len() / rigs);
            let sequence = Sequence {
                length: joints,
                keys: pairs.lengths[rig],
                turns: &turns[rig * turns_each..],
                classes: &pairs.classes[rig * joints * joints..],
            };
            self.joints.run(tokens, sequence, pass.modulation(sample, 0), scratch);
        });
    }

    /// The MLP follows at once, while the tokens are in the cache.
    fn across_frames(&self, stream: &mut [f32], pass: &Pass, turns: &[f32]) {
        let &Pass { frames, joints, width, .. } = pass;
        let work = stream.len() / width * self.mlp.multiplications_a_token();
        let mut by_joint: Vec<&mut [f32]> =
            std::iter::repeat_with(Default::default).take(stream.len() / width).collect();
        for (index, token) in stream.chunks_exact_mut(width).enumerate() {
            let (sample, frame, joint) = (index / (frames * joints), index / joints % frames, index % joints);
            by_joint[(sample * joints + joint) * frames + frame] = token;
        }
        let tasks = by_joint
            .chunks_exact_mut(frames * joints)
            .enumerate()
            .flat_map(|(sample, tokens)| tokens.chunks_mut(tokens_a_task(frames)).map(move |tokens| (sample, tokens)));
        let sequence = Sequence { length: frames, keys: frames, turns, classes: &[] };
        threads::share(tasks, work, |(sample, tokens), (gathered, scratch): &mut (Vec<f32>, Scratch)| {
            gathered.clear();
            tokens.iter().for_each(|token| gathered.extend_from_slice(token));
            self.frames.run(gathered, sequence, pass.modulation(sample, 1), scratch);
            self.mlp.run_mlp(gathered, pass.modulation(sample, 2), scratch);
            tokens.iter_mut().zip(gathered.chunks_exact(width)).for_each(|(token, new)| token.copy_from_slice(new));
        });
    }
}

struct Pass<'a> {
    frames: usize,
    joints: usize,
    width: usize,
    modulation: &'a [f32],
}

impl Pass<'_> {
    fn modulation(&self, sample: usize, stage: usize) -> Modulation<'_> {
        Modulation(&self.modulation[(sample * 3 + stage) * 3 * self.width..])
    }
}

/// Whole sequences of this length.
fn tokens_a_task(length: usize) -> usize {
    TASK_ROWS.next_multiple_of(length)
}
