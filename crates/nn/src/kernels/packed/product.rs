//! The kernel of a packed product, for vectors of any width.

use std::ptr;

use pulp::{Simd, WithSimd, bytemuck};

use super::{LINE, Packed, Rows};
use crate::kernels::simd::{add_product, sigmoid};

/// The rows that the kernel works on at once. With a panel's vectors, their sums take three quarters of the registers.
const TILE: usize = 6;

const fn has_32_registers<S: Simd>() -> bool {
    S::REGISTER_COUNT >= 32
}

pub struct PanelWidth;

impl WithSimd for PanelWidth {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F32_LANES * if has_32_registers::<S>() { 4 } else { 2 }
    }
}

pub struct Product<'a> {
    pub layer: &'a Packed,
    pub rows: Rows<'a>,
    pub out: &'a mut [f32],
    pub stride: usize,
    pub gate: Option<&'a [f32]>,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if const { has_32_registers::<S>() } { self.run::<S, 4>(simd) } else { self.run::<S, 2>(simd) }
    }
}

impl Product<'_> {
    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(mut self, simd: S) {
        let (layer, Rows { data, stride, count }) = (self.layer, self.rows);
        let panels = bytemuck::cast_slice::<_, S::f32s>(&layer.values[layer.start..]).as_chunks::<VECTORS>().0;
        let tiles = count.div_ceil(TILE);
        // While one panel is in use the next comes from memory, a share with each tile.
        let pace = (size_of::<[S::f32s; VECTORS]>() / tiles.max(1) + 1).min(LINE / 2);
        for (index, panel) in panels.chunks_exact(layer.inputs + 1).enumerate() {
            for tile in 0..tiles {
                // Tiles of even heights, as a very low one would leave the multipliers waiting.
                let (first, end) = (tile * count / tiles, (tile + 1) * count / tiles);
                let ahead = panel.as_ptr_range().end.cast::<u8>().wrapping_add(tile * pace * layer.inputs);
                let mut sums = [panel[0]; TILE];
                let tile = Tile { simd, rows: &data[first * stride..], stride, weights: &panel[1..], ahead, pace };
                match end - first {
                    1 => tile.add_to::<1>(&mut sums),
                    2 => tile.add_to::<2>(&mut sums),
                    3 => tile.add_to::<3>(&mut sums),
                    4 => tile.add_to::<4>(&mut sums),
                    5 => tile.add_to::<5>(&mut sums),
                    _ => tile.add_to::<TILE>(&mut sums),
                }
                for (row, sums) in (first..end).zip(&mut sums) {
                    self.finish(row, index, bytemuck::cast_slice_mut(sums));
                }
            }
        }
    }

    #[inline(always)]
    fn finish(&mut self, row: usize, panel: usize, sums: &mut [f32]) {
        if self.layer.is_swiglu {
            let (gates, values) = sums.split_at_mut(sums.len() / 2);
            gates.iter_mut().zip(values).for_each(|(gate, value)| *gate *= sigmoid(*gate) * *value);
            self.write(row, panel * gates.len(), gates);
        } else {
            self.write(row, panel * sums.len(), sums);
        }
    }

    #[inline(always)]
    fn write(&mut self, row: usize, column: usize, sums: &[f32]) {
        let out = &mut self.out[row * self.stride..][column..self.layer.outputs];
        match self.gate {
            Some(gate) => add_product(out, sums, &gate[column..], 1.0),
            None if out.len() >= sums.len() => out[..sums.len()].copy_from_slice(sums),
            None => out.copy_from_slice(&sums[..out.len()]),
        }
    }
}

/// A few rows against one panel.
struct Tile<'a, S: Simd, const VECTORS: usize> {
    simd: S,
    rows: &'a [f32],
    stride: usize,
    weights: &'a [[S::f32s; VECTORS]],
    /// What to fetch from memory meanwhile, and how many bytes of it for each input.
    ahead: *const u8,
    pace: usize,
}

impl<S: Simd, const VECTORS: usize> Tile<'_, S, VECTORS> {
    #[inline(always)]
    fn add_to<const ROWS: usize>(self, totals: &mut [[S::f32s; VECTORS]; TILE]) {
        let mut sums = [totals[0]; ROWS];
        // With one input a turn, the CPU spends more on the loop than it can hide behind the arithmetic.
        let done = self.add_inputs::<ROWS, 4>(0, &mut sums);
        self.add_inputs::<ROWS, 1>(done, &mut sums);
        // By value: with its address taken, a debug build would keep `sums` in memory, at a quarter of the speed.
        if let Some(totals) = totals.first_chunk_mut() {
            *totals = sums;
        }
    }

    /// Adds the inputs from `first` on, `GROUP` at a time, and returns the first that is left.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "plain loops unroll, and keep the sums in registers")]
    fn add_inputs<const ROWS: usize, const GROUP: usize>(
        &self,
        first: usize,
        sums: &mut [[S::f32s; VECTORS]; ROWS],
    ) -> usize {
        let (simd, groups) = (self.simd, self.weights[first..].as_chunks::<GROUP>().0);
        let mut rows: [&[[f32; GROUP]]; ROWS] = [&[]; ROWS];
        for row in 0..ROWS {
            rows[row] = &self.rows[row * self.stride + first..].as_chunks().0[..groups.len()];
        }
        for group in 0..groups.len() {
            for input in 0..GROUP {
                let weights = &groups[group][input];
                if input % 2 == 0 {
                    prefetch::<false>(self.ahead.wrapping_add((group * GROUP + input) * self.pace));
                }
                for line in 0..size_of_val(weights) / LINE {
                    prefetch::<true>(ptr::from_ref(weights).wrapping_add(8).cast::<u8>().wrapping_add(line * LINE));
                }
                for row in 0..ROWS {
                    let value = simd.splat_f32s(rows[row][group][input]);
                    for vector in 0..VECTORS {
                        sums[row][vector] = simd.mul_add_e_f32s(value, weights[vector], sums[row][vector]);
                    }
                }
            }
        }
        first + groups.len() * GROUP
    }
}

/// Asks for a line to be brought into the nearest cache, or else the second. It gains a fifth of the kernel's speed.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
fn prefetch<const IS_URGENT: bool>(address: *const u8) {
    // SAFETY: a prefetch is only a hint, which never faults, and every x86-64 CPU has the instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if IS_URGENT {
            _mm_prefetch::<_MM_HINT_T0>(address.cast())
        } else {
            _mm_prefetch::<_MM_HINT_T1>(address.cast())
        }
    }
}
