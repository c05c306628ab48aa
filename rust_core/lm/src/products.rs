//! Sums of products of columns: nearly all the arithmetic of a step.
//!
//! Vector lanes run along the rows of the data, so no operand is packed or transposed, and no
//! layer size has to be a multiple of the vector width.

use std::array::from_fn;

use faer::{Mat, MatRef};
use pulp::{Arch, Simd, WithSimd};

/// Column lengths are multiples of the widest vector.
pub const LANES: usize = 8;
/// Columns that stay in the first-level cache while the others stream past.
pub const PANEL: usize = 8;

/// Runs `work`, which must be inlined, compiled for the best vectors that this processor has.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(work)
}

#[inline(always)]
pub fn column(matrix: MatRef<'_, f64>, index: usize) -> &[f64] {
    matrix
        .col(index)
        .try_as_col_major()
        .expect("columns are contiguous")
        .as_slice()
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    faer::RowRef::from_slice(left) * faer::ColRef::from_slice(right)
}

/// target += factor * source.
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// Multiplies `target` by `factors`, element by element.
pub fn scale_by(target: &mut Mat<f64>, factors: &Mat<f64>) {
    vectorised(
        #[inline(always)]
        || {
            for index in 0..target.ncols() {
                for (value, factor) in target
                    .col_as_slice_mut(index)
                    .iter_mut()
                    .zip(factors.col_as_slice(index))
                {
                    *value *= factor;
                }
            }
        },
    );
}

/// Fills the columns of `target` with the products of the listed columns of `left` and `right`.
pub fn multiply_pairs(
    target: &mut Mat<f64>,
    left: &Mat<f64>,
    right: &Mat<f64>,
    pairs: &[(usize, usize)],
) {
    vectorised(
        #[inline(always)]
        || {
            for (index, &(l, r)) in pairs.iter().enumerate() {
                let factors = left.col_as_slice(l).iter().zip(right.col_as_slice(r));
                for (product, (l, r)) in target.col_as_slice_mut(index).iter_mut().zip(factors) {
                    *product = l * r;
                }
            }
        },
    );
}

/// sums += left' right, with `sums` row-major.
pub fn add_dots(sums: &mut [f64], left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    assert!(left.nrows() == right.nrows() && left.nrows().is_multiple_of(LANES));
    Arch::new().dispatch(Dots { sums, left, right });
}

/// [`add_dots`] where the left columns are products of pairs, made a panel at a time.
pub fn add_pair_dots(
    sums: &mut [f64],
    factors: [&Mat<f64>; 2],
    pairs: &[(usize, usize)],
    right: &Mat<f64>,
    panel: &mut Mat<f64>,
) {
    for (pairs, sums) in pairs
        .chunks(PANEL)
        .zip(sums.chunks_mut(PANEL * right.ncols()))
    {
        multiply_pairs(panel, factors[0], factors[1], pairs);
        add_dots(sums, panel.subcols(0, pairs.len()), right.as_ref());
    }
}

struct Dots<'a> {
    sums: &'a mut [f64],
    left: MatRef<'a, f64>,
    right: MatRef<'a, f64>,
}

impl WithSimd for Dots<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (lefts, rights) = (self.left.ncols(), self.right.ncols());
        for start in (0..lefts).step_by(PANEL) {
            let panel = start..lefts.min(start + PANEL);
            let mut r = 0;
            while r < rights {
                // A last single column would leave the multipliers waiting on each other.
                r += match rights - r {
                    1 => self.strip::<S, 1>(simd, panel.clone(), r),
                    2 | 4 => self.strip::<S, 2>(simd, panel.clone(), r),
                    _ => self.strip::<S, 3>(simd, panel.clone(), r),
                };
            }
        }
    }
}

impl Dots<'_> {
    #[inline(always)]
    fn strip<S: Simd, const R: usize>(
        &mut self,
        simd: S,
        panel: std::ops::Range<usize>,
        r: usize,
    ) -> usize {
        for l in panel.clone().step_by(4) {
            match panel.end - l {
                1 => self.tile::<S, 1, R>(simd, l, r),
                2 => self.tile::<S, 2, R>(simd, l, r),
                3 => self.tile::<S, 3, R>(simd, l, r),
                _ => self.tile::<S, 4, R>(simd, l, r),
            }
        }
        R
    }

    /// 4 x 3 running sums and their operands just fill the 16 registers of AVX2.
    #[inline(always)]
    fn tile<S: Simd, const L: usize, const R: usize>(&mut self, simd: S, l: usize, r: usize) {
        let length = self.left.nrows() / S::F64_LANES;
        let lefts: [_; L] = from_fn(
            #[inline(always)]
            |i| &S::as_simd_f64s(column(self.left, l + i)).0[..length],
        );
        let rights: [_; R] = from_fn(
            #[inline(always)]
            |j| &S::as_simd_f64s(column(self.right, r + j)).0[..length],
        );
        let mut totals = [[simd.splat_f64s(0.0); R]; L];
        for n in 0..length {
            for (totals, left) in totals.iter_mut().zip(lefts) {
                for (total, right) in totals.iter_mut().zip(rights) {
                    *total = simd.mul_add_e_f64s(left[n], right[n], *total);
                }
            }
        }
        for (i, totals) in totals.into_iter().enumerate() {
            let sums = &mut self.sums[(l + i) * self.right.ncols() + r..][..R];
            for (sum, total) in sums.iter_mut().zip(totals) {
                *sum += simd.reduce_sum_f64s(total);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tile_shape_matches_a_matrix_product() {
        for (lefts, rights) in (1..20).flat_map(|l| (1..9).map(move |r| (l, r))) {
            let left = Mat::from_fn(24, lefts, |n, i| ((n * 7 + i * 3) % 11) as f64);
            let right = Mat::from_fn(24, rights, |n, j| ((n * 5 + j * 2) % 13) as f64);
            let mut sums = vec![1.0; lefts * rights];
            add_dots(&mut sums, left.as_ref(), right.as_ref());
            let expected = left.transpose() * &right + Mat::<f64>::ones(lefts, rights);
            assert_eq!(MatRef::from_row_major_slice(&sums, lefts, rights), expected);
        }
    }
}
