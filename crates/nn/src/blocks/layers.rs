//! Small layers.

use candle_core::{D, DType, Result, Tensor};
use candle_nn::{Init, VarBuilder};

use crate::kernels::{self, Dense, Packed};

const NAMES: [&str; 2] = ["weight", "bias"];

pub enum Linear {
    Dense(Dense),
    /// Frozen weights on the CPU.
    Packed(Packed),
}

impl Linear {
    pub fn load(vb: VarBuilder, inputs: usize, outputs: usize) -> Result<Self> {
        Self::new(load_dense(vb, inputs, outputs)?)
    }

    /// A layer that starts training at zero, so that the network starts as the identity.
    pub fn load_silent(vb: VarBuilder, inputs: usize, outputs: usize) -> Result<Self> {
        Self::new(load_named(vb, NAMES, inputs, outputs, Init::Const(0.0))?)
    }

    /// The query, key and value layers of an attention that stores them as one.
    pub fn load_three(vb: VarBuilder, width: usize) -> Result<[Self; 3]> {
        let all = load_named(vb, ["in_proj_weight", "in_proj_bias"], width, 3 * width, spread(width))?;
        let part = |index: usize| {
            let rows = |tensor: &Tensor| tensor.narrow(0, index * width, width);
            Self::new(Dense { weight: rows(&all.weight)?, bias: rows(&all.bias)? })
        };
        Ok([part(0)?, part(1)?, part(2)?])
    }

    fn new(dense: Dense) -> Result<Self> {
        let is_packable = dense.is_frozen() && dense.weight.device().is_cpu();
        Ok(if is_packable { Self::Packed(dense.pack(Packed::linear)?) } else { Self::Dense(dense) })
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        match self {
            Self::Dense(dense) => dense.forward(x, DType::F32),
            Self::Packed(packed) => packed.forward(x),
        }
    }
}

pub fn load_dense(vb: VarBuilder, inputs: usize, outputs: usize) -> Result<Dense> {
    load_named(vb, NAMES, inputs, outputs, spread(inputs))
}

fn load_named(vb: VarBuilder, names: [&str; 2], inputs: usize, outputs: usize, init: Init) -> Result<Dense> {
    let weight = vb.get_with_hints((outputs, inputs), names[0], init)?;
    Ok(Dense { weight, bias: vb.get_with_hints(outputs, names[1], Init::Const(0.0))? })
}

fn spread(inputs: usize) -> Init {
    let bound = (inputs as f64).sqrt().recip();
    Init::Uniform { lo: -bound, up: bound }
}

pub struct Mlp {
    first: Linear,
    second: Linear,
    activation: fn(&Tensor) -> Result<Tensor>,
}

impl Mlp {
    /// `widths` are those of the input, the hidden layer and the output.
    pub fn load(vb: VarBuilder, widths: [usize; 3]) -> Result<Self> {
        let first = Linear::load(vb.pp(0), widths[0], widths[1])?;
        Ok(Self { first, second: Linear::load(vb.pp(2), widths[1], widths[2])?, activation: Tensor::silu })
    }

    pub fn with_activation(self, activation: fn(&Tensor) -> Result<Tensor>) -> Self {
        Self { activation, ..self }
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        self.second.forward(&(self.activation)(&self.first.forward(x)?)?)
    }
}

pub struct SwiGlu {
    w12: Linear,
    w3: Linear,
}

impl SwiGlu {
    pub fn load(vb: VarBuilder, width: usize, hidden: usize) -> Result<Self> {
        Ok(Self { w12: Linear::load(vb.pp("w12"), width, 2 * hidden)?, w3: Linear::load(vb.pp("w3"), hidden, width)? })
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        self.w3.forward(&kernels::swiglu(&self.w12.forward(x)?)?)
    }
}

/// Root-mean-square normalisation with a gain.
pub struct Norm {
    pub gain: Tensor,
}

impl Norm {
    pub fn load(vb: VarBuilder, width: usize) -> Result<Self> {
        Ok(Self { gain: vb.get_with_hints(width, "weight", Init::Const(1.0))? })
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        kernels::modulate(x, &self.gain, &self.gain.zeros_like()?)
    }

    /// adaLN: `shift` and `scale` are `[batch, width]`.
    pub fn modulate(&self, x: &Tensor, shift: &Tensor, scale: &Tensor) -> Result<Tensor> {
        kernels::modulate(x, &(scale + 1.0)?.broadcast_mul(&self.gain)?, shift)
    }
}

/// Turns the conditioning vector into `N` shifts, scales and gates.
pub struct Modulation<const N: usize>(Linear);

impl<const N: usize> Modulation<N> {
    pub fn load(vb: VarBuilder, width: usize) -> Result<Self> {
        Linear::load_silent(vb.pp("adaLN_modulation.1"), width, N * width).map(Self)
    }

    pub fn forward(&self, condition: &Tensor) -> Result<[Tensor; N]> {
        let parts = self.joined(condition)?.chunk(N, D::Minus1)?;
        Ok(std::array::from_fn(|index| parts[index].clone()))
    }

    /// `[batch, N · width]`.
    pub fn joined(&self, condition: &Tensor) -> Result<Tensor> {
        self.0.forward(&condition.silu()?)
    }
}
