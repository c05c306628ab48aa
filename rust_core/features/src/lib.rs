//! Window statistics and wavelet transients.

mod lanes;
mod sharing;
pub mod statistics;
