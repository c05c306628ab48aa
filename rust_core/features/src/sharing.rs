//! Shares independent jobs among threads.

use rayon::prelude::*;

/// Runs `work` on every job, giving each thread its own `scratch()`. One thread never enters rayon.
pub fn for_each<J: Send, S>(
    jobs: Vec<J>,
    threads: usize,
    scratch: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, J) + Sync + Send,
) {
    if threads > 1 {
        let least = jobs.len().div_ceil(8 * threads).max(1);
        let jobs = jobs.into_par_iter().with_min_len(least);
        jobs.for_each_init(scratch, work);
    } else {
        let mut scratch = scratch();
        jobs.into_iter().for_each(|job| work(&mut scratch, job));
    }
}
