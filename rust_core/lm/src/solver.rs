//! The linear system of a step, and the choice among the three ways to solve it.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatMut, Par};

use crate::Loss;
use crate::network::{Network, Point};
use crate::normal::Normal;
use crate::products::{add_scaled, dot, vectorised};
use crate::table::{RESIDENT_BYTES, Table};

pub trait Solver {
    /// Sets `gradient` to J'e, and keeps what any number of `solve`s at this point need.
    fn linearise(&mut self, table: &mut Table, point: &Point, gradient: &mut [f64]);

    /// Solves (J'J + shift I) step = gradient, where gradient = J'e - decay w. False if the matrix
    /// is not positive definite in floating point.
    fn solve(&mut self, table: &mut Table, point: &Point, system: System, step: &mut [f64])
    -> bool;

    /// With the matrix of the last `solve`, sets `bend` to the solution for J' (half the outputs'
    /// second derivative along `step`). False if this solver keeps no factor to do that with.
    fn solve_bend(
        &mut self,
        table: &mut Table,
        point: &Point,
        step: &[f64],
        bend: &mut [f64],
    ) -> bool;
}

#[derive(Clone, Copy)]
pub struct System<'a> {
    pub gradient: &'a [f64],
    pub decay: f64,
    /// λ + decay.
    pub shift: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Normal,
    Dual,
    Conjugate,
}

impl Method {
    pub fn choose(network: Network, loss: Loss, rows: usize) -> Self {
        match loss {
            Loss::SquaredError if rows * network.outputs < network.hidden_weights() => Self::Dual,
            Loss::SquaredError => Self::Normal,
            Loss::Softmax | Loss::Logistic => Self::Conjugate,
        }
    }
}

/// About how many bytes the matrices of a fit take.
pub fn solver_bytes(network: Network, loss: Loss, rows: usize) -> usize {
    let matrices = match Method::choose(network, loss, rows) {
        // The factor, three arrays with a column for each unit, and the sums: in all and by shard.
        Method::Normal => {
            let side = network.hidden_weights();
            8 * side * (side + 3 * network.hidden) + 3 * Normal::shard_bytes(network)
        }
        Method::Dual => {
            let side = rows * network.outputs;
            8 * (side * (2 * side + 8 * network.hidden) + rows * rows)
        }
        Method::Conjugate => 0,
    };
    matrices + 8 * 24 * network.weights() + 2 * RESIDENT_BYTES
}

/// A Cholesky factor and its scratch, allocated once.
pub struct Factor {
    /// Before `factorise`, the lower triangle of the matrix.
    pub lower: Mat<f64>,
    scratch: MemBuffer,
}

impl Factor {
    pub fn new(side: usize) -> Self {
        let scratch = cholesky_in_place_scratch::<f64>(side, Par::Seq, Default::default());
        Self {
            lower: Mat::zeros(side, side),
            scratch: MemBuffer::new(scratch),
        }
    }

    /// Adds `shift` to the diagonal and factorises. False if that fails.
    pub fn factorise(&mut self, shift: f64) -> bool {
        for i in 0..self.lower.nrows() {
            self.lower[(i, i)] += shift;
        }
        let stack = MemStack::new(&mut self.scratch);
        cholesky_in_place(
            self.lower.as_mut(),
            Default::default(),
            Par::Seq,
            stack,
            Default::default(),
        )
        .is_ok()
    }

    /// Multiplies by the inverse of L.
    pub fn forward(&self, columns: MatMut<'_, f64>) {
        solve_lower_triangular_in_place(self.lower.as_ref(), columns, Par::Seq);
    }

    /// Multiplies by the inverse of L'.
    pub fn backward(&self, columns: MatMut<'_, f64>) {
        solve_upper_triangular_in_place(self.lower.transpose(), columns, Par::Seq);
    }

    /// For one short vector, these loops are quicker than the blocked solves.
    pub fn solve(&self, vector: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || {
                for j in 0..vector.len() {
                    let column = self.lower.col_as_slice(j);
                    let value = vector[j] / column[j];
                    vector[j] = value;
                    add_scaled(&mut vector[j + 1..], -value, &column[j + 1..]);
                }
                for j in (0..vector.len()).rev() {
                    let column = self.lower.col_as_slice(j);
                    vector[j] = (vector[j] - dot(&column[j + 1..], &vector[j + 1..])) / column[j];
                }
            },
        );
    }
}
