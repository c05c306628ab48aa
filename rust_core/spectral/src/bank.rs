//! Antoni's complex filters, which split a band in two or in three, on one block of samples.
//!
//! Each filter is a real low-pass times a carrier that changes sign every four or six taps. So the
//! taps are first summed in four or six real groups, and only the groups are rotated.

use std::array::from_fn;
use std::f64::consts::{FRAC_1_SQRT_2, PI};

/// Samples in a block, and those before it that the longest filter reaches.
pub const BLOCK: usize = 384;
pub const HISTORY: usize = 24;
pub const SPAN: usize = HISTORY + BLOCK;

/// Real parts, then imaginary parts.
pub type Complex<const N: usize> = [[f64; N]; 2];

pub struct Bank {
    halving: [f64; 17],
    thirding: [f64; 25],
}

impl Bank {
    pub fn new() -> Self {
        Self {
            halving: signed_low_pass(0.4, 4),
            thirding: signed_low_pass(0.4 * 2.0 / 3.0, 6),
        }
    }

    /// The lower and upper half of the band, each at half the rate and starting at 0 Hz.
    #[inline(always)]
    pub fn halves(&self, input: &Complex<SPAN>, out: &mut [Complex<{ BLOCK / 2 }>; 2]) {
        let phases = deal::<2, { SPAN / 2 }>(input);
        let taps = self.halving;
        let [[low_re, low_im], [high_re, high_im]] = out;
        for k in 0..BLOCK / 2 {
            // Tap n has the carrier exp(iπn/4).
            let group = |part: usize, first: usize| {
                grouped::<2, { SPAN / 2 }, 17>(&phases[part], k, &taps, first, 4, 0)
            };
            let re = [group(0, 0), group(0, 1), group(0, 2), group(0, 3)];
            let im = [group(1, 0), group(1, 1), group(1, 2), group(1, 3)];
            let (odd_re, odd_im) = (re[1] - im[3], im[1] + re[3]);
            low_re[k] = (odd_re - odd_im).mul_add(FRAC_1_SQRT_2, re[0] - im[2]);
            low_im[k] = (odd_re + odd_im).mul_add(FRAC_1_SQRT_2, im[0] + re[2]);
        }
        for k in 0..BLOCK / 2 {
            // Taps 1 to 16 act one sample earlier, with the carrier exp(3πin/4).
            let group = |part: usize, first: usize| {
                grouped::<2, { SPAN / 2 }, 17>(&phases[part], k, &taps, first, 4, 1)
            };
            let re = [group(0, 4), group(0, 1), group(0, 2), group(0, 3)];
            let im = [group(1, 4), group(1, 1), group(1, 2), group(1, 3)];
            let (odd_re, odd_im) = (re[3] - im[1], im[3] + re[1]);
            high_re[k] = (odd_re - odd_im).mul_add(FRAC_1_SQRT_2, re[0] + im[2]) * ALTERNATE[k];
            high_im[k] = (odd_re + odd_im).mul_add(FRAC_1_SQRT_2, im[0] - re[2]) * ALTERNATE[k];
        }
    }

    /// The three thirds of the band, each at a third of the rate.
    #[expect(
        clippy::needless_range_loop,
        reason = "k runs through six arrays at once"
    )]
    #[inline(always)]
    pub fn thirds(&self, input: &Complex<SPAN>, out: &mut [Complex<{ BLOCK / 3 }>; 3]) {
        const COS_30: f64 = 0.866_025_403_784_438_6;
        let phases = deal::<3, { SPAN / 3 }>(input);
        let taps = self.thirding;
        for k in 0..BLOCK / 3 {
            // Tap n has the carrier exp(iπn(2j + 1)/6) in third j.
            let group = |part: usize, first: usize| {
                grouped::<3, { SPAN / 3 }, 25>(&phases[part], k, &taps, first, 6, 0)
            };
            let mut even = [[0.0; 3]; 2];
            let mut odd = [[0.0; 3]; 2];
            for part in 0..2 {
                let g = [
                    group(part, 0),
                    group(part, 1),
                    group(part, 2),
                    group(part, 3),
                    group(part, 4),
                    group(part, 5),
                ];
                let (base, swing) = ((g[2] - g[4]).mul_add(0.5, g[0]), COS_30 * (g[1] - g[5]));
                even[part] = [base + swing, g[0] - (g[2] - g[4]), base - swing];
                let (base, swing) = ((g[1] + g[5]).mul_add(0.5, g[3]), COS_30 * (g[2] + g[4]));
                odd[part] = [base + swing, (g[1] + g[5]) - g[3], base - swing];
            }
            for third in 0..3 {
                out[third][0][k] = even[0][third] - odd[1][third];
                out[third][1][k] = even[1][third] + odd[0][third];
            }
        }
    }
}

/// Moves the upper half, which decimation leaves at the far end of the spectrum, to 0 Hz.
const ALTERNATE: [f64; BLOCK / 2] = {
    let mut signs = [1.0; BLOCK / 2];
    let mut k = 0;
    while k < BLOCK / 2 {
        signs[k] = -1.0;
        k += 2;
    }
    signs
};

/// A Hamming-windowed sinc with a gain of 1, whose sign flips every `period` taps.
fn signed_low_pass<const TAPS: usize>(cutoff: f64, period: usize) -> [f64; TAPS] {
    let middle = (TAPS / 2) as f64;
    let taps: [f64; TAPS] = from_fn(|n| {
        let phase = PI * cutoff * (n as f64 - middle);
        let sinc = if n == TAPS / 2 {
            1.0
        } else {
            phase.sin() / phase
        };
        sinc * (0.54 - 0.46 * (PI * n as f64 / middle).cos())
    });
    let gain: f64 = taps.iter().sum();
    from_fn(|n| {
        if (n / period).is_multiple_of(2) {
            taps[n] / gain
        } else {
            -taps[n] / gain
        }
    })
}

/// Deals the samples out to `D` series, so that a decimating filter reads consecutive values.
#[inline(always)]
fn deal<const D: usize, const N: usize>(input: &Complex<SPAN>) -> [[[f64; N]; D]; 2] {
    let mut phases = [[[0.0; N]; D]; 2];
    for part in 0..2 {
        for (k, values) in input[part].as_chunks::<D>().0.iter().enumerate() {
            for phase in 0..D {
                phases[part][phase][k] = values[phase];
            }
        }
    }
    phases
}

/// The sum over every `period`th tap from `first`, for output `k`, taken `early` samples early.
#[inline(always)]
fn grouped<const D: usize, const N: usize, const TAPS: usize>(
    phases: &[[f64; N]; D],
    k: usize,
    taps: &[f64; TAPS],
    first: usize,
    period: usize,
    early: usize,
) -> f64 {
    let sample = |tap: usize| {
        let place = HISTORY + D - 1 + early - tap;
        phases[place % D][k + place / D]
    };
    let mut sum = taps[first] * sample(first);
    for step in 1..5 {
        let tap = first + step * period;
        if tap < TAPS {
            sum = taps[tap].mul_add(sample(tap), sum);
        }
    }
    sum
}
