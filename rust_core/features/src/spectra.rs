//! The moments of the amplitude spectra of a wave and of its Hilbert envelope.
//!
//! A real wave is transformed as half as many complex points, Z. With B = conj(Z\[-k\]) and θ the
//! angle of line k, that line is ((Z + B) - i e^(-iθ) (Z - B)) / 2, and the Hilbert transform,
//! packed likewise, has the spectrum i sin(θ) Z + cos(θ) B. So no real spectrum is ever stored.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use rustfft::{Fft, FftPlanner};
use shaftwise_simd::{Aligned, Lanes};

/// Lines are unpacked four from each end at a time.
const FEWEST_POINTS: usize = 8;

/// The plan and the buffers for waves of one length.
pub struct Spectra {
    pub length: usize,
    fft: Arc<dyn Fft<f64>>,
    /// cos θ and sin θ of four lines at a time, from line 1 to the middle one.
    angles: Vec<[[f64; 4]; 2]>,
    buffers: [Aligned; 3],
}

impl Spectra {
    /// An odd or very short wave is repeated, which only puts lines of zero between its own.
    pub fn new(length: usize) -> Self {
        let repeated = (2 * FEWEST_POINTS).next_multiple_of(length);
        let points = if repeated.is_multiple_of(2) {
            repeated / 2
        } else {
            repeated
        };
        let fft = FftPlanner::new().plan_fft_forward(points);
        let angles = (1..=points / 2).step_by(4).map(|k| {
            let four: [_; 4] = from_fn(|i| (PI * (k + i) as f64 / points as f64).sin_cos());
            [four.map(|angle| angle.1), four.map(|angle| angle.0)]
        });
        let lengths = [points, points, fft.get_outofplace_scratch_len()];
        Self {
            length,
            angles: angles.collect(),
            buffers: lengths.map(|length| Aligned::zeros(2 * length)),
            fft,
        }
    }

    /// Σ a, Σ k a and Σ k² a over the amplitudes a of the lines k = 1, 2, ...: of `wave - mean`,
    /// and of its envelope.
    #[inline(always)]
    pub fn moments<L: Lanes, T: Copy + Into<f64>>(
        &mut self,
        lanes: L,
        wave: &[T],
        mean: f64,
    ) -> [[f64; 3]; 2] {
        let points = self.fft.len();
        let [packed, lines, scratch] = self.buffers.each_mut().map(|buffer| &mut **buffer);
        let mut transform = |packed: &mut [f64], lines: &mut [f64]| {
            let [packed, lines, scratch] = [packed, lines, &mut *scratch].map(cast_slice_mut);
            self.fft
                .process_outofplace_with_scratch(packed, lines, scratch);
        };

        for copy in packed.chunks_mut(wave.len()) {
            for (centred, &x) in copy.iter_mut().zip(wave) {
                *centred = x.into() - mean;
            }
        }
        transform(packed, lines);
        let of_wave = unpack(
            lanes,
            &self.angles,
            cast_slice(lines),
            Some(cast_slice_mut(packed)),
        );
        transform(packed, lines);
        let scale = 1.0 / points as f64;
        for copy in packed.chunks_mut(wave.len()) {
            for ((envelope, &x), hilbert) in copy.iter_mut().zip(wave).zip(&*lines) {
                *envelope = ((x.into() - mean).powi(2) + (scale * hilbert).powi(2)).sqrt();
            }
        }
        transform(packed, lines);
        let of_envelope = unpack(lanes, &self.angles, cast_slice(lines), None);

        let repeats = (2 * points / wave.len()) as f64;
        [of_wave, of_envelope]
            .map(|sums| from_fn(|n| 0.5 * scale * sums[n] / repeats.powi(n as i32)))
    }
}

/// The moments of twice the lines' magnitudes. `hilbert` gets the Hilbert transform's spectrum,
/// reversed so that a forward transform inverts it.
#[inline(always)]
fn unpack<L: Lanes>(
    l: L,
    angles: &[[[f64; 4]; 2]],
    lines: &[[f64; 2]],
    mut hilbert: Option<&mut [[f64; 2]]>,
) -> [f64; 3] {
    let points = lines.len();
    let mut sums = [l.splat(0.0); 3];
    let mut low_k = l.load([1.0, 2.0, 3.0, 4.0]);
    for (k, &[cos, sin]) in (1..).step_by(4).zip(angles) {
        let (low, high) = (k..k + 4, points - k - 3..points - k + 1);
        let (cos, sin) = (l.load(cos), l.load(sin));
        let (z_re, z_im) = l.unzip(from_fn(|i| lines[low.clone()][i]));
        // B is (m_re, -m_im).
        let (m_re, m_im) = l.unzip(from_fn(|i| lines[high.clone()][3 - i]));
        let (even_re, even_im) = (l.add(z_re, m_re), l.sub(z_im, m_im));
        let (d_re, d_im) = (l.sub(z_re, m_re), l.add(z_im, m_im));
        let odd_re = l.sub(l.mul(sin, d_re), l.mul(cos, d_im));
        let odd_im = l.mul_add(sin, d_im, l.mul(cos, d_re));
        let mut sizes = [
            magnitude(l, l.sub(even_re, odd_re), l.sub(even_im, odd_im)),
            magnitude(l, l.add(even_re, odd_re), l.add(even_im, odd_im)),
        ];
        if 2 * (k + 3) >= points {
            // Where the two ends meet, each line is counted once.
            for (end, size) in sizes.iter_mut().enumerate() {
                let counted = from_fn(|i| f64::from(2 * (k + i) + end <= points));
                *size = l.mul(*size, l.load(counted));
            }
        }
        let high_k = l.sub(l.splat(points as f64), low_k);
        let firsts = [l.mul(low_k, sizes[0]), l.mul(high_k, sizes[1])];
        sums[0] = l.add(sums[0], l.add(sizes[0], sizes[1]));
        sums[1] = l.add(sums[1], l.add(firsts[0], firsts[1]));
        sums[2] = l.add(
            sums[2],
            l.mul_add(low_k, firsts[0], l.mul(high_k, firsts[1])),
        );
        low_k = l.add(low_k, l.splat(4.0));
        if let Some(hilbert) = &mut hilbert {
            let re = l.sub(l.splat(0.0), l.mul_add(sin, m_im, l.mul(cos, z_re)));
            let im = l.mul_add(sin, m_re, l.mul(cos, z_im));
            hilbert[low].copy_from_slice(&l.zip(re, im));
            let re = l.sub(l.mul(cos, m_re), l.mul(sin, z_im));
            let im = l.sub(l.mul(sin, z_re), l.mul(cos, m_im));
            let [a, b, c, d] = l.zip(re, im);
            hilbert[high].copy_from_slice(&[d, c, b, a]);
        }
    }
    if let Some(hilbert) = hilbert {
        hilbert[0] = [0.0; 2];
    }
    let highest = 2.0 * (lines[0][0] - lines[0][1]).abs();
    let sums = l.store(l.totals([sums[0], sums[1], sums[2], sums[2]]));
    from_fn(|n| sums[n] + highest * (points as f64).powi(n as i32))
}

#[inline(always)]
fn magnitude<L: Lanes>(l: L, re: L::Four, im: L::Four) -> L::Four {
    l.sqrt(l.mul_add(re, re, l.mul(im, im)))
}
