//! The transient signal of Qin et al. 2016, and the entropy that chooses its wavelet.

use num_complex::Complex64;
use shaftwise_simd::vectorised;

use crate::morlet::{Morlet, PIECES_AT_ONCE, Transform};
use crate::{lanes, sharing};

/// A scale is kept if its kurtosis is above this share of the largest.
const KURTOSIS_SHARE: f64 = 0.75;
/// The soft threshold, in standard deviations of a scale's coefficients.
const THRESHOLD: f64 = 2.0;

/// The sums of `term` over the real parts, and over the imaginary parts.
#[inline(always)]
fn sums_of_both<const K: usize>(
    values: &[Complex64],
    term: impl Fn(f64) -> [f64; K],
) -> [[f64; K]; 2] {
    let totals = lanes::by_lane::<0, 4, K, f64>(bytemuck::cast_slice(values), term);
    [0, 1].map(|part| totals.map(|lanes| lanes[part] + lanes[part + 2]))
}

/// The sums of `term` over the coefficients: a row for each scale, a column for each window.
fn totals<const K: usize>(
    transform: &Transform<'_>,
    windows: usize,
    threads: usize,
    term: impl Fn(f64) -> [f64; K] + Sync + Copy,
) -> Vec<[f64; K]> {
    let mut rows = vec![[0.0; K]; transform.wavelet.scales.len() * windows];
    transform.fill_rows(
        &mut rows,
        threads,
        #[inline(always)]
        |pair, piece, coefficients| {
            for (row, sums) in pair
                .chunks_mut(windows)
                .zip(sums_of_both(coefficients, term))
            {
                for (total, sum) in row[piece.window].iter_mut().zip(sums) {
                    *total += sum;
                }
            }
        },
    );
    rows
}

/// The Shannon entropy, in nats, of the scales' shares of the coefficients' total magnitude.
pub fn entropy(x: &[f64], wavelet: Morlet<'_>, threads: usize) -> f64 {
    let magnitudes = totals(&Transform::new(&[x], wavelet), 1, threads, |w| [w.abs()]);
    let total: f64 = magnitudes.as_flattened().iter().sum();
    let shares = magnitudes.iter().map(|[magnitude]| magnitude / total);
    -shares.filter(|&p| p > 0.0).map(|p| p * p.ln()).sum::<f64>()
}

/// Adds each window's transient signal to `out`, where they lie end to end.
pub fn transients(windows: &[&[f64]], wavelet: Morlet<'_>, threads: usize, mut out: &mut [f64]) {
    let transform = Transform::new(windows, wavelet);
    let thresholds = thresholds(&transform, windows, threads);
    let size = PIECES_AT_ONCE.min(transform.pieces.len().div_ceil(threads.max(1)));
    let jobs = transform.pieces.chunks(size.max(1)).map(|pieces| {
        let length = pieces.iter().map(|piece| piece.length).sum();
        let own = out
            .split_off_mut(..length)
            .expect("there is room for every window");
        (pieces, own)
    });
    sharing::for_each(
        jobs.collect(),
        threads,
        || (),
        |(), (pieces, own)| {
            let pair = |scale: usize, window: usize| [0, 1].map(|k| thresholds[window][scale + k]);
            let weight = |scale: usize| wavelet.scales.get(scale).map_or(0.0, |a| a.powf(-1.5));
            vectorised(
                #[inline(always)]
                || {
                    transform.sweep(
                        pieces,
                        0..wavelet.scales.len(),
                        |scale, piece| pair(scale, piece.window) != [f64::INFINITY; 2],
                        #[inline(always)]
                        |scale, piece, coefficients| {
                            let earlier = &windows[pieces[0].window..piece.window];
                            let at = earlier.iter().map(|x| x.len()).sum::<usize>() + piece.start;
                            let [first, second] = pair(scale, piece.window);
                            let weights = [weight(scale), weight(scale + 1)];
                            for (out, w) in own[at - pieces[0].start..].iter_mut().zip(coefficients)
                            {
                                *out += weights[0] * shrunk(w.re, first)
                                    + weights[1] * shrunk(w.im, second);
                            }
                        },
                    );
                },
            );
        },
    );
}

#[inline(always)]
fn shrunk(value: f64, threshold: f64) -> f64 {
    let excess = value.abs() - threshold;
    if excess > 0.0 {
        excess.copysign(value)
    } else {
        0.0
    }
}

/// For each window, each scale's threshold: infinite for one not kept, and for one past the last.
fn thresholds(transform: &Transform<'_>, windows: &[&[f64]], threads: usize) -> Vec<Vec<f64>> {
    let powers = |w: f64| [w, w * w, w * w * w, (w * w) * (w * w)];
    let sums = totals(transform, windows.len(), threads, powers);
    let of_window = |(window, x): (usize, &&[f64])| {
        let shape = |sums: &[f64; 4]| {
            let [mean, square, cube, fourth] = sums.map(|sum| sum / x.len() as f64);
            let variance = square - mean * mean;
            let central = fourth - mean * (4.0 * cube - mean * (6.0 * square - 3.0 * mean * mean));
            (variance.sqrt(), central / (variance * variance))
        };
        let shapes: Vec<_> = sums[window..]
            .iter()
            .step_by(windows.len())
            .map(shape)
            .collect();
        // The kurtosis of a silent scale is NaN, which neither `max` nor `>` lets through.
        let largest = shapes.iter().map(|shape| shape.1).fold(0.0, f64::max);
        let threshold = |&(deviation, kurtosis): &(f64, f64)| {
            if kurtosis > KURTOSIS_SHARE * largest {
                THRESHOLD * deviation
            } else {
                f64::INFINITY
            }
        };
        shapes
            .iter()
            .map(threshold)
            .chain([f64::INFINITY])
            .collect()
    };
    windows.iter().enumerate().map(of_window).collect()
}
