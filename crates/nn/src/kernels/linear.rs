//! A linear layer as one node of the graph: no reshape or broadcast to differentiate.

use candle_core::{CpuStorage, CustomOp3, Layout, Result, Shape, Tensor, backend::BackendStorage, bail};

use super::{
    kernel::{View, with_views},
    simd::add_scaled,
};

pub struct Linear;

impl CustomOp3 for Linear {
    fn name(&self) -> &'static str {
        "linear"
    }

    fn cpu_fwd(
        &self,
        x: &CpuStorage,
        x_layout: &Layout,
        weight: &CpuStorage,
        weight_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (outputs, inputs) = weight_layout.shape().dims2()?;
        let Some((_, leading)) = x_layout.dims().split_last().filter(|(width, _)| **width == inputs) else {
            bail!("a layer with {inputs} inputs was given {:?}", x_layout.dims())
        };
        let rows = leading.iter().product();
        let flat = Layout::contiguous_with_offset((rows, inputs), x_layout.start_offset());
        let product = x.matmul(weight, (1, rows, outputs, inputs), &flat, &weight_layout.transpose(0, 1)?)?;
        let CpuStorage::F32(mut result) = product else { bail!("a layer needs 32-bit floats") };
        let bias = View::new(bias, bias_layout)?.data;
        result.chunks_exact_mut(outputs).for_each(|row| add_scaled(row, 1.0, bias));
        Ok((CpuStorage::F32(result), [leading, &[outputs]].concat().into()))
    }

    fn bwd(
        &self,
        x: &Tensor,
        weight: &Tensor,
        _bias: &Tensor,
        _result: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let (outputs, inputs) = weight.dims2()?;
        let gradient = gradient.contiguous()?.reshape(((), outputs))?;
        let of_x = x.track_op().then(|| gradient.matmul(&weight.detach())?.reshape(x.shape())).transpose()?;
        let of_weight = gradient.t()?.matmul(&x.detach().reshape(((), inputs))?)?;
        let mut of_bias = vec![0.0; outputs];
        with_views(&[&gradient], |views| {
            views[0].data.chunks_exact(outputs).for_each(|row| add_scaled(&mut of_bias, 1.0, row));
        })?;
        Ok((of_x, Some(of_weight), Some(Tensor::from_vec(of_bias, outputs, x.device())?)))
    }
}
