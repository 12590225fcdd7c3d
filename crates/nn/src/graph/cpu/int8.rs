//! Matrix products with AVX-512's 8-bit dot product, for processors that lack bf16. It is four times as fast as f32
//! arithmetic, and its error of about 1% is far below the noise of a batch's gradient.
//!
//! The instruction multiplies *quads* of bytes that are neighbours along the axis that is summed over. Each stretch of
//! a row of the left-hand matrix, or of a column of the right-hand one, is rounded to bytes on a scale of its own.
#![allow(unsafe_code, reason = "no safe crate offers the instruction")]
#![allow(clippy::needless_range_loop, reason = "plain loops unroll, and keep the sums in registers")]

use std::{arch::x86_64::*, mem::transmute, ops::Range};

use super::{
    Matrix,
    product::{Kernel, spans},
};

const LANES: usize = 16;
/// The rows and vectors of the result that are summed in registers.
const TILE: usize = 6;
const VECTORS: usize = 4;
const PANEL: usize = VECTORS * LANES;
const BLOCK_ROWS: usize = 16 * TILE;
/// So many terms of each sum share a scale.
const BLOCK_TERMS: usize = 256;
const QUADS: usize = BLOCK_TERMS / 4;
/// Adding this leaves a number, rounded, in the lowest byte of the sum.
const SIGNED: f32 = 12_582_912.0;
/// The instruction takes its left-hand bytes unsigned, so they are raised by 128.
const UNSIGNED: f32 = SIGNED + 128.0;

/// Some columns of the right-hand matrix.
#[derive(Clone)]
#[repr(C, align(64))]
struct Panel {
    quads: [[u32; PANEL]; QUADS],
    scales: [f32; PANEL],
    /// Takes the 128 of each left-hand byte out of the sums.
    corrections: [__m512i; VECTORS],
}

/// Some rows of the left-hand matrix, and how far apart their quads lie.
#[repr(C, align(64))]
struct Block {
    quads: [u32; BLOCK_ROWS * QUADS],
    scales: [f32; BLOCK_ROWS],
    down: usize,
    along: usize,
}

/// If the processor has the instruction.
pub(super) fn kernel() -> Option<Kernel> {
    let has_all = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vnni");
    has_all.then_some(Kernel(product))
}

/// Starts from `bias` if there is one, and else from what `out` holds.
///
/// # Safety
/// `out` must have room for the product, and `bias` must be as long as a row of it.
#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
unsafe fn product(out: *mut f32, a: Matrix, b: Matrix, bias: Option<&[f32]>) {
    let empty =
        Panel { quads: [[0; PANEL]; QUADS], scales: [0.0; PANEL], corrections: [_mm512_setzero_si512(); VECTORS] };
    let mut panels = vec![empty; b.columns.div_ceil(PANEL)];
    let mut block = Block { quads: [0; BLOCK_ROWS * QUADS], scales: [0.0; BLOCK_ROWS], down: 0, along: 0 };
    for terms in spans(a.columns, BLOCK_TERMS) {
        for (panel, columns) in panels.iter_mut().zip(spans(b.columns, PANEL)) {
            panel.pack(b, columns, terms.clone());
        }
        let mut ahead = [a.stored(terms.end..terms.end + BLOCK_TERMS), b.stored(terms.end..terms.end + BLOCK_TERMS)];
        for rows in spans(a.rows, BLOCK_ROWS) {
            block.pack(a, rows.clone(), terms.clone());
            if !a.is_transposed {
                ahead = [a.stored(rows.end..rows.end + BLOCK_ROWS), &[]];
            }
            for (panel, columns) in panels.iter().zip(spans(b.columns, PANEL)) {
                for tile in spans(rows.len(), TILE) {
                    let left = &mut ahead[usize::from(ahead[0].is_empty())];
                    let next = if left.is_empty() { &panel.scales } else { *left }.as_ptr();
                    *left = left.get(terms.len() * 4..).unwrap_or_default();
                    // SAFETY: the tile's rows and the panel's columns lie within the result, and those within the bias.
                    unsafe {
                        let to = out.add((rows.start + tile.start) * b.columns + columns.start);
                        let from = match bias.filter(|_| terms.start == 0) {
                            Some(bias) => (bias.as_ptr().add(columns.start), 0),
                            None => (to.cast_const(), b.columns),
                        };
                        block.add_tile(
                            tile,
                            panel,
                            [terms.len().div_ceil(4), columns.len()],
                            from,
                            (to, b.columns),
                            next,
                        );
                    }
                }
            }
        }
    }
}

/// The first numbers of `values`, and zeros for those that it lacks.
#[inline]
#[target_feature(enable = "avx512f")]
fn load(values: &[f32]) -> __m512 {
    // SAFETY: the mask keeps the load within the slice.
    unsafe { _mm512_maskz_loadu_ps(((1_u32 << values.len().min(LANES)) - 1) as u16, values.as_ptr()) }
}

/// Rounds a run of numbers into quads, and returns their scale.
#[inline]
#[target_feature(enable = "avx512f")]
fn round_along(quads: &mut [u32], values: &[f32], zero: f32) -> f32 {
    let ((whole, rest), mut largest) = (values.as_chunks::<LANES>(), _mm512_set1_ps(1e-30));
    for values in whole {
        largest = _mm512_max_ps(largest, _mm512_abs_ps(load(values)));
    }
    let scale = _mm512_reduce_max_ps(_mm512_max_ps(largest, _mm512_abs_ps(load(rest)))) / 127.0;
    let round = |values: __m512| {
        let rounded = _mm512_fmadd_ps(values, _mm512_set1_ps(scale.recip()), _mm512_set1_ps(zero));
        // SAFETY: both types are 16 plain bytes.
        unsafe { transmute::<__m128i, [u32; 4]>(_mm512_cvtepi32_epi8(_mm512_castps_si512(rounded))) }
    };
    let quads = quads.as_chunks_mut::<4>().0;
    for (quads, values) in quads.iter_mut().zip(whole) {
        *quads = round(load(values));
    }
    if !rest.is_empty() {
        quads[whole.len()] = round(load(rest));
    }
    scale
}

/// Rounds some columns of `rows` into lines of `N` quads, one line for each four rows.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn round_down<const N: usize>(
    (lines, scales): (&mut [[u32; N]], &mut [f32; N]),
    (rows, width): (&[f32], usize),
    columns: Range<usize>,
    zero: f32,
) {
    let (count, in_use) = (rows.len() / width, (1_u128 << columns.len()) - 1);
    assert!(columns.end <= width);
    let read = |row: usize, vector: usize| {
        let mask = if row < count { (in_use >> (vector * LANES)) as u16 } else { 0 };
        // SAFETY: the mask keeps the load within the rows and the columns.
        unsafe { _mm512_maskz_loadu_ps(mask, rows.as_ptr().wrapping_add(row * width + columns.start + vector * LANES)) }
    };
    let mut factors = [_mm512_set1_ps(1e-30); BLOCK_ROWS / LANES];
    for row in 0..count {
        for vector in 0..N / LANES {
            factors[vector] = _mm512_max_ps(factors[vector], _mm512_abs_ps(read(row, vector)));
        }
    }
    for (scales, factor) in scales.as_chunks_mut::<LANES>().0.iter_mut().zip(&mut factors) {
        // SAFETY: both types are 16 numbers.
        *scales = unsafe { transmute::<__m512, [f32; LANES]>(_mm512_mul_ps(*factor, _mm512_set1_ps(1.0 / 127.0))) };
        *factor = _mm512_div_ps(_mm512_set1_ps(127.0), *factor);
    }
    for (at, line) in lines[..count.div_ceil(4)].iter_mut().enumerate() {
        for (vector, out) in line.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let byte = |row: usize| {
                _mm512_castps_si512(_mm512_fmadd_ps(read(4 * at + row, vector), factors[vector], _mm512_set1_ps(zero)))
            };
            let pair = |low, high| _mm512_mask_blend_epi8(0x2222_2222_2222_2222, low, _mm512_slli_epi32::<8>(high));
            let (low, high) = (pair(byte(0), byte(1)), _mm512_slli_epi32::<16>(pair(byte(2), byte(3))));
            // SAFETY: both types are 64 plain bytes.
            *out = unsafe { transmute::<__m512i, [u32; LANES]>(_mm512_mask_blend_epi16(0xaaaa_aaaa, low, high)) };
        }
    }
}

impl<'a> Matrix<'a> {
    /// Some of the rows that it is stored in, as far as it has them.
    fn stored(self, rows: Range<usize>) -> &'a [f32] {
        let width = if self.is_transposed { self.rows } else { self.columns };
        let [start, end] = [rows.start, rows.end].map(|row| (row * width).min(self.values.len()));
        &self.values[start..end]
    }
}

impl Panel {
    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    fn pack(&mut self, b: Matrix, columns: Range<usize>, terms: Range<usize>) {
        let used = terms.len().div_ceil(4);
        if b.is_transposed {
            let mut quads = [0; QUADS];
            for (at, column) in columns.take(PANEL).enumerate() {
                self.scales[at] = round_along(&mut quads, &b.values[column * b.rows..][terms.clone()], SIGNED);
                self.quads[..used].iter_mut().zip(&quads).for_each(|(line, &quad)| line[at % PANEL] = quad);
            }
        } else {
            let rows = &b.values[terms.start * b.columns..terms.end * b.columns];
            round_down((&mut self.quads, &mut self.scales), (rows, b.columns), columns, SIGNED);
        }
        let mut sums = [_mm512_setzero_si512(); VECTORS];
        for line in &self.quads[..used] {
            for (sum, right) in sums.iter_mut().zip(vectors(line)) {
                *sum = _mm512_dpbusd_epi32(*sum, _mm512_set1_epi8(i8::MIN), right);
            }
        }
        for vector in 0..VECTORS {
            self.corrections[vector] = _mm512_sub_epi32(_mm512_setzero_si512(), sums[vector]);
        }
    }
}

#[inline(always)]
fn vectors(line: &[u32; PANEL]) -> [__m512i; VECTORS] {
    // SAFETY: both types are 256 plain bytes.
    unsafe { transmute(*line) }
}

impl Block {
    #[target_feature(enable = "avx512f,avx512bw")]
    fn pack(&mut self, a: Matrix, rows: Range<usize>, terms: Range<usize>) {
        if a.is_transposed {
            (self.down, self.along) = (1, BLOCK_ROWS);
            let stored = &a.values[terms.start * a.rows..terms.end * a.rows];
            round_down((self.quads.as_chunks_mut().0, &mut self.scales), (stored, a.rows), rows, UNSIGNED);
        } else {
            (self.down, self.along) = (QUADS, 1);
            for ((quads, scale), row) in self.quads.chunks_exact_mut(QUADS).zip(&mut self.scales).zip(rows) {
                *scale = round_along(quads, &a.values[row * a.columns..][terms.clone()], UNSIGNED);
            }
        }
    }

    /// Multiplies a tile by a panel, adds the rows at `from`, and writes those at `to`. Each comes with its stride.
    /// `next` is only fetched into the cache.
    ///
    /// # Safety
    /// Both must have `columns` numbers for each row of the tile, and the tile must lie within the block.
    #[target_feature(enable = "avx512f,avx512vnni")]
    unsafe fn add_tile(
        &self,
        tile: Range<usize>,
        panel: &Panel,
        [quads, columns]: [usize; 2],
        from: (*const f32, usize),
        to: (*mut f32, usize),
        next: *const f32,
    ) {
        let in_use = u64::MAX >> (PANEL - columns);
        let mut sums = [panel.corrections; TILE];
        // SAFETY: masks keep loads and stores within the caller's numbers, and a block always has whole tiles.
        unsafe {
            let mut lefts = self.quads.as_ptr().add(tile.start * self.down);
            for (at, line) in panel.quads[..quads].iter().enumerate() {
                // Memory is slower than the arithmetic, so what is needed next is fetched meanwhile.
                _mm_prefetch::<_MM_HINT_T1>(next.wrapping_add(at * LANES).cast());
                _mm_prefetch::<_MM_HINT_T0>(
                    to.0.wrapping_add((at / VECTORS).min(TILE - 1) * to.1 + at % VECTORS * LANES).cast(),
                );
                let right = vectors(line);
                for row in 0..TILE {
                    let left = _mm512_set1_epi32(*lefts.add(row * self.down) as i32);
                    for vector in 0..VECTORS {
                        sums[row][vector] = _mm512_dpbusd_epi32(sums[row][vector], left, right[vector]);
                    }
                }
                lefts = lefts.wrapping_add(self.along);
            }
            for row in 0..TILE {
                let row_scale = _mm512_set1_ps(*self.scales.get_unchecked(tile.start + row));
                for vector in 0..VECTORS {
                    let mask = if row < tile.len() { (in_use >> (vector * LANES)) as u16 } else { 0 };
                    let scale = _mm512_mul_ps(row_scale, load(&panel.scales[vector * LANES..]));
                    let before = _mm512_maskz_loadu_ps(mask, from.0.wrapping_add(row * from.1 + vector * LANES));
                    let after = _mm512_fmadd_ps(_mm512_cvtepi32_ps(sums[row][vector]), scale, before);
                    _mm512_mask_storeu_ps(to.0.wrapping_add(row * to.1 + vector * LANES), mask, after);
                }
            }
        }
    }
}
