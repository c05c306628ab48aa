//! The log envelopes of a band, and their spectra, in single precision.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};
use std::f64::consts::PI;

use rustfft::num_complex::{Complex32, Complex64};
use shaftwise_simd::vectorised;

use crate::fourier::{Forward, Rows};

/// An envelope's median is taken from up to this many of its points.
const MEDIAN_POINTS: usize = 1024;
const LANES: usize = 32;

/// ln(1 + |z|² / twice its typical value) at `points` times, where z has a row's bins.
///
/// `points` is at least the width of a row.
pub fn log_envelopes(bins: Rows<Complex32>, points: usize, into: &mut [f32]) {
    let mut forward = Forward::new(points);
    let mut analytic = vec![Complex32::ZERO; points];
    let rows = bins.values.chunks_exact(bins.width);
    for (bins, envelope) in rows.zip(into.chunks_exact_mut(points)) {
        // The forward transform of the conjugate has the magnitudes of the inverse.
        let (given, padding) = analytic.split_at_mut(bins.len());
        for (value, bin) in given.iter_mut().zip(bins) {
            *value = bin.conj() * (1.0 / points as f32);
        }
        padding.fill(Complex32::ZERO);
        forward.apply(&mut analytic);
        vectorised(
            #[inline(always)]
            || {
                for (squared, z) in envelope.iter_mut().zip(&analytic) {
                    *squared = z.norm_sqr();
                }
                let mean = dot(envelope, envelope, |squared, _| squared) / points as f32;
                let scale = 0.5 / (median(envelope) + 1e-3 * mean + 1e-30);
                for value in envelope.iter_mut() {
                    *value = ln(1.0 + *value * scale);
                }
            },
        );
    }
}

/// The squared peak amplitudes of each row under `window`, less its mean, at every half bin.
///
/// Each row of `into` has `width` of them, and is left as it is beyond half the rate. Two rows
/// share each complex transform, so they should be of a like size.
pub fn padded_powers(rows: &[f32], window: &[f32], width: usize, into: &mut [f32]) {
    let points = window.len();
    let mut forward = Forward::new(points);
    let (mut whole, mut half) = (vec![Complex32::ZERO; points], vec![Complex32::ZERO; points]);
    let weight = dot(window, window, |value, _| value);
    // The shift by half a bin, as a table for the first points and a factor for each block after.
    let turn = |point: usize| Complex64::cis(-PI * point as f64 / points as f64);
    let single = |z: Complex64| Complex32::new(z.re as f32, z.im as f32);
    let (shifts, block_shift) = (
        (0..128).map(|k| single(turn(k))).collect::<Vec<_>>(),
        turn(128),
    );
    for (pair, powers) in rows.chunks(2 * points).zip(into.chunks_mut(2 * width)) {
        // A row that is left over is paired with itself.
        let (first, second) = (&pair[..points], &pair[pair.len() - points..]);
        vectorised(
            #[inline(always)]
            || {
                let first_mean = dot(first, window, |value, w| value * w) / weight;
                let second_mean = dot(second, window, |value, w| value * w) / weight;
                for (((z, a), b), w) in whole.iter_mut().zip(first).zip(second).zip(window) {
                    *z = Complex32::new(a - first_mean, b - second_mean) * (w * (1.0 / weight));
                }
                let mut factor = Complex64::ONE;
                for (half, whole) in half.chunks_mut(128).zip(whole.chunks(128)) {
                    let start = single(factor);
                    for ((shifted, z), shift) in half.iter_mut().zip(whole).zip(&shifts) {
                        *shifted = z * (shift * start);
                    }
                    factor *= block_shift;
                }
            },
        );
        forward.apply(&mut whole);
        forward.apply(&mut half);
        for (powers, sign) in powers.chunks_mut(width).zip([1.0, -1.0]) {
            let reached = &mut powers[..width.min(points + 1)];
            vectorised(
                #[inline(always)]
                || separate(&whole, &half, sign, reached),
            );
        }
    }
}

/// |Z(f) ± conj Z(-f)|², which is four times the power of the real or the imaginary part.
#[inline(always)]
fn separate(whole: &[Complex32], half: &[Complex32], sign: f32, powers: &mut [f32]) {
    let power = |z: &Complex32, mirror: &Complex32| (z + mirror.conj() * sign).norm_sqr();
    powers[0] = power(&whole[0], &whole[0]);
    let (count, (pairs, rest)) = (powers.len() / 2, powers[1..].as_chunks_mut::<2>());
    let halves = half.iter().zip(half.iter().rev());
    let wholes = whole[1..].iter().zip(whole.iter().rev());
    for (pair, (half, whole)) in pairs.iter_mut().zip(halves.zip(wholes)) {
        *pair = [power(half.0, half.1), power(whole.0, whole.1)];
    }
    if let [last] = rest {
        *last = power(&half[count - 1], &half[half.len() - count]);
    }
}

/// The sum of `term` over two series. Blocks are added in double precision.
#[inline(always)]
fn dot(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut total = 0.0;
    for (left, right) in left.chunks(64 * LANES).zip(right.chunks(64 * LANES)) {
        let (left, right) = (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
        let mut sums = [0.0; LANES];
        for (left, right) in left.0.iter().zip(right.0) {
            for lane in 0..LANES {
                sums[lane] += term(left[lane], right[lane]);
            }
        }
        let rest = left.1.iter().zip(right.1).map(|(a, b)| term(*a, *b));
        total += sums.into_iter().chain(rest).map(f64::from).sum::<f64>();
    }
    total as f32
}

/// Of evenly spread values, none of them negative, so that their bits sort as they do.
fn median(values: &[f32]) -> f32 {
    let spread = values.iter().step_by(1 + values.len() / MEDIAN_POINTS);
    let mut bits: Vec<u32> = spread.map(|value| value.to_bits()).collect();
    let middle = bits.len() / 2;
    f32::from_bits(*bits.select_nth_unstable(middle).1)
}

/// The logarithm of a finite `x` of at least 1. Unlike `f32::ln`, it vectorises.
#[inline(always)]
fn ln(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32).wrapping_sub(FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub((exponent << 23) as u32));
    // Twice the series of artanh s, where |s| < 0.172.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let q = s * s;
    exponent as f32 * LN_2 + s * (2.0 + q * (2.0 / 3.0 + q * (2.0 / 5.0 + q * (2.0 / 7.0))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_logarithm_is_right_to_rounding() {
        for x in (0..8000).map(|k| 1.01_f32.powi(k)) {
            assert!((super::ln(x) - x.ln()).abs() <= 4e-7 * x.ln());
        }
    }
}
