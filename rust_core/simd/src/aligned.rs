//! A buffer that starts on a cache line.

use std::ops::{Deref, DerefMut, Range};

const LINE_BYTES: usize = 64;

/// An FFT is a tenth slower where its vectors straddle cache lines, as a plain `Vec`'s may.
pub struct Aligned {
    values: Vec<f64>,
    used: Range<usize>,
}

impl Aligned {
    pub fn zeros(length: usize) -> Self {
        let values = vec![0.0; length + LINE_BYTES / size_of::<f64>()];
        let start = values.as_ptr().align_offset(LINE_BYTES);
        Self {
            values,
            used: start..start + length,
        }
    }
}

impl Deref for Aligned {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.values[self.used.clone()]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.values[self.used.clone()]
    }
}
