//! Rotary position encodings: of joints by the skeleton's spectrum, and of frames by their number.

use candle_core::{D, Device, Result, Tensor};
use candle_nn::VarBuilder;

use super::Mlp;

/// The cosines of `angles` and then their sines, along the last axis.
pub fn waves(angles: &Tensor) -> Result<Tensor> {
    Tensor::cat(&[angles.cos()?, angles.sin()?], D::Minus1)
}

/// `[1, frames, head]`.
pub fn frame_turns(frames: usize, head: usize, base: f64, device: &Device) -> Result<Tensor> {
    let angle = |frame: usize, pair: usize| (frame as f64 * base.powf(-2.0 * pair as f64 / head as f64)) as f32;
    let angles = (0..frames).flat_map(|frame| (0..head / 2).map(move |pair| angle(frame, pair)));
    waves(&Tensor::from_iter(angles, device)?.reshape((1, frames, head / 2))?)
}

/// Spec-RoPE: a SignNet turns each joint's Laplacian eigenvector entries, whose signs are arbitrary, into angles.
pub struct SpectralRope {
    phi: Mlp,
    rho: Mlp,
}

impl SpectralRope {
    pub fn load(
        vb: &VarBuilder,
        eigenvectors: usize,
        width: usize,
        head: usize,
        activation: fn(&Tensor) -> Result<Tensor>,
    ) -> Result<Self> {
        let vb = vb.pp("rope_j.spectral_encoder");
        let phi = Mlp::load(vb.pp("phi"), [1, width, width])?.with_activation(activation);
        let rho = Mlp::load(vb.pp("rho"), [width * eigenvectors, width, head / 2])?.with_activation(activation);
        Ok(Self { phi, rho })
    }

    /// `[rigs, joints, eigenvectors]` to `[rigs, joints, head]`.
    pub fn turns(&self, spectrum: &Tensor) -> Result<Tensor> {
        let entries = spectrum.unsqueeze(D::Minus1)?;
        let unsigned = (self.phi.forward(&entries)? + self.phi.forward(&entries.neg()?)?)?;
        waves(&self.rho.forward(&unsigned.flatten_from(2)?)?)
    }
}
