//! A linear layer's weights, as they are stored and as they are packed for the CPU.

use candle_core::{DType, Device, Result, Tensor, bail};
use pulp::Arch;

use super::{
    composed,
    kernel::with_views,
    linear,
    packed::{Packed, Rows, TASK_ROWS},
    threads,
};

#[derive(Clone)]
pub struct Dense {
    /// `[outputs, inputs]`.
    pub weight: Tensor,
    pub bias: Tensor,
}

impl Dense {
    /// Its weights are not being trained.
    pub fn is_frozen(&self) -> bool {
        !self.weight.track_op() && !self.bias.track_op()
    }

    /// On a GPU, the product is taken in `dtype`. The result and the gradients are f32 in any case.
    pub fn forward(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        if x.device().is_cpu() {
            linear(x, &self.weight, &self.bias)
        } else {
            composed::linear(&x.to_dtype(dtype)?, &self.weight.to_dtype(dtype)?, &self.bias)
        }
    }

    pub fn pack(&self, pack: fn(Arch, &[f32], &[f32]) -> Packed) -> Result<Packed> {
        if self.weight.elem_count() == 0 {
            bail!("a layer cannot be {:?}", self.weight.dims());
        }
        let (weight, bias) = (self.weight.contiguous()?, self.bias.contiguous()?);
        with_views(&[&weight, &bias], |views| pack(Arch::new(), views[0].data, views[1].data))
    }
}

impl Packed {
    /// The layer over the last axis of `x`.
    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        let (inputs, outputs) = (self.inputs(), self.outputs());
        let Some((_, leading)) = x.dims().split_last().filter(|(width, _)| **width == inputs) else {
            bail!("a layer with {inputs} inputs was given {:?}", x.dims())
        };
        if x.track_op() {
            bail!("a frozen layer passes on no gradients");
        }
        let mut result = vec![0.0; x.elem_count() / inputs * outputs];
        with_views(&[&x.contiguous()?], |views| {
            let work = result.len() * inputs;
            let tasks = views[0].data.chunks(TASK_ROWS * inputs).zip(result.chunks_mut(TASK_ROWS * outputs));
            threads::share(tasks, work, |(x, out), (): &mut ()| self.apply(Rows::of(x, inputs), out, outputs));
        })?;
        Tensor::from_vec(result, [leading, &[outputs]].concat(), &Device::Cpu)
    }
}
