//! Tanh, ReLTanh and exp, written without branches so that loops over them vectorise.

use std::f64::consts::{LN_2, LOG2_E};

use shaftwise_simd::vectorised;

const STAGED: usize = 256;

/// ReLTanh (Wang et al. 2019): tanh between two thresholds, and its tangents beyond them.
#[derive(Clone, Copy, Debug)]
pub struct Activation {
    pub lower: f64,
    pub upper: f64,
}

impl Activation {
    pub const TANH: Self = Self {
        lower: f64::NEG_INFINITY,
        upper: f64::INFINITY,
    };

    /// Replaces each value by its activation, and writes the slope there.
    pub(crate) fn apply(self, values: &mut [f64], slopes: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || {
                // In stages, since the processor can't overlap whole chains of operations this long.
                for (values, slopes) in values.chunks_mut(STAGED).zip(slopes.chunks_mut(STAGED)) {
                    let mut scales = [0.0; STAGED];
                    for ((value, rest), scale) in values.iter().zip(&mut *slopes).zip(&mut scales) {
                        let x = clip(*value, self.lower.max(-20.0), self.upper.min(20.0));
                        (*scale, *rest) = reduced(2.0 * x);
                    }
                    for (rest, scale) in slopes.iter_mut().zip(&scales) {
                        *rest = tanh(*scale, *rest);
                    }
                    for (value, slope) in values.iter_mut().zip(slopes) {
                        let curve = *slope;
                        *slope = curve.mul_add(-curve, 1.0);
                        *value =
                            slope.mul_add(*value - clip(*value, self.lower, self.upper), curve);
                    }
                }
            },
        );
    }

    /// The second derivative over the first, as a function of the activation.
    pub(crate) fn relative_curvature(self) -> impl Fn(f64) -> f64 {
        let curved = self.lower.tanh()..self.upper.tanh();
        move |value| {
            if curved.contains(&value) {
                -2.0 * value
            } else {
                0.0
            }
        }
    }
}

/// Unlike `f64::clamp`, this can't panic, which would keep a loop from vectorising.
#[inline(always)]
fn clip(x: f64, lower: f64, upper: f64) -> f64 {
    let x = if x < lower { lower } else { x };
    if x > upper { upper } else { x }
}

/// (s, r) with exp(x) = s exp(r), s a power of two and |r| <= ln(2) / 2, for |x| <= 700.
#[inline(always)]
fn reduced(x: f64) -> (f64, f64) {
    // Adding this rounds to a whole number and leaves the biased exponent in the low bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64 + 1023.0;
    const LN_2_REMAINDER: f64 = 2.319_046_813_846_299_6e-17;
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let power = shifted - ROUNDER;
    let r = power.mul_add(-LN_2_REMAINDER, power.mul_add(-LN_2, x));
    (f64::from_bits(shifted.to_bits() << 52), r)
}

/// exp(r) = (even + odd) / (even - odd): the [6/6] Padé approximant, good to 2e-19 once reduced.
#[inline(always)]
fn even_and_odd(r: f64) -> (f64, f64) {
    let square = r * r;
    let even = square
        .mul_add(1.0 / 665_280.0, 1.0 / 792.0)
        .mul_add(square, 5.0 / 44.0)
        .mul_add(square, 1.0);
    let odd = r * square
        .mul_add(1.0 / 15_840.0, 1.0 / 66.0)
        .mul_add(square, 0.5);
    (even, odd)
}

/// tanh(x), from `reduced(2 x)`.
#[inline(always)]
fn tanh(scale: f64, rest: f64) -> f64 {
    let (even, odd) = even_and_odd(rest);
    let (less, more) = (scale - 1.0, scale + 1.0);
    less.mul_add(even, more * odd) / more.mul_add(even, less * odd)
}

/// exp(x) for x <= 0. It stops falling at 1e-100, since subnormal products are slow.
#[inline(always)]
pub(crate) fn decaying_exp(x: f64) -> f64 {
    let (scale, rest) = reduced(clip(x, -230.0, 0.0));
    let (even, odd) = even_and_odd(rest);
    scale * (even + odd) / (even - odd)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

        #[test]
        fn tanh_matches_the_standard_library(mantissa in -1.0..1.0f64, exponent in -12..4) {
            let x = mantissa * 10f64.powi(exponent);
            let mut found = [x];
            Activation::TANH.apply(&mut found, &mut [0.0]);
            prop_assert!((found[0] - x.tanh()).abs() <= 1e-15 * x.tanh().abs());
        }

        #[test]
        fn exp_matches_the_standard_library(x in -230.0..0.0f64) {
            prop_assert!((decaying_exp(x) / x.exp() - 1.0).abs() <= 1e-15);
        }
    }

    #[test]
    fn reltanh_follows_its_tangents() {
        let (mut values, mut slopes) = ([-2.5, 0.5, 9.0], [0.0; 3]);
        Activation {
            lower: -1.5,
            upper: 0.5,
        }
        .apply(&mut values, &mut slopes);
        assert!((values[0] + 0.905_148_253_6 + 0.180_706_638_9).abs() < 1e-9);
        assert!((slopes[1] - 0.786_447_733_0).abs() < 1e-9);
        assert_eq!(slopes[1], slopes[2]);
    }
}
