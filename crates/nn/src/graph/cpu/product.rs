//! Matrix products on one core.

/// Of the numbers that are multiplied. Sums are always in f32.
#[derive(Debug, Clone, Copy)]
pub enum Precision {
    F32,
    /// bf16 or bytes.
    Narrow(Kernel),
}

/// Writes a product, starting from a bias if there is one and else from what the result holds. One is made only on a
/// processor that has its instructions.
#[derive(Debug, Clone, Copy)]
pub struct Kernel(pub(super) unsafe fn(*mut f32, Matrix, Matrix, Option<&[f32]>));

impl Precision {
    pub fn fastest() -> Self {
        Self::available()[0]
    }

    /// All that this processor has, the fastest first.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let narrow = [super::bf16::kernel(), super::int8::kernel()];
        #[cfg(not(target_arch = "x86_64"))]
        let narrow = [None];
        narrow.into_iter().flatten().map(Self::Narrow).chain([Self::F32]).collect()
    }
}

/// A matrix that is stored row by row, or the transpose of one.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub(super) values: &'a [f32],
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) is_transposed: bool,
}

impl<'a> Matrix<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, rows: values.len() / columns, columns, is_transposed: false }
    }

    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, is_transposed: !self.is_transposed, ..self }
    }

    /// From one column to the next, and from one row to the next.
    fn strides(self) -> (isize, isize) {
        if self.is_transposed { (self.rows as isize, 1) } else { (1, self.columns as isize) }
    }
}

/// `a · b`, with `bias` added to each row.
#[allow(unsafe_code)]
pub fn multiply(a: Matrix, b: Matrix, bias: Option<&[f32]>, precision: Precision) -> Vec<f32> {
    let zeros = vec![0.0; b.columns];
    let bias = bias.unwrap_or(&zeros);
    match precision {
        Precision::Narrow(Kernel(product)) => {
            assert!(a.columns == b.rows && a.columns > 0 && bias.len() == b.columns, "the matrices do not fit");
            let mut out = Vec::with_capacity(a.rows * b.columns);
            // SAFETY: given a bias, a kernel writes all of `out` before it reads any.
            unsafe {
                product(out.as_mut_ptr(), a, b, Some(bias));
                out.set_len(a.rows * b.columns);
            }
            out
        }
        Precision::F32 => {
            let mut out = bias.repeat(a.rows);
            add_product(&mut out, a, b, precision);
            out
        }
    }
}

/// `sum += a · b`.
#[allow(unsafe_code)]
pub fn add_product(sum: &mut [f32], a: Matrix, b: Matrix, precision: Precision) {
    assert!(a.columns == b.rows && sum.len() == a.rows * b.columns, "the matrices do not fit");
    let ((a_across, a_down), (b_across, b_down)) = (a.strides(), b.strides());
    match precision {
        // SAFETY: `sum` has the size of the product.
        Precision::Narrow(Kernel(product)) => unsafe { product(sum.as_mut_ptr(), a, b, None) },
        // SAFETY: gemm takes pointers. Each matrix holds its rows times its columns, and they were seen to fit above.
        #[rustfmt::skip]
        Precision::F32 => unsafe {
            gemm::gemm(
                a.rows, b.columns, a.columns,
                sum.as_mut_ptr(), 1, b.columns as isize, true,
                a.values.as_ptr(), a_across, a_down,
                b.values.as_ptr(), b_across, b_down,
                1.0, 1.0, false, false, false, gemm::Parallelism::None,
            );
        },
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) fn spans(count: usize, size: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}
