//! Sums that the compiler can turn into vector instructions.

const LANES: usize = 4;

/// Folds `term(index, value)` over `values`, for `K` quantities at once.
///
/// Each of a fixed number of lanes has its own totals, so the result is the same on every
/// processor. Call it inside `pulp::Arch::dispatch`.
#[inline(always)]
pub fn fold<T: Copy, const K: usize>(
    values: &[T],
    start: f64,
    term: impl Fn(f64, T) -> [f64; K],
    join: impl Fn(f64, f64) -> f64,
) -> [f64; K] {
    let mut totals = [[start; LANES]; K];
    let mut index: [f64; LANES] = std::array::from_fn(|lane| lane as f64);
    let (chunks, rest) = values.as_chunks::<LANES>();
    for chunk in chunks {
        let mut terms = [[0.0; LANES]; K];
        for lane in 0..LANES {
            let own = term(index[lane], chunk[lane]);
            for k in 0..K {
                terms[k][lane] = own[k];
            }
            index[lane] += LANES as f64;
        }
        for k in 0..K {
            for lane in 0..LANES {
                totals[k][lane] = join(totals[k][lane], terms[k][lane]);
            }
        }
    }
    // Kept opaque, or the optimiser pairs up the quantities in place of the lanes.
    let totals = std::hint::black_box(totals);
    let mut joined = totals.map(|lanes| lanes.into_iter().fold(start, &join));
    for (&value, index) in rest.iter().zip(index) {
        for (total, term) in joined.iter_mut().zip(term(index, value)) {
            *total = join(*total, term);
        }
    }
    joined
}

/// The sums of `term(index, value)` over `values`.
#[inline(always)]
pub fn sums<T: Copy, const K: usize>(values: &[T], term: impl Fn(f64, T) -> [f64; K]) -> [f64; K] {
    fold(values, 0.0, term, |a, b| a + b)
}
