//! Window statistics and wavelet transients.

mod lanes;
pub mod morlet;
mod sharing;
pub mod statistics;
pub mod transient;
