//! Runs a loop over plain slices as a differentiable candle operation, with the widest vectors that this CPU has.

use candle_core::{CpuStorage, CustomOp3, DType, Layout, Result, Shape, Storage, Tensor, bail};

use super::simd::vectorised;

/// A contiguous tensor.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub data: &'a [f32],
    pub dims: &'a [usize],
}

impl<'a> View<'a> {
    pub fn new(storage: &'a CpuStorage, layout: &'a Layout) -> Result<Self> {
        let Some((start, end)) = layout.contiguous_offsets() else { bail!("a kernel needs contiguous tensors") };
        Ok(Self { data: &storage.as_slice()?[start..end], dims: layout.dims() })
    }

    /// The length of the last axis.
    pub fn width(&self) -> usize {
        self.dims.last().copied().unwrap_or(1)
    }
}

/// An operation on up to three tensors. Both methods must be `#[inline(always)]`, or they miss the vector instructions.
pub trait Kernel<const INPUTS: usize>: Send + Sync + 'static {
    /// The result and its shape.
    fn forward(&self, inputs: [View; INPUTS]) -> (Vec<f32>, Vec<usize>);

    /// The gradient of each input, given that of the result.
    fn backward(&self, inputs: [View; INPUTS], gradient: &[f32]) -> [Vec<f32>; INPUTS];
}

pub fn apply<const N: usize>(kernel: impl Kernel<N>, inputs: [&Tensor; N]) -> Result<Tensor> {
    let input = |i: usize| match inputs.get(i) {
        Some(tensor) => tensor.contiguous(),
        None => Tensor::zeros((), DType::F32, inputs[0].device()),
    };
    input(0)?.apply_op3(&input(1)?, &input(2)?, Fused::<_, N>(kernel))
}

/// Lends the contents of CPU tensors to `work`.
pub fn with_views<T>(tensors: &[&Tensor], work: impl FnOnce(&[View]) -> T) -> Result<T> {
    let guards: Vec<_> = tensors.iter().map(|tensor| tensor.storage_and_layout()).collect();
    let views = guards.iter().map(|(storage, layout)| match &**storage {
        Storage::Cpu(storage) => View::new(storage, layout),
        _ => bail!("a kernel needs tensors on the CPU"),
    });
    Ok(work(&views.collect::<Result<Vec<_>>>()?))
}

struct Fused<K, const N: usize>(K);

impl<K: Kernel<N>, const N: usize> CustomOp3 for Fused<K, N> {
    fn name(&self) -> &'static str {
        std::any::type_name::<K>()
    }

    fn cpu_fwd(
        &self,
        a: &CpuStorage,
        a_layout: &Layout,
        b: &CpuStorage,
        b_layout: &Layout,
        c: &CpuStorage,
        c_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let views = [View::new(a, a_layout)?, View::new(b, b_layout)?, View::new(c, c_layout)?];
        let inputs = std::array::from_fn(|i| views[i]);
        let (data, dims) = vectorised(
            #[inline(always)]
            || self.0.forward(inputs),
        );
        Ok((CpuStorage::F32(data), dims.into()))
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        _result: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let gradients = with_views(&[a, b, c, &gradient.contiguous()?], |views| {
            let inputs = std::array::from_fn(|i| views[i]);
            vectorised(
                #[inline(always)]
                || self.0.backward(inputs, views[3].data),
            )
        })?;
        let mut gradients = gradients.into_iter();
        let mut next = |like: &Tensor| gradients.next().map(|data| Tensor::from_vec(data, like.shape(), like.device()));
        Ok((next(a).transpose()?, next(b).transpose()?, next(c).transpose()?))
    }
}
