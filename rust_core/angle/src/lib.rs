//! Angular resampling and synchronous averaging.
