//! The linear system of a step, and the choice among the three ways to solve it.

use crate::Loss;
use crate::network::{Network, Point};
use crate::normal::Normal;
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
