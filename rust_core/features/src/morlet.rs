//! The transform by a real Morlet wavelet that is sampled in time (Qin et al. 2016).
//!
//! The wavelet is even, so its spectrum is real, and one complex FFT gives the coefficients of two
//! scales: one as the real part and one as the imaginary. Long windows go piece by piece
//! (overlap-save), so memory doesn't grow with them.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use num_complex::Complex64;
use rustfft::{Fft, FftPlanner};
use shaftwise_simd::{Aligned, vectorised};

use crate::{lanes, sharing};

/// The wavelet is cut off this many scales from its centre.
const REACH: f64 = 5.0;
/// Pieces that share the cost of building each wavelet, and still fit in the cache together.
pub(crate) const PIECES_AT_ONCE: usize = 24;

/// ψ(t) = exp(-t² / bandwidth) cos(2π centre t) / sqrt(π bandwidth), at scales given in samples.
#[derive(Clone, Copy)]
pub struct Morlet<'a> {
    pub centre: f64,
    pub bandwidth: f64,
    pub scales: &'a [f64],
}

/// The stretch of a window whose coefficients one FFT gives.
pub(crate) struct Piece {
    pub window: usize,
    pub start: usize,
    pub length: usize,
}

pub(crate) struct Transform<'a> {
    pub wavelet: Morlet<'a>,
    pub pieces: Vec<Piece>,
    windows: &'a [&'a [f64]],
    means: Vec<f64>,
    reach: usize,
    fft: Arc<dyn Fft<f64>>,
}

impl<'a> Transform<'a> {
    /// Each window is taken without its mean, and as zero outside itself.
    pub fn new(windows: &'a [&'a [f64]], wavelet: Morlet<'a>) -> Self {
        let longest = windows.iter().map(|x| x.len()).max().unwrap_or(0);
        let widest = wavelet.scales.iter().copied().fold(0.0, f64::max);
        let reach = ((REACH * widest) as usize).min(longest.saturating_sub(1));
        let (size, step) = cheapest_layout(windows.len(), longest, reach);
        let pieces = windows.iter().enumerate().flat_map(|(window, x)| {
            (0..x.len()).step_by(step).map(move |start| Piece {
                window,
                start,
                length: step.min(x.len() - start),
            })
        });
        let mean = |x: &&[f64]| lanes::sum(x, |v| v) / x.len() as f64;
        Self {
            wavelet,
            pieces: pieces.collect(),
            windows,
            means: windows.iter().map(mean).collect(),
            reach,
            fft: FftPlanner::new().plan_fft_forward(size),
        }
    }

    /// Calls `visit(scale, piece, coefficients)` for every second scale of `scales`, which must
    /// start at an even one. The imaginary parts belong to the next scale.
    #[inline(always)]
    pub fn sweep(
        &self,
        pieces: &[Piece],
        scales: std::ops::Range<usize>,
        wanted: impl Fn(usize, &Piece) -> bool,
        mut visit: impl FnMut(usize, &Piece, &[Complex64]),
    ) {
        let size = self.fft.len();
        let lengths = [
            size,
            size,
            self.fft.get_inplace_scratch_len(),
            size * pieces.len().min(PIECES_AT_ONCE),
        ];
        let mut buffers = lengths.map(|length| Aligned::zeros(2 * length));
        let [filter, product, scratch, spectra]: [&mut [Complex64]; 4] = buffers
            .each_mut()
            .map(|buffer| bytemuck::cast_slice_mut(buffer));
        for pieces in pieces.chunks(PIECES_AT_ONCE) {
            for (piece, spectrum) in pieces.iter().zip(spectra.chunks_mut(size)) {
                self.lay_out(piece, spectrum);
                self.fft.process_with_scratch(spectrum, scratch);
                // With its lines reversed, a forward transform is the inverse one.
                spectrum[1..].reverse();
            }
            for scale in scales.clone().step_by(2) {
                if !pieces.iter().any(|piece| wanted(scale, piece)) {
                    continue;
                }
                self.sample_wavelets(scale, filter);
                self.fft.process_with_scratch(filter, scratch);
                for (piece, spectrum) in pieces.iter().zip(spectra.chunks(size)) {
                    if wanted(scale, piece) {
                        for ((out, line), gain) in product.iter_mut().zip(spectrum).zip(&*filter) {
                            *out = line * gain;
                        }
                        self.fft.process_with_scratch(product, scratch);
                        visit(scale, piece, &product[..piece.length]);
                    }
                }
            }
        }
    }

    /// The piece and what follows it, with what precedes it wrapped round to the end.
    fn lay_out(&self, piece: &Piece, buffer: &mut [Complex64]) {
        let (x, mean) = (self.windows[piece.window], self.means[piece.window]);
        let end = x.len().min(piece.start + piece.length + self.reach);
        let before = &x[piece.start.saturating_sub(self.reach)..piece.start];
        let wrapped = buffer.len() - before.len();
        buffer.fill(Complex64::ZERO);
        for (at, values) in [(0, &x[piece.start..end]), (wrapped, before)] {
            for (out, value) in buffer[at..].iter_mut().zip(values) {
                out.re = value - mean;
            }
        }
    }

    /// ψ(n / a) / sqrt(a) for two scales, centred on sample 0, with the inverse FFT's factor.
    fn sample_wavelets(&self, first: usize, buffer: &mut [Complex64]) {
        let Morlet {
            centre,
            bandwidth,
            scales,
        } = self.wavelet;
        let size = buffer.len();
        buffer.fill(Complex64::ZERO);
        for (&scale, part) in scales[first..].iter().zip([Complex64::ONE, Complex64::I]) {
            // By recurrence, since exp and cos at every tap would cost more than the FFT.
            let fall = (-1.0 / (bandwidth * scale * scale)).exp();
            let mut turn = Complex64::from_polar(fall, TAU * centre / scale);
            let mut tap = Complex64::from(1.0 / ((PI * bandwidth * scale).sqrt() * size as f64));
            for n in 0..=((REACH * scale) as usize).min(self.reach) {
                buffer[n] += part * tap.re;
                buffer[(size - n) % size] = buffer[n];
                tap *= turn;
                turn *= fall * fall;
            }
        }
    }

    /// Shares the scales among threads. `rows` has a row for each scale; `visit` gets one or two.
    pub fn fill_rows<T: Send>(
        &self,
        rows: &mut [T],
        threads: usize,
        visit: impl Fn(&mut [T], &Piece, &[Complex64]) + Sync,
    ) {
        let count = self.wavelet.scales.len();
        if rows.is_empty() {
            return;
        }
        let (width, share) = (rows.len() / count, 2 * count.div_ceil(2 * threads.max(1)));
        let jobs = rows.chunks_mut(share * width).enumerate().collect();
        sharing::for_each(
            jobs,
            threads,
            || (),
            |(), (job, rows)| {
                let scales = job * share..count.min((job + 1) * share);
                vectorised(
                    #[inline(always)]
                    || {
                        self.sweep(
                            &self.pieces,
                            scales.clone(),
                            |_, _| true,
                            #[inline(always)]
                            |scale, piece, coefficients| {
                                let start = (scale - scales.start) * width;
                                let end = rows.len().min(start + 2 * width);
                                visit(&mut rows[start..end], piece, coefficients);
                            },
                        );
                    },
                );
            },
        );
    }
}

/// Writes the coefficients of `x`, with a row for each scale.
pub fn transform(x: &[f64], wavelet: Morlet<'_>, threads: usize, rows: &mut [f64]) {
    Transform::new(&[x], wavelet).fill_rows(
        rows,
        threads,
        #[inline(always)]
        |pair, piece, coefficients| {
            let (first, second) = pair.split_at_mut(x.len());
            for (out, both) in first[piece.start..].iter_mut().zip(coefficients) {
                *out = both.re;
            }
            for (out, both) in second.iter_mut().skip(piece.start).zip(coefficients) {
                *out = both.im;
            }
        },
    );
}

/// The FFT's size, and the length of the pieces, that take the fewest operations in all.
fn cheapest_layout(windows: usize, longest: usize, reach: usize) -> (usize, usize) {
    let whole = (fast_length(longest + reach), longest.max(1));
    let first = fast_length((3 * reach).max(256));
    let sizes = std::iter::successors(Some(first), |size| Some(fast_length(size + 1)));
    let cut = sizes
        .take_while(|&size| size < whole.0)
        .map(|size| (size, size - 2 * reach));
    let cost = |&(size, step): &(usize, usize)| {
        let pieces = windows * longest.div_ceil(step);
        // Each batch of pieces also transforms the wavelet.
        (pieces + pieces.div_ceil(PIECES_AT_ONCE)) * size * size.ilog2() as usize
    };
    cut.chain([whole]).min_by_key(cost).unwrap_or(whole)
}

/// The least length from `least` up that is a power of two times 1, 3, 5 or 9.
fn fast_length(least: usize) -> usize {
    let candidates = [1, 3, 5, 9].map(|odd| odd * least.div_ceil(odd).next_power_of_two());
    candidates.into_iter().fold(usize::MAX, usize::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doublet_gives_the_difference_of_two_wavelets() {
        let wavelet = Morlet {
            centre: 0.8,
            bandwidth: 2.0,
            scales: &[3.0],
        };
        let (mut x, mut row) = (vec![0.0; 64], vec![0.0; 64]);
        (x[10], x[50]) = (1.0, -1.0);
        transform(&x, wavelet, 1, &mut row);
        let one_scale_on = (-0.5_f64).exp() * (TAU * 0.8).cos() / (PI * 6.0).sqrt();
        assert!((row[13] - one_scale_on).abs() < 1e-12 && (row[47] + one_scale_on).abs() < 1e-12);
    }
}
