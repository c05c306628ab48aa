//! Kurtogram and spectral coherence.
