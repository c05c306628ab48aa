//! Bindings of `shaftwise-forest`.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use shaftwise_forest::Forest;

use crate::runtime::{refusal, row_major};

#[pyfunction]
fn mean_shares<'py>(
    rows: PyReadonlyArray2<'py, f32>,
    roots: PyReadonlyArray1<'py, i64>,
    children: PyReadonlyArray2<'py, i64>,
    features: PyReadonlyArray1<'py, i64>,
    thresholds: PyReadonlyArray1<'py, f64>,
    shares: PyReadonlyArray2<'py, f64>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (py, width, values) = (rows.py(), rows.shape()[1], row_major(&rows));
    let children = row_major(&children);
    let forest = Forest {
        roots: &row_major(&roots),
        children: children.as_chunks().0,
        features: &row_major(&features),
        thresholds: &row_major(&thresholds),
        shares: &row_major(&shares),
        classes: shares.shape()[1],
    };
    let means = py.detach(|| forest.mean_shares(&values, width));
    Ok(PyArray1::from_vec(py, means.map_err(refusal)?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(mean_shares, module)?)
}
