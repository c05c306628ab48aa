//! Sums that the compiler can turn into vector instructions.
//!
//! Each of a fixed number of lanes has its own totals, so the result is the same on every
//! processor. Call these inside `vectorised`.

use std::array::from_fn;

/// Of the `K` quantities in `term(value)`, the maxima of the first `MAXIMA` and the sums of the
/// rest, lane by lane.
#[inline(always)]
pub fn by_lane<const MAXIMA: usize, const LANES: usize, const K: usize, T: Copy + Into<f64>>(
    values: &[T],
    term: impl Fn(f64) -> [f64; K],
) -> [[f64; LANES]; K] {
    let mut totals: [_; K] = from_fn(|k| [start(k < MAXIMA); LANES]);
    let (chunks, rest) = values.as_chunks::<LANES>();
    for chunk in chunks {
        for lane in 0..LANES {
            for (k, term) in term(chunk[lane].into()).into_iter().enumerate() {
                totals[k][lane] = join(k < MAXIMA, totals[k][lane], term);
            }
        }
    }
    // Kept opaque, or the optimiser pairs up the quantities in place of the lanes.
    let mut totals: [[f64; LANES]; K] = std::hint::black_box(totals);
    for (lane, &value) in rest.iter().enumerate() {
        for (k, term) in term(value.into()).into_iter().enumerate() {
            totals[k][lane] = join(k < MAXIMA, totals[k][lane], term);
        }
    }
    totals
}

/// [`by_lane`], with the lanes joined.
#[inline(always)]
pub fn maxima_and_sums<
    const MAXIMA: usize,
    const LANES: usize,
    const K: usize,
    T: Copy + Into<f64>,
>(
    values: &[T],
    term: impl Fn(f64) -> [f64; K],
) -> [f64; K] {
    let totals = by_lane::<MAXIMA, LANES, K, T>(values, term);
    from_fn(|k| {
        totals[k]
            .into_iter()
            .fold(start(k < MAXIMA), |a, b| join(k < MAXIMA, a, b))
    })
}

/// The sum of `term(value)`, in enough lanes that no addition waits for the last.
#[inline(always)]
pub fn sum<T: Copy + Into<f64>>(values: &[T], term: impl Fn(f64) -> f64) -> f64 {
    maxima_and_sums::<0, 16, 1, T>(values, |value| [term(value)])[0]
}

#[inline(always)]
fn start(maximum: bool) -> f64 {
    if maximum { f64::NEG_INFINITY } else { 0.0 }
}

#[inline(always)]
fn join(maximum: bool, total: f64, term: f64) -> f64 {
    match maximum {
        true if total > term => total,
        true => term,
        false => total + term,
    }
}
