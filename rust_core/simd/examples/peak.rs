//! Prints the most `f64` operations a second that one core can do, a multiply-add counting as two.

use std::hint::black_box;
use std::time::Instant;

use pulp::{Arch, Simd, WithSimd};

/// Enough independent chains that no multiplier waits, and few enough to stay in registers.
const CHAINS: usize = 12;
const ROUNDS: usize = 1_000_000;

struct MultiplyAdds;

impl WithSimd for MultiplyAdds {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let half = simd.splat_f64s(black_box(0.5));
        let mut chains = black_box([half; CHAINS]);
        let start = Instant::now();
        for _ in 0..ROUNDS {
            for chain in &mut chains {
                *chain = simd.mul_add_e_f64s(*chain, half, half);
            }
        }
        black_box(chains);
        (2 * S::F64_LANES * CHAINS * ROUNDS) as f64 / start.elapsed().as_secs_f64()
    }
}

fn main() {
    let rates = (0..200).map(|_| Arch::new().dispatch(MultiplyAdds));
    println!("{}", rates.fold(0.0, f64::max));
}
