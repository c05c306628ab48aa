//! The fast kurtogram.

mod bank;
pub mod kurtogram;
mod moments;
