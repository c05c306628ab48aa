//! What every binding needs: errors for Python, row-major input, and threads without the GIL.

use std::borrow::Cow;
use std::fmt::Display;

use numpy::ndarray::Dimension;
use numpy::{Element, PyArrayMethods, PyReadonlyArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

pyo3::import_exception!(shaftwise.errors, ShaftwiseError);

/// A kernel's error, as the exception that users see without a traceback.
pub fn refusal(error: impl Display) -> PyErr {
    ShaftwiseError::new_err(error.to_string())
}

/// The array's values in row-major order, copied only if they are not already laid out so.
pub fn row_major<'a, T: Element + Copy, D: Dimension>(
    array: &'a PyReadonlyArray<'_, T, D>,
) -> Cow<'a, [T]> {
    // A field of a packed record array has strides that are not whole elements, which a view
    // would round down.
    if !array.is_aligned() {
        let copy = array.cast_array::<T>(false).expect("memory for a copy");
        return Cow::Owned(copy.to_vec().expect("a new array is contiguous"));
    }
    let view = array.as_array();
    match view.to_slice() {
        Some(values) => Cow::Borrowed(values),
        None => Cow::Owned(view.iter().copied().collect()),
    }
}

/// Runs `work` without the GIL, on a pool of `threads` that lasts for this call.
///
/// Rayon's global pool would hang in a forked child. With one thread no pool is made, so a kernel
/// must not call rayon unless it was given more than one.
pub fn detached<R: Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> R + Send,
) -> PyResult<R> {
    py.detach(|| {
        if threads <= 1 {
            return Ok(work());
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map(|pool| pool.install(work))
            .map_err(|error| PyOSError::new_err(error.to_string()))
    })
}
