//! Resampling fused with averaging: each turn is added to a sum as it is interpolated.

use rayon::prelude::*;

use crate::grid::{BLOCK, Grid, Located};
use crate::interpolation::Interpolation;
use crate::lanes::{Lanes, Portable};
use crate::samples::{Samples, stretch};

/// Adds each run of `group` of the `turns` into its own channels x points table of `sums`.
///
/// Each of `turns` is the angle at which one starts. A group of one gives the resampled signal. Threads share out whole groups, so the result
/// doesn't depend on how many there are.
pub fn sum_turns(
    samples: &dyn Samples,
    grid: &Grid,
    interpolation: Interpolation,
    turns: &[f64],
    group: usize,
    parallel: bool,
    sums: &mut [f64],
) {
    let work = Work {
        samples,
        grid,
        interpolation,
    };
    let table = samples.channels() * grid.points;
    let run = |scratch: &mut Scratch, (turns, sums): (&[f64], &mut [f64])| {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            // SAFETY: `avx2` exists only where the processor has these features.
            return unsafe { work.add_avx2(avx2, turns, scratch, sums) };
        }
        work.add(Portable, turns, scratch, sums)
    };
    if parallel {
        let groups = turns.par_chunks(group).zip(sums.par_chunks_mut(table));
        groups.for_each_init(Scratch::new, run);
    } else {
        let mut scratch = Scratch::new();
        let groups = turns.chunks(group).zip(sums.chunks_mut(table));
        groups.for_each(|group| run(&mut scratch, group));
    }
}

struct Work<'a> {
    samples: &'a dyn Samples,
    grid: &'a Grid<'a>,
    interpolation: Interpolation,
}

struct Scratch {
    located: Located,
    samples: Vec<f64>,
    filtered: [Vec<f64>; 2],
}

impl Scratch {
    fn new() -> Self {
        Self {
            located: Located::new(),
            samples: Vec::new(),
            filtered: Default::default(),
        }
    }
}

impl Work<'_> {
    /// pulp's `vectorize` leaves so large a closure uninlined, and so compiled without AVX2.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn add_avx2(
        &self,
        avx2: pulp::x86::V3,
        turns: &[f64],
        scratch: &mut Scratch,
        sums: &mut [f64],
    ) {
        self.add(avx2, turns, scratch, sums)
    }

    #[inline(always)]
    fn add<L: Lanes>(&self, lanes: L, turns: &[f64], scratch: &mut Scratch, sums: &mut [f64]) {
        let Self {
            samples,
            grid,
            interpolation,
        } = *self;
        let located = &mut scratch.located;
        for &turn in turns {
            for first in (0..grid.points).step_by(BLOCK) {
                let count = BLOCK.min(grid.points - first);
                grid.locate(
                    lanes,
                    (turn, first, count),
                    samples.length(),
                    interpolation.steps(),
                    located,
                );
                let start = located.start - interpolation.margin() as isize;
                let needed = interpolation.needed(located);
                for (channel, sums) in sums.chunks_mut(grid.points).enumerate() {
                    let x = stretch(samples, channel, start, needed, &mut scratch.samples);
                    let sums = &mut sums[first..first + count];
                    interpolation.add(lanes, x, located, &mut scratch.filtered, sums);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::spline::{Spline, spline_slopes};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::with_cases(64) })]

        /// Wild pulses also check, in a build with assertions, that no read leaves the signal.
        #[test]
        fn every_processor_gives_the_same_sums(
            x in prop::collection::vec(-1.0..1.0f64, 1..900),
            times in prop::collection::vec(-50.0..1000.0f64, 2..30),
            pulses_per_turn in 0.1..12.0f64,
            points in 1..1100usize,
        ) {
            let mut slopes = vec![0.0; times.len()];
            spline_slopes(&times, &mut slopes);
            let spline = Spline { times: &times, slopes: Some(&slopes) };
            let grid = Grid { spline, pulses_per_turn, points, rate: 1.0, first_sample: 0.0 };
            for interpolation in [Interpolation::Linear, Interpolation::Cubic, Interpolation::Sinc] {
                let (mut best, mut portable) = (vec![0.0; points], vec![0.0; points]);
                sum_turns(&&x[..], &grid, interpolation, &[0.0, 2.5], 2, false, &mut best);
                let work = Work { samples: &&x[..], grid: &grid, interpolation };
                work.add(Portable, &[0.0, 2.5], &mut Scratch::new(), &mut portable);
                prop_assert!(best.iter().zip(&portable).all(|(a, b)| (a - b).abs() < 1e-8));
            }
        }
    }
}
