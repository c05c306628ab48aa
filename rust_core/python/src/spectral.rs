//! Bindings of `shaftwise-spectral`.

use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::runtime::{refusal, row_major};

#[derive(FromPyObject)]
enum Samples<'py> {
    Double(PyReadonlyArray1<'py, f64>),
    Single(PyReadonlyArray1<'py, f32>),
}

#[pyfunction]
fn kurtogram<'py>(
    py: Python<'py>,
    x: Samples<'py>,
    mean: f64,
    levels: u32,
) -> PyResult<Vec<Bound<'py, PyArray1<f64>>>> {
    fn rows<T: Element + Copy + Into<f64>>(
        x: PyReadonlyArray1<'_, T>,
        mean: f64,
        levels: u32,
    ) -> Vec<Vec<f64>> {
        let samples = row_major(&x);
        let centred = samples.iter().map(|&value| value.into() - mean);
        x.py()
            .detach(|| shaftwise_spectral::kurtogram::kurtogram(centred, levels))
    }
    if !(1..=16).contains(&levels) {
        return Err(refusal("levels must be from 1 to 16."));
    }
    let rows = match x {
        Samples::Double(x) => rows(x, mean, levels),
        Samples::Single(x) => rows(x, mean, levels),
    };
    Ok(rows
        .into_iter()
        .map(|row| PyArray1::from_vec(py, row))
        .collect())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(kurtogram, module)?)
}
