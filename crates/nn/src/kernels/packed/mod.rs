//! Matrix products on the CPU, with the right-hand side laid out once for the kernel.
//!
//! Each result is summed in the order of its inputs. So it is the same to the bit whatever rows are multiplied with it,
//! and however they are shared among threads.

mod product;

use product::{PanelWidth, Product};
use pulp::Arch;

/// So many rows repay fetching the weights for them, and still leave a block's work in one core's cache.
pub const TASK_ROWS: usize = 60;
/// The bytes in a line of the cache.
const LINE: usize = 64;

/// A linear layer cut into panels of a few vectors' width. A panel has a row for the bias, then one for each input.
pub struct Packed {
    arch: Arch,
    inputs: usize,
    outputs: usize,
    panel_width: usize,
    /// The first half of each panel gates the second.
    is_swiglu: bool,
    values: Vec<f32>,
    /// Where the panels start in `values`: on a line of the cache.
    start: usize,
}

/// The rows of a matrix that may lie within a wider one.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub data: &'a [f32],
    pub stride: usize,
    pub count: usize,
}

impl<'a> Rows<'a> {
    pub fn of(data: &'a [f32], width: usize) -> Self {
        Self { data, stride: width, count: data.len() / width }
    }
}

impl Packed {
    /// `weight` has a row for each output.
    pub fn linear(arch: Arch, weight: &[f32], bias: &[f32]) -> Self {
        let mut packed = Self::zeros(arch, weight.len() / bias.len(), bias.len());
        for (column, (weights, &bias)) in weight.chunks_exact(packed.inputs).zip(bias).enumerate() {
            packed.set_column(column, bias, weights);
        }
        packed
    }

    /// A layer whose result is the SiLU of the first half of its outputs, times the second half.
    pub fn swiglu(arch: Arch, weight: &[f32], bias: &[f32]) -> Self {
        let (inputs, outputs) = (weight.len() / bias.len(), bias.len() / 2);
        let mut packed = Self { outputs, is_swiglu: true, ..Self::zeros(arch, inputs, bias.len()) };
        let half = packed.panel_width / 2;
        for (row, (weights, &bias)) in weight.chunks_exact(inputs).zip(bias).enumerate() {
            let (side, output) = (row / outputs, row % outputs);
            packed.set_column((output / half * 2 + side) * half + output % half, bias, weights);
        }
        packed
    }

    pub fn zeros(arch: Arch, inputs: usize, outputs: usize) -> Self {
        let panel_width = arch.dispatch(PanelWidth);
        let mut values = vec![0.0; outputs.next_multiple_of(panel_width) * (inputs + 1) + LINE];
        let start = values.as_ptr().align_offset(LINE).min(LINE);
        values.truncate(values.len() - LINE + start);
        Self { arch, inputs, outputs, panel_width, is_swiglu: false, values, start }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// Sets what one output takes from each input.
    #[inline(always)]
    pub fn set_column(&mut self, column: usize, bias: f32, weights: &[f32]) {
        let (width, size) = (self.panel_width, self.panel_width * (self.inputs + 1));
        let (panel, lane) = (&mut self.values[self.start + column / width * size..][..size], column % width);
        panel[lane] = bias;
        panel[width..].chunks_exact_mut(width).zip(weights).for_each(|(row, &weight)| row[lane] = weight);
    }

    /// Sets what one input gives to each output.
    #[inline(always)]
    pub fn set_row(&mut self, input: usize, weights: &[f32]) {
        let width = self.panel_width;
        let panels = self.values[self.start..].chunks_exact_mut(width * (self.inputs + 1));
        for (panel, weights) in panels.zip(weights.chunks(width)) {
            panel[(input + 1) * width..][..weights.len()].copy_from_slice(weights);
        }
    }

    /// Writes the result for each of `rows` to `out`, `stride` apart.
    pub fn apply(&self, rows: Rows, out: &mut [f32], stride: usize) {
        self.arch.dispatch(Product { layer: self, rows, out, stride, gate: None });
    }

    /// Adds the result for each of `rows`, times `gate`, to a row of `stream`.
    pub fn add_gated(&self, rows: Rows, gate: &[f32], stream: &mut [f32]) {
        self.arch.dispatch(Product { layer: self, rows, out: stream, stride: self.outputs, gate: Some(gate) });
    }
}
