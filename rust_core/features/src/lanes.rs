//! Sums that the compiler can turn into vector instructions.
//!
//! Each of a fixed number of lanes has its own totals, so the result is the same on every
//! processor. Call these inside `vectorised`.

const LANES: usize = 4;

/// Runs `work`, an `#[inline(always)]` closure, with the widest instructions that the processor has.
///
/// pulp's own entry for closures goes through a shim that isn't inlined once they are large.
pub fn vectorised(work: impl FnMut()) {
    struct Work<F>(F);
    impl<F: FnMut()> pulp::WithSimd for Work<F> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: pulp::Simd>(mut self, _: S) {
            (self.0)();
        }
    }
    pulp::Arch::new().dispatch(Work(work));
}

/// Folds `term(index, value)` over each lane of `chunks`, for `K` quantities at once.
#[inline(always)]
pub fn by_lane<const K: usize>(
    chunks: impl Iterator<Item = [f64; LANES]>,
    start: f64,
    term: impl Fn(f64, f64) -> [f64; K],
    join: impl Fn(f64, f64) -> f64,
) -> [[f64; LANES]; K] {
    let mut totals = [[start; LANES]; K];
    let mut index: [f64; LANES] = std::array::from_fn(|lane| lane as f64);
    for chunk in chunks {
        for lane in 0..LANES {
            for (lanes, term) in totals.iter_mut().zip(term(index[lane], chunk[lane])) {
                lanes[lane] = join(lanes[lane], term);
            }
            index[lane] += LANES as f64;
        }
    }
    // Kept opaque, or the optimiser pairs up the quantities in place of the lanes.
    std::hint::black_box(totals)
}

/// Folds `term(index, value)` over `values`.
#[inline(always)]
pub fn fold<const K: usize>(
    values: &[f64],
    start: f64,
    term: impl Fn(f64, f64) -> [f64; K],
    join: impl Fn(f64, f64) -> f64,
) -> [f64; K] {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let totals = by_lane(chunks.iter().copied(), start, &term, &join);
    let mut joined = totals.map(|lanes| lanes.into_iter().fold(start, &join));
    for (index, &value) in (values.len() - rest.len()..).zip(rest) {
        for (total, term) in joined.iter_mut().zip(term(index as f64, value)) {
            *total = join(*total, term);
        }
    }
    joined
}

/// The sums of `term(index, value)` over `values`.
#[inline(always)]
pub fn sums<const K: usize>(values: &[f64], term: impl Fn(f64, f64) -> [f64; K]) -> [f64; K] {
    fold(values, 0.0, term, |a, b| a + b)
}
