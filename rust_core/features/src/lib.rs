//! Window statistics and wavelet transients.
