//! A cubic spline of time against pulse number.

/// The slope at each of evenly spaced knots, for the not-a-knot cubic spline through `times`.
///
/// Two knots give a line and three a parabola.
pub fn spline_slopes(times: &[f64], slopes: &mut [f64]) {
    let n = times.len();
    let step = |i: usize| times[i + 1] - times[i];
    match n {
        0 | 1 => return,
        2 => return slopes.fill(step(0)),
        3 => {
            let (mean, change) = ((step(0) + step(1)) / 2.0, step(1) - step(0));
            return slopes.copy_from_slice(&[mean - change, mean, mean + change]);
        }
        _ => {}
    }
    // Thomas's algorithm on rows [1 2], [1 4 1], ..., [2 1]. Its multipliers reach 2 - √3 to
    // rounding within 32 rows, so only those are kept.
    let mut multipliers = [2.0; 32];
    for i in 1..32 {
        multipliers[i] = 1.0 / (4.0 - multipliers[i - 1]);
    }
    let multiplier = |i: usize| multipliers[i.min(31)];
    let mut carried = (5.0 * step(0) + step(1)) / 2.0;
    slopes[0] = carried;
    for i in 1..n - 1 {
        carried = 3.0 * (times[i + 1] - times[i - 1]) * multiplier(i) - carried * multiplier(i);
        slopes[i] = carried;
    }
    let last_row = (5.0 * step(n - 2) + step(n - 3)) / 2.0;
    carried = (last_row - 2.0 * carried) / (1.0 - 2.0 * multiplier(n - 2));
    slopes[n - 1] = carried;
    for i in (0..n - 1).rev() {
        carried = slopes[i] - multiplier(i) * carried;
        slopes[i] = carried;
    }
}

/// At least two knots, and a slope for each. Without slopes, straight lines join the knots.
#[derive(Clone, Copy)]
pub struct Spline<'a> {
    pub times: &'a [f64],
    pub slopes: Option<&'a [f64]>,
}

impl Spline<'_> {
    /// The piece that holds a fractional pulse number, or the nearest one.
    #[inline(always)]
    pub fn piece_at(&self, pulse: f64) -> usize {
        (pulse as i64).clamp(0, self.times.len() as i64 - 2) as usize
    }

    /// A piece's coefficients, in rising powers of the distance from its first knot.
    #[inline(always)]
    pub fn piece(&self, piece: usize) -> [f64; 4] {
        let (start, step) = (self.times[piece], self.times[piece + 1] - self.times[piece]);
        let Some(slopes) = self.slopes else {
            return [start, step, 0.0, 0.0];
        };
        let (before, after) = (slopes[piece] - step, slopes[piece + 1] - step);
        [start, slopes[piece], -2.0 * before - after, before + after]
    }

    /// Time and slope at a fractional pulse number. Beyond the knots the slope is held.
    #[inline(always)]
    pub fn at(&self, pulse: f64) -> (f64, f64) {
        let piece = self.piece_at(pulse);
        let [a, b, c, d] = self.piece(piece);
        let distance = pulse - piece as f64;
        let u = distance.clamp(0.0, 1.0);
        let slope = b + u * (2.0 * c + 3.0 * d * u);
        (
            a + u * (b + u * (c + u * d)) + slope * (distance - u),
            slope,
        )
    }

    /// The fractional pulse number at a time, by Newton's method from the pulse before it.
    pub fn pulse_at(&self, time: f64) -> f64 {
        let before = self.times.partition_point(|&knot| knot < time);
        let mut pulse = before.saturating_sub(1) as f64;
        for _ in 0..8 {
            let (reached, slope) = self.at(pulse);
            let step = (time - reached) / slope;
            pulse += step;
            if step.abs() <= 1e-9 {
                break;
            }
        }
        pulse
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn reproduces_any_cubic(knots in 4..80usize, c in -1.0..1.0f64, d in -0.1..0.1f64, share in 0.0..1.0f64) {
            let cubic = |u: f64| 3.0 + u * (2.0 + u * (c + u * d));
            let times: Vec<f64> = (0..knots).map(|i| cubic(i as f64)).collect();
            let mut slopes = vec![0.0; knots];
            spline_slopes(&times, &mut slopes);
            let pulse = share * (knots - 1) as f64;
            let found = Spline { times: &times, slopes: Some(&slopes) }.at(pulse).0;
            prop_assert!((found - cubic(pulse)).abs() < 1e-8);
        }
    }
}
