//! The 25 statistics of a window (Wang et al. 2019).

use std::sync::Arc;

use realfft::num_complex::Complex64;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::{lanes, sharing};

/// How many statistics a window has: 17 of its samples, and 4 of each of two spectra.
pub const COUNT: usize = 25;

/// Writes a row of statistics for each window, which must have at least two samples.
///
/// A ratio whose denominator is zero, as in a silent window, is given as zero.
pub fn window_statistics<T: Copy + Into<f64> + Sync>(
    windows: &[&[T]],
    rate: f64,
    threads: usize,
    rows: &mut [[f64; COUNT]],
) {
    let mut jobs: Vec<_> = windows.iter().zip(rows).collect();
    // Windows of a number of turns differ in length; each length is then planned only once.
    jobs.sort_by_key(|(window, _)| window.len());
    sharing::for_each(
        jobs,
        threads,
        || None::<Workspace>,
        |kept, (window, row)| {
            kept.take_if(|space| space.samples.len() != window.len());
            let space = kept.get_or_insert_with(|| Workspace::new(window.len()));
            lanes::vectorised(
                #[inline(always)]
                || space.describe(window, rate, row),
            );
        },
    );
}

struct Workspace {
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
    samples: Vec<f64>,
    wave: Vec<f64>,
    spectrum: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

impl Workspace {
    fn new(length: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(length);
        let inverse = planner.plan_fft_inverse(length);
        let scratch = forward.get_scratch_len().max(inverse.get_scratch_len());
        Self {
            samples: vec![0.0; length],
            wave: vec![0.0; length],
            spectrum: forward.make_output_vec(),
            scratch: vec![Complex64::ZERO; scratch],
            forward,
            inverse,
        }
    }

    #[inline(always)]
    fn describe<T: Copy + Into<f64>>(&mut self, window: &[T], rate: f64, row: &mut [f64; COUNT]) {
        for (sample, &value) in self.samples.iter_mut().zip(window) {
            *sample = value.into();
        }
        let in_time = time_statistics(&self.samples);
        row[..17].copy_from_slice(&in_time);
        let [range, _, mean, ..] = in_time;
        if range == 0.0 {
            return row[17..].fill(0.0);
        }
        for (wave, sample) in self.wave.iter_mut().zip(&self.samples) {
            *wave = sample - mean;
        }
        row[17..21].copy_from_slice(&self.spectrum_statistics(rate));
        self.envelope(mean);
        row[21..].copy_from_slice(&self.spectrum_statistics(rate));
    }

    /// Transforms `wave` into `spectrum`, and describes the amplitudes above 0 Hz.
    #[inline(always)]
    fn spectrum_statistics(&mut self, rate: f64) -> [f64; 4] {
        self.forward
            .process_with_scratch(&mut self.wave, &mut self.spectrum, &mut self.scratch)
            .expect("the buffers were made for this plan");
        let length = self.wave.len() as f64;
        let amplitudes = &mut self.wave[..self.spectrum.len() - 1];
        for (amplitude, line) in amplitudes.iter_mut().zip(&self.spectrum[1..]) {
            *amplitude = line.norm_sqr().sqrt();
        }
        let [total, first] = lanes::sums(amplitudes, |k, a| [a, (k + 1.0) * a]);
        let centre = ratio(first, total);
        let [second] = lanes::sums(amplitudes, |k, a| [(k + 1.0 - centre).powi(2) * a]);
        let variance = ratio(second, total);
        let line_hz = rate / length;
        [
            2.0 / length * total / amplitudes.len() as f64,
            centre * line_hz,
            (variance + centre * centre).sqrt() * line_hz,
            variance.sqrt() * line_hz,
        ]
    }

    /// Turns the samples' `spectrum` into their Hilbert envelope, in `wave`.
    #[inline(always)]
    fn envelope(&mut self, mean: f64) {
        let length = self.wave.len();
        let scale = 1.0 / length as f64;
        for line in &mut self.spectrum {
            *line = Complex64::new(line.im * scale, -line.re * scale);
        }
        self.spectrum[0] = Complex64::ZERO;
        if length.is_multiple_of(2) {
            self.spectrum[length / 2] = Complex64::ZERO;
        }
        self.inverse
            .process_with_scratch(&mut self.spectrum, &mut self.wave, &mut self.scratch)
            .expect("the buffers were made for this plan, and the end lines are real");
        for (wave, sample) in self.wave.iter_mut().zip(&self.samples) {
            *wave = ((sample - mean).powi(2) + wave.powi(2)).sqrt();
        }
    }
}

#[inline(always)]
fn time_statistics(x: &[f64]) -> [f64; 17] {
    let count = x.len() as f64;
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    let [highest, deepest] = lanes::fold(x, f64::NEG_INFINITY, |_, v| [v, -v], larger);
    let [mean, square, cube, fourth, magnitude, root] = lanes::sums(x, |_, v| {
        let square = v * v;
        [
            v,
            square,
            square * v,
            square * square,
            v.abs(),
            v.abs().sqrt(),
        ]
    })
    .map(|sum| sum / count);
    let [variance] = lanes::sums(x, |_, v| [(v - mean).powi(2)]).map(|sum| sum / count);
    let (peak, rms, root_amplitude) = (highest.max(deepest), square.sqrt(), root * root);
    [
        highest + deepest,
        peak,
        mean,
        square,
        rms,
        variance,
        variance.sqrt(),
        magnitude,
        root_amplitude,
        cube,
        fourth,
        ratio(cube, square * rms),
        ratio(fourth, square * square),
        ratio(peak, rms),
        ratio(peak, magnitude),
        ratio(peak, root_amplitude),
        ratio(rms, magnitude),
    ]
}

#[inline(always)]
fn ratio(above: f64, below: f64) -> f64 {
    if below == 0.0 { 0.0 } else { above / below }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn row_of(window: &[f64]) -> [f64; COUNT] {
        let mut rows = [[f64::NAN; COUNT]];
        window_statistics(&[window], 1000.0, 1, &mut rows);
        rows[0]
    }

    #[test]
    fn a_silent_window_gives_zeros() {
        assert_eq!(row_of(&[0.0; 9]), [0.0; COUNT]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(0),
            ..ProptestConfig::with_cases(32)
        })]

        #[test]
        fn turning_a_window_round_changes_nothing(x in prop::collection::vec(-9.0..9.0, 16..200)) {
            let backwards: Vec<f64> = x.iter().rev().copied().collect();
            for (a, b) in row_of(&x).into_iter().zip(row_of(&backwards)) {
                prop_assert!((a - b).abs() <= 1e-9 * (1.0 + a.abs()));
            }
        }
    }
}
