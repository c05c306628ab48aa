//! Fourier transforms of the rows of a table, with plans that last from call to call.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::num_complex::Complex;
use rustfft::num_traits::Zero;
use rustfft::{Fft, FftNum, FftPlanner};

/// A thread forgets its plans when their lengths add up to more than this.
const MOST_PLANNED: usize = 1 << 22;

thread_local! {
    static PLANS: RefCell<HashMap<(TypeId, usize), Box<dyn Any>>> = RefCell::default();
}

/// A plan takes about as long to make as five transforms.
fn planned<P: Any + Clone>(length: usize, make: impl FnOnce() -> P) -> P {
    PLANS.with_borrow_mut(|plans| {
        let key = (TypeId::of::<P>(), length);
        if !plans.contains_key(&key) && plans.keys().map(|key| key.1).sum::<usize>() > MOST_PLANNED
        {
            plans.clear();
        }
        let plan = plans.entry(key).or_insert_with(|| Box::new(make()));
        plan.downcast_ref::<P>().expect("keyed by type").clone()
    })
}

/// Forward complex transforms of one length, in place.
pub(crate) struct Forward<T> {
    plan: Arc<dyn Fft<T>>,
    scratch: Vec<Complex<T>>,
}

impl<T: FftNum> Forward<T> {
    pub fn new(length: usize) -> Self {
        let plan = planned(length, || FftPlanner::new().plan_fft_forward(length));
        let scratch = vec![Complex::zero(); plan.get_inplace_scratch_len()];
        Self { plan, scratch }
    }

    pub fn apply(&mut self, values: &mut [Complex<T>]) {
        self.plan.process_with_scratch(values, &mut self.scratch);
    }
}

/// Rows of `width` values, each to be cut or padded with zeros to what a transform takes.
#[derive(Clone, Copy)]
pub struct Rows<'a, V> {
    pub values: &'a [V],
    pub width: usize,
}

impl<V: Copy + Zero> Rows<'_, V> {
    fn fill(self, row: usize, into: &mut [V]) {
        let (given, padding) = into.split_at_mut(self.width.min(into.len()));
        given.copy_from_slice(&self.values[row * self.width..][..given.len()]);
        padding.fill(V::zero());
    }
}

/// The `length / 2 + 1` bins of each row. No transform here is divided by its length.
pub fn real_forward<T: FftNum>(rows: Rows<T>, length: usize, into: &mut [Complex<T>]) {
    let plan: Arc<dyn RealToComplex<T>> =
        planned(length, || RealFftPlanner::new().plan_fft_forward(length));
    let (mut samples, mut scratch) = (plan.make_input_vec(), plan.make_scratch_vec());
    for (row, bins) in into.chunks_exact_mut(length / 2 + 1).enumerate() {
        rows.fill(row, &mut samples);
        plan.process_with_scratch(&mut samples, bins, &mut scratch)
            .expect("the lengths are the plan's");
    }
}

/// The `length` samples that each row of bins adds up to.
pub fn real_inverse<T: FftNum>(rows: Rows<Complex<T>>, length: usize, into: &mut [T]) {
    let plan: Arc<dyn ComplexToReal<T>> =
        planned(length, || RealFftPlanner::new().plan_fft_inverse(length));
    let (mut bins, mut scratch) = (plan.make_input_vec(), plan.make_scratch_vec());
    for (row, samples) in into.chunks_exact_mut(length).enumerate() {
        rows.fill(row, &mut bins);
        bins[0].im = T::zero();
        if length.is_multiple_of(2) {
            bins[length / 2].im = T::zero();
        }
        plan.process_with_scratch(&mut bins, samples, &mut scratch)
            .expect("the lengths are the plan's");
    }
}

/// The complex transform of each row, either way.
pub fn complex<T: FftNum>(
    rows: Rows<Complex<T>>,
    length: usize,
    inverse: bool,
    into: &mut [Complex<T>],
) {
    let mut forward = Forward::new(length);
    for (row, values) in into.chunks_exact_mut(length).enumerate() {
        rows.fill(row, values);
        forward.apply(values);
        if inverse {
            values[1..].reverse();
        }
    }
}
