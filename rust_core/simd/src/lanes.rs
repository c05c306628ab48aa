//! Four `f64` at a time: AVX2 where the processor has it, and plain arrays elsewhere.
//!
//! pulp's portable trait has no gathers or transposes, which interpolation and the
//! unpacking of real spectra are made of.

use std::array::from_fn;

pub trait Lanes: Copy {
    type Four: Copy;

    fn load(self, values: [f64; 4]) -> Self::Four;
    fn store(self, a: Self::Four) -> [f64; 4];
    fn add(self, a: Self::Four, b: Self::Four) -> Self::Four;
    fn sub(self, a: Self::Four, b: Self::Four) -> Self::Four;
    fn mul(self, a: Self::Four, b: Self::Four) -> Self::Four;
    /// `a * b + c`.
    fn mul_add(self, a: Self::Four, b: Self::Four, c: Self::Four) -> Self::Four;
    fn sqrt(self, a: Self::Four) -> Self::Four;
    /// The whole and fractional parts of `a` held within `0..=most`. NaN counts as 0.
    fn split(self, a: Self::Four, most: Self::Four) -> ([u32; 4], Self::Four);
    /// The first of each pair, and the second of each.
    fn unzip(self, pairs: [[f64; 2]; 4]) -> (Self::Four, Self::Four);
    /// The inverse of `unzip`.
    fn zip(self, firsts: Self::Four, seconds: Self::Four) -> [[f64; 2]; 4];
    /// The sum of each row.
    fn totals(self, rows: [Self::Four; 4]) -> Self::Four;

    /// A hint that the memory at any address will soon be read.
    #[inline(always)]
    fn prefetch(self, _address: *const f64) {}

    #[inline(always)]
    fn splat(self, value: f64) -> Self::Four {
        self.load([value; 4])
    }
}

/// Work that is written once for any [`Lanes`]. `run` must be `#[inline(always)]`.
pub trait WithLanes {
    type Output;

    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// Runs `work` on the best lanes that the processor has. Its plain loops may get wider vectors.
pub fn with_lanes<W: WithLanes>(work: W) -> W::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        struct Call<W>(W, pulp::x86::V3);
        impl<W: WithLanes> pulp::NullaryFnOnce for Call<W> {
            type Output = W::Output;
            #[inline(always)]
            fn call(self) -> W::Output {
                self.0.run(self.1)
            }
        }
        let call = Call(work, avx2);
        return match pulp::x86::V4::try_new() {
            Some(avx512) => avx512.vectorize(call),
            None => avx2.vectorize(call),
        };
    }
    work.run(Portable)
}

#[derive(Clone, Copy)]
pub struct Portable;

impl Lanes for Portable {
    type Four = [f64; 4];

    #[inline(always)]
    fn load(self, values: [f64; 4]) -> [f64; 4] {
        values
    }
    #[inline(always)]
    fn store(self, a: [f64; 4]) -> [f64; 4] {
        a
    }
    #[inline(always)]
    fn add(self, a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
        from_fn(|i| a[i] + b[i])
    }
    #[inline(always)]
    fn sub(self, a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
        from_fn(|i| a[i] - b[i])
    }
    #[inline(always)]
    fn mul(self, a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
        from_fn(|i| a[i] * b[i])
    }
    #[inline(always)]
    fn mul_add(self, a: [f64; 4], b: [f64; 4], c: [f64; 4]) -> [f64; 4] {
        // Without the instruction, a fused one is a slow call.
        if cfg!(target_arch = "aarch64") {
            from_fn(|i| a[i].mul_add(b[i], c[i]))
        } else {
            from_fn(|i| a[i] * b[i] + c[i])
        }
    }
    #[inline(always)]
    fn sqrt(self, a: [f64; 4]) -> [f64; 4] {
        a.map(f64::sqrt)
    }
    #[inline(always)]
    fn split(self, a: [f64; 4], most: [f64; 4]) -> ([u32; 4], [f64; 4]) {
        let held: [f64; 4] = from_fn(|i| a[i].max(0.0).min(most[i]));
        let whole = held.map(|value| value as u32);
        (whole, from_fn(|i| held[i] - f64::from(whole[i])))
    }
    #[inline(always)]
    fn unzip(self, pairs: [[f64; 2]; 4]) -> ([f64; 4], [f64; 4]) {
        (pairs.map(|pair| pair[0]), pairs.map(|pair| pair[1]))
    }
    #[inline(always)]
    fn zip(self, firsts: [f64; 4], seconds: [f64; 4]) -> [[f64; 2]; 4] {
        from_fn(|i| [firsts[i], seconds[i]])
    }
    #[inline(always)]
    fn totals(self, rows: [[f64; 4]; 4]) -> [f64; 4] {
        rows.map(|row| (row[0] + row[1]) + (row[2] + row[3]))
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256d, _MM_HINT_T1};

    use pulp::cast;

    impl super::Lanes for pulp::x86::V3 {
        type Four = __m256d;

        #[inline(always)]
        fn prefetch(self, address: *const f64) {
            self.sse._mm_prefetch::<_MM_HINT_T1>(address.cast());
        }
        #[inline(always)]
        fn load(self, values: [f64; 4]) -> __m256d {
            cast(values)
        }
        #[inline(always)]
        fn store(self, a: __m256d) -> [f64; 4] {
            cast(a)
        }
        #[inline(always)]
        fn add(self, a: __m256d, b: __m256d) -> __m256d {
            self.avx._mm256_add_pd(a, b)
        }
        #[inline(always)]
        fn sub(self, a: __m256d, b: __m256d) -> __m256d {
            self.avx._mm256_sub_pd(a, b)
        }
        #[inline(always)]
        fn mul(self, a: __m256d, b: __m256d) -> __m256d {
            self.avx._mm256_mul_pd(a, b)
        }
        #[inline(always)]
        fn mul_add(self, a: __m256d, b: __m256d, c: __m256d) -> __m256d {
            self.fma._mm256_fmadd_pd(a, b, c)
        }
        #[inline(always)]
        fn sqrt(self, a: __m256d) -> __m256d {
            self.avx._mm256_sqrt_pd(a)
        }
        #[inline(always)]
        fn split(self, a: __m256d, most: __m256d) -> ([u32; 4], __m256d) {
            let avx = self.avx;
            // `max` gives its second operand when either is NaN.
            let held = avx._mm256_min_pd(avx._mm256_max_pd(a, self.splat(0.0)), most);
            let fraction = self.sub(held, avx._mm256_floor_pd(held));
            (cast(avx._mm256_cvttpd_epi32(held)), fraction)
        }
        #[inline(always)]
        fn unzip(self, pairs: [[f64; 2]; 4]) -> (__m256d, __m256d) {
            let avx = self.avx;
            let even = avx._mm256_set_m128d(cast(pairs[2]), cast(pairs[0]));
            let odd = avx._mm256_set_m128d(cast(pairs[3]), cast(pairs[1]));
            (
                avx._mm256_unpacklo_pd(even, odd),
                avx._mm256_unpackhi_pd(even, odd),
            )
        }
        #[inline(always)]
        fn zip(self, firsts: __m256d, seconds: __m256d) -> [[f64; 2]; 4] {
            let [a, c] = cast(self.avx._mm256_unpacklo_pd(firsts, seconds));
            let [b, d] = cast(self.avx._mm256_unpackhi_pd(firsts, seconds));
            [a, b, c, d]
        }
        #[inline(always)]
        fn totals(self, [a, b, c, d]: [__m256d; 4]) -> __m256d {
            let avx = self.avx;
            let ab = self.add(avx._mm256_unpacklo_pd(a, b), avx._mm256_unpackhi_pd(a, b));
            let cd = self.add(avx._mm256_unpacklo_pd(c, d), avx._mm256_unpackhi_pd(c, d));
            self.add(
                avx._mm256_permute2f128_pd::<0x21>(ab, cd),
                avx._mm256_blend_pd::<0b1100>(ab, cd),
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every operation, on values for which fusing changes no rounding.
    struct Everything;

    impl WithLanes for Everything {
        type Output = Vec<f64>;

        #[inline(always)]
        fn run<L: Lanes>(self, l: L) -> Vec<f64> {
            let (a, b) = l.unzip([[1.0, -2.5], [4.0, 0.75], [9.0, 3.5], [16.0, 99.0]]);
            let (whole, fraction) = l.split(b, l.splat(7.0));
            let rows = [l.add(a, b), l.sub(a, b), l.mul(a, b), l.mul_add(a, b, a)];
            let mut found = l.zip(l.sqrt(a), l.totals(rows)).concat();
            found.extend(whole.map(f64::from));
            found.extend(l.store(fraction));
            found
        }
    }

    #[test]
    fn the_portable_lanes_agree_with_the_best() {
        assert_eq!(Everything.run(Portable), with_lanes(Everything));
    }
}
