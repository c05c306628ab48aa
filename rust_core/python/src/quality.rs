//! Bindings of `shaftwise-quality`.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::runtime::row_major;

#[derive(FromPyObject)]
enum Samples<'py> {
    Double(PyReadonlyArray1<'py, f64>),
    Single(PyReadonlyArray1<'py, f32>),
}

type Vector<'py, T> = Bound<'py, PyArray1<T>>;

#[pyfunction]
fn sweep<'py>(
    py: Python<'py>,
    x: Samples<'py>,
) -> (Vector<'py, f64>, f64, f64, Vector<'py, u8>, Vector<'py, u8>) {
    let found = match x {
        Samples::Double(x) => {
            let samples = row_major(&x);
            py.detach(|| shaftwise_quality::sweep(&samples))
        }
        Samples::Single(x) => {
            let samples = row_major(&x);
            py.detach(|| shaftwise_quality::sweep(&samples))
        }
    };
    (
        PyArray1::from_vec(py, found.extremes.into_flattened()),
        found.mean,
        found.rms,
        PyArray1::from_vec(py, found.rises),
        PyArray1::from_vec(py, found.falls),
    )
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("BLOCK", shaftwise_quality::BLOCK)?;
    module.add_function(wrap_pyfunction!(sweep, module)?)
}
