//! From a tachometer's edges to a shaft's angle, and signals resampled and averaged over it.

mod edges;
mod grid;
mod interpolation;
mod moments;
mod repair;
mod samples;
mod spline;
mod sums;
mod trace;

pub use edges::{Edges, edges};
pub use grid::Grid;
pub use interpolation::Interpolation;
pub use moments::{even_moments, extremes};
pub use repair::{Repaired, repair};
pub use samples::Samples;
pub use spline::{Spline, spline_slopes};
pub use sums::sum_turns;
pub use trace::knots;
