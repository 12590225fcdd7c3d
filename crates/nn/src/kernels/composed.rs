//! The same operations, from candle's differentiable primitives.

use candle_core::{D, Device, Result, Tensor};

use super::{Along, NORM_EPSILON, PairClasses};

/// The product is taken in the type of `x` and `weight`, and the sum in that of `bias`.
pub fn linear(x: &Tensor, weight: &Tensor, bias: &Tensor) -> Result<Tensor> {
    let (outputs, inputs) = weight.dims2()?;
    // One product of whole rows: cuBLAS takes no other strides, and a broadcast product would copy the weight.
    let product = x.contiguous()?.reshape(((), inputs))?.matmul(&weight.contiguous()?.t()?)?;
    product.to_dtype(bias.dtype())?.broadcast_add(bias)?.reshape([&x.dims()[..x.rank() - 1], &[outputs]].concat())
}

pub fn modulate(x: &Tensor, scale: &Tensor, shift: &Tensor) -> Result<Tensor> {
    let (scale, shift) = (per_sample(scale)?, per_sample(shift)?);
    normalise(&grouped(x, &scale)?)?.broadcast_mul(&scale)?.broadcast_add(&shift)?.reshape(x.shape())
}

pub fn add_gated(stream: &Tensor, update: &Tensor, gate: &Tensor) -> Result<Tensor> {
    let gate = per_sample(gate)?;
    stream + grouped(update, &gate)?.broadcast_mul(&gate)?.reshape(stream.shape())?
}

pub fn swiglu(x: &Tensor) -> Result<Tensor> {
    let halves = x.chunk(2, D::Minus1)?;
    halves[0].silu()? * &halves[1]
}

pub fn rotate_heads(qkv: &Tensor, turns: &Tensor, gains: &Tensor, along: Along) -> Result<Tensor> {
    let (batch, frames, joints, _) = qkv.dims4()?;
    let (rigs, positions, size) = turns.dims3()?;
    let spread = if along == Along::Joints { (rigs, 1, positions, 1, size) } else { (rigs, positions, 1, 1, size) };
    let turns = turns.reshape(spread)?.chunk(2, D::Minus1)?;
    let mut parts = qkv.chunk(3, D::Minus1)?;
    for (which, part) in parts.iter_mut().take(2).enumerate() {
        let heads = normalise(&part.reshape((batch, frames, joints, (), size))?)?.broadcast_mul(&gains.get(which)?)?;
        let halves = heads.chunk(2, D::Minus1)?;
        let term = |half: usize, turn: usize| halves[half].broadcast_mul(&turns[turn]);
        let turned = [(term(0, 0)? - term(1, 1)?)?, (term(1, 0)? + term(0, 1)?)?];
        *part = Tensor::cat(&turned, D::Minus1)?.reshape(part.shape())?;
    }
    Tensor::cat(&parts, D::Minus1)
}

pub fn attend(qkv: &Tensor, bias: &Tensor, pairs: Option<&PairClasses>, along: Along) -> Result<Tensor> {
    let swap = |x: &Tensor| if along == Along::Frames { x.transpose(1, 2) } else { Ok(x.clone()) };
    let (qkv, heads) = (swap(qkv)?, bias.dim(1)?);
    let (batch, rows, length, width) = qkv.dims4()?;
    let size = width / 3 / heads;
    let split = |x: &Tensor| x.reshape((batch * rows, length, heads, size))?.transpose(1, 2)?.contiguous();
    let parts = qkv.chunk(3, D::Minus1)?.iter().map(split).collect::<Result<Vec<_>>>()?;
    let mut scores = (parts[0].matmul(&parts[1].t()?)? / (size as f64).sqrt())?;
    if let Some(PairClasses { classes, lengths }) = pairs {
        let classes = Tensor::from_iter(classes.iter().map(|&class| u32::from(class)), qkv.device())?;
        let bias = bias.index_select(&classes, 0)?.reshape((lengths.len(), 1, length, length, heads))?;
        let padding = key_padding(lengths, length, qkv.device())?.unsqueeze(1)?;
        let bias = bias.permute((0, 1, 4, 2, 3))?.broadcast_add(&padding)?;
        scores = scores.reshape((batch, rows, heads, length, length))?.broadcast_add(&bias)?.flatten_to(1)?;
    }
    let mixed = candle_nn::ops::softmax(&scores, D::Minus1)?.matmul(&parts[2])?;
    swap(&mixed.transpose(1, 2)?.reshape((batch, rows, length, ()))?)
}

/// `[rigs, 1, 1, keys]`: added to attention scores, it hides the keys beyond each rig's length.
pub fn key_padding(lengths: &[usize], keys: usize, device: &Device) -> Result<Tensor> {
    let padding = lengths.iter().flat_map(|&real| (0..keys).map(move |key| if key < real { 0f32 } else { -1e9 }));
    Tensor::from_iter(padding, device)?.reshape((lengths.len(), 1, 1, keys))
}

fn normalise(x: &Tensor) -> Result<Tensor> {
    x.broadcast_div(&(x.sqr()?.mean_keepdim(D::Minus1)? + f64::from(NORM_EPSILON))?.sqrt()?)
}

/// `[samples, 1, width]`.
fn per_sample(rows: &Tensor) -> Result<Tensor> {
    rows.reshape(((), 1, rows.dim(D::Minus1)?))
}

/// `[samples, tokens, width]`, to match [`per_sample`].
fn grouped(x: &Tensor, like: &Tensor) -> Result<Tensor> {
    x.reshape((like.dim(0)?, (), like.dim(2)?))
}
