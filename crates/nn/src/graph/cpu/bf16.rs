//! Matrix products with AVX-512's bf16 dot product, which is twice as fast as f32 arithmetic.
//!
//! The instruction multiplies *pairs* of numbers that are neighbours along the axis that is summed over. So both
//! matrices are first rounded and packed into pairs, a block at a time.
#![allow(unsafe_code, reason = "no safe crate offers the instruction")]

use std::{
    arch::x86_64::{
        __m512, __m512bh, __m512i, _mm512_dpbf16_ps, _mm512_mask_storeu_ps, _mm512_maskz_loadu_ps, _mm512_set1_epi32,
        _mm512_setzero_ps,
    },
    mem::transmute,
    ops::Range,
};

use super::{
    Matrix,
    product::{Kernel, spans},
};

const LANES: usize = 16;
/// The rows and vectors of the result that are summed in registers.
const TILE: usize = 6;
const VECTORS: usize = 4;
const PANEL: usize = VECTORS * LANES;
/// Blocks of so many rows, and of so many terms of each sum, stay in a core's cache.
const BLOCK_ROWS: usize = 16 * TILE;
const BLOCK_TERMS: usize = 384;

/// One pair for each column of a panel of the right-hand matrix.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u32; PANEL]);

/// Rows of the left-hand matrix, and how far apart their pairs lie.
#[derive(Default)]
struct Block {
    pairs: Vec<u32>,
    down: usize,
    along: usize,
}

/// If the processor has the instruction.
pub(super) fn kernel() -> Option<Kernel> {
    let has_all = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bf16");
    has_all.then_some(Kernel(product))
}

/// Starts from `bias` if there is one, and else from what `out` holds.
///
/// # Safety
/// `out` must have room for the product, and `bias` must be as long as a row of it.
#[target_feature(enable = "avx512f,avx512bf16")]
unsafe fn product(out: *mut f32, a: Matrix, b: Matrix, bias: Option<&[f32]>) {
    let (mut panels, mut block) = (Vec::new(), Block::default());
    for terms in spans(a.columns, BLOCK_TERMS) {
        pack_panels(&mut panels, b, terms.clone());
        for rows in spans(a.rows, BLOCK_ROWS) {
            block.pack(a, rows.clone(), terms.clone());
            for (panel, columns) in panels.chunks_exact(terms.len().div_ceil(2)).zip(spans(b.columns, PANEL)) {
                for tile in spans(rows.len(), TILE) {
                    // SAFETY: the tile's rows and the panel's columns lie within the result, and those within the bias.
                    unsafe {
                        let to = out.add((rows.start + tile.start) * b.columns + columns.start);
                        let from = match bias.filter(|_| terms.start == 0) {
                            Some(bias) => (bias.as_ptr().add(columns.start), 0),
                            None => (to.cast_const(), b.columns),
                        };
                        block.add_tile(tile, panel, columns.len(), from, (to, b.columns));
                    }
                }
            }
        }
    }
}

/// Two numbers, rounded to bf16.
#[inline(always)]
fn pair(first: f32, second: f32) -> u32 {
    const HALF: u32 = 0x8000;
    (first.to_bits().wrapping_add(HALF) >> 16) | (second.to_bits().wrapping_add(HALF) & 0xffff_0000)
}

/// Pairs each number with the next.
#[inline(always)]
fn pair_along(pairs: &mut [u32], values: &[f32]) {
    let (whole, odd) = values.as_chunks::<2>();
    pairs.iter_mut().zip(whole).for_each(|(out, &[first, second])| *out = pair(first, second));
    odd.iter().for_each(|&last| pairs[whole.len()] = pair(last, 0.0));
}

/// Pairs some columns of the first of `rows` with those of the second, if there is one.
#[inline(always)]
fn pair_down(pairs: &mut [u32], rows: &[f32], width: usize, columns: Range<usize>) {
    let (first, second) = rows.split_at(width);
    let first = pairs.iter_mut().zip(&first[columns.clone()]);
    match second.get(columns) {
        Some(second) => first.zip(second).for_each(|((out, &first), &second)| *out = pair(first, second)),
        None => first.for_each(|(out, &first)| *out = pair(first, 0.0)),
    }
}

/// Lays out some rows of `b` panel by panel. What lies past its last column is multiplied, but never stored.
#[inline(always)]
fn pack_panels(panels: &mut Vec<Line>, b: Matrix, terms: Range<usize>) {
    let pairs = terms.len().div_ceil(2);
    panels.resize(b.columns.div_ceil(PANEL) * pairs, Line([0; PANEL]));
    if b.is_transposed {
        let mut column_pairs = [0; BLOCK_TERMS / 2];
        for (column, values) in b.values.chunks_exact(b.rows).enumerate() {
            pair_along(&mut column_pairs, &values[terms.clone()]);
            let lines = panels[column / PANEL * pairs..][..pairs].iter_mut();
            lines.zip(&column_pairs).for_each(|(line, &pair)| line.0[column % PANEL] = pair);
        }
    } else {
        for (line, rows) in b.values[terms.start * b.columns..terms.end * b.columns].chunks(2 * b.columns).enumerate() {
            for (panel, columns) in spans(b.columns, PANEL).enumerate() {
                pair_down(&mut panels[panel * pairs + line].0, rows, b.columns, columns);
            }
        }
    }
}

impl Block {
    #[inline(always)]
    fn pack(&mut self, a: Matrix, rows: Range<usize>, terms: Range<usize>) {
        let pairs = terms.len().div_ceil(2);
        self.pairs.resize(BLOCK_ROWS * pairs, 0);
        if a.is_transposed {
            (self.down, self.along) = (1, BLOCK_ROWS);
            let stored = a.values[terms.start * a.rows..terms.end * a.rows].chunks(2 * a.rows);
            for (out, stored) in self.pairs.chunks_exact_mut(BLOCK_ROWS).zip(stored) {
                pair_down(out, stored, a.rows, rows.clone());
            }
        } else {
            (self.down, self.along) = (pairs, 1);
            for (out, row) in self.pairs.chunks_exact_mut(pairs).zip(rows) {
                pair_along(out, &a.values[row * a.columns..][terms.clone()]);
            }
        }
    }

    /// Multiplies a tile by a panel, adds the rows at `from`, and writes those at `to`. Each comes with its stride.
    ///
    /// # Safety
    /// Both must have `columns` numbers for each row of the tile. The panel must have a line for each pair of a row.
    #[target_feature(enable = "avx512f,avx512bf16")]
    #[allow(clippy::needless_range_loop, reason = "plain loops unroll, and keep the sums in registers")]
    unsafe fn add_tile(
        &self,
        tile: Range<usize>,
        panel: &[Line],
        columns: usize,
        from: (*const f32, usize),
        to: (*mut f32, usize),
    ) {
        let in_use = u64::MAX >> (PANEL - columns);
        let mask = |row: usize, vector: usize| if row < tile.len() { (in_use >> (vector * LANES)) as u16 } else { 0 };
        let mut sums: [[__m512; VECTORS]; TILE] = [[_mm512_setzero_ps(); VECTORS]; TILE];
        // SAFETY: masks keep loads and stores within the caller's numbers, and a block always has whole tiles.
        unsafe {
            for row in 0..TILE {
                for vector in 0..VECTORS {
                    let place = from.0.wrapping_add(row * from.1 + vector * LANES);
                    sums[row][vector] = _mm512_maskz_loadu_ps(mask(row, vector), place);
                }
            }
            let mut pairs = self.pairs.as_ptr().add(tile.start * self.down);
            for &line in panel {
                let right = transmute::<Line, [__m512bh; VECTORS]>(line);
                for row in 0..TILE {
                    let left = transmute::<__m512i, __m512bh>(_mm512_set1_epi32(*pairs.add(row * self.down) as i32));
                    for vector in 0..VECTORS {
                        sums[row][vector] = _mm512_dpbf16_ps(sums[row][vector], left, right[vector]);
                    }
                }
                pairs = pairs.wrapping_add(self.along);
            }
            for row in 0..TILE {
                for vector in 0..VECTORS {
                    let place = to.0.wrapping_add(row * to.1 + vector * LANES);
                    _mm512_mask_storeu_ps(place, mask(row, vector), sums[row][vector]);
                }
            }
        }
    }
}
