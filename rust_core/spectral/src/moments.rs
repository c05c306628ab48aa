//! The kurtosis of a complex series that arrives in blocks.

const LANES: usize = 4;

/// Sums of z, |z|², |z|⁴, z |z|² and z², from which the central moments follow.
#[derive(Clone, Default)]
pub struct Moments {
    sums: [[f64; LANES]; 8],
    count: usize,
    /// Leading values to leave out, while the filter fills.
    skip: usize,
}

impl Moments {
    pub fn skipping(skip: usize) -> Self {
        Self {
            skip,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn add(&mut self, re: &[f64], im: &[f64]) {
        let skipped = self.skip.min(re.len());
        self.skip -= skipped;
        self.count += re.len() - skipped;
        let ((re, re_rest), (im, im_rest)) = (re[skipped..].as_chunks(), im[skipped..].as_chunks());
        let mut sums = self.sums;
        for (re, im) in re.iter().zip(im) {
            add_lanes(&mut sums, re, im);
        }
        self.sums = sums;
        if !re_rest.is_empty() {
            let padded =
                |rest: &[f64]| std::array::from_fn(|k| rest.get(k).copied().unwrap_or(0.0));
            add_lanes(&mut self.sums, &padded(re_rest), &padded(im_rest));
        }
    }

    pub fn power(&self) -> f64 {
        self.sums[2].iter().sum::<f64>() / self.count as f64
    }

    /// E|z - m|⁴ / (E|z - m|²)² less its value for Gaussian noise, or 0 below the power `least`.
    pub fn excess_kurtosis(&self, gaussian: f64, least: f64) -> f64 {
        let means = self
            .sums
            .map(|lanes| lanes.iter().sum::<f64>() / self.count as f64);
        let [a, b, second, fourth, third_re, third_im, re_re, re_im] = means;
        let offset = a * a + b * b;
        let variance = second - offset;
        // The mean square of z's projection on m, times |m|².
        let along = a * a * re_re + 2.0 * a * b * re_im + b * b * (second - re_re);
        let central =
            fourth - 4.0 * (a * third_re + b * third_im) + 2.0 * offset * second + 4.0 * along
                - 3.0 * offset * offset;
        if variance > least + 1e-6 * offset {
            central / (variance * variance) - gaussian
        } else {
            0.0
        }
    }
}

#[inline(always)]
fn add_lanes(sums: &mut [[f64; LANES]; 8], re: &[f64; LANES], im: &[f64; LANES]) {
    for lane in 0..LANES {
        let (a, b) = (re[lane], im[lane]);
        let power = a.mul_add(a, b * b);
        sums[0][lane] += a;
        sums[1][lane] += b;
        sums[2][lane] += power;
        sums[3][lane] = power.mul_add(power, sums[3][lane]);
        sums[4][lane] = power.mul_add(a, sums[4][lane]);
        sums[5][lane] = power.mul_add(b, sums[5][lane]);
        sums[6][lane] = a.mul_add(a, sums[6][lane]);
        sums[7][lane] = a.mul_add(b, sums[7][lane]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn equals_the_moments_about_the_mean(
            values in prop::collection::vec((-1.0..3.0_f64, -2.0..1.0_f64), 12..60),
        ) {
            let (re, im): (Vec<f64>, Vec<f64>) = values.iter().copied().unzip();
            let mut moments = Moments::skipping(3);
            moments.add(&re[..2], &im[..2]);
            moments.add(&re[2..], &im[2..]);
            let count = (re.len() - 3) as f64;
            let [a, b] = [&re, &im].map(|part| part[3..].iter().sum::<f64>() / count);
            let powers = values[3..].iter().map(|&(x, y)| f64::hypot(x - a, y - b).powi(2));
            let second = powers.clone().sum::<f64>() / count;
            let expected = powers.map(|p| p * p).sum::<f64>() / count / second.powi(2) - 2.0;
            prop_assert!((moments.excess_kurtosis(2.0, 0.0) - expected).abs() < 1e-9);
        }
    }
}
