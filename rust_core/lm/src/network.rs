//! The shape of a network, the layout of its weights, and the data it is fitted to.

use faer::MatRef;

use crate::{Activation, Loss};

/// Weights are one vector: the hidden layer, (inputs + 1) x hidden, then the output layer,
/// (hidden + 1) x outputs. Both are row-major, with the biases as their last row.
#[derive(Clone, Copy, Debug)]
pub struct Network {
    pub inputs: usize,
    pub hidden: usize,
    pub outputs: usize,
    pub activation: Activation,
}

impl Network {
    pub fn hidden_weights(&self) -> usize {
        (self.inputs + 1) * self.hidden
    }

    pub fn weights(&self) -> usize {
        self.hidden_weights() + (self.hidden + 1) * self.outputs
    }

    pub(crate) fn layers<'a>(&self, weights: &'a [f64]) -> (MatRef<'a, f64>, MatRef<'a, f64>) {
        let (hidden, output) = weights.split_at(self.hidden_weights());
        (
            MatRef::from_row_major_slice(hidden, self.inputs + 1, self.hidden),
            MatRef::from_row_major_slice(output, self.hidden + 1, self.outputs),
        )
    }

    /// The output layer without its biases: V, hidden x outputs.
    pub(crate) fn mixing<'a>(&self, weights: &'a [f64]) -> MatRef<'a, f64> {
        self.layers(weights).1.subrows(0, self.hidden)
    }
}

/// A network and its row-major data.
///
/// The network sees (input - centre) * gain. That is applied as rows are read, so the data is
/// never copied whole.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub network: Network,
    pub loss: Loss,
    pub inputs: &'a [f64],
    /// Empty where only the outputs are wanted.
    pub targets: &'a [f64],
    pub centre: &'a [f64],
    pub gain: &'a [f64],
}

/// Weights, with a stamp that changes whenever they do, so that a block knows if it is up to date.
pub(crate) struct Point {
    pub weights: Vec<f64>,
    pub stamp: usize,
}
