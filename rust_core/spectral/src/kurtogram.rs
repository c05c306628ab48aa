//! The tree of filters of the fast kurtogram (Antoni 2007).
//!
//! Samples stream through the tree a block at a time, so memory doesn't grow with the signal.

use shaftwise_simd::vectorised;

use crate::bank::{BLOCK, Bank, Complex, HISTORY, SPAN};
use crate::moments::Moments;

/// A band with less than this share of the signal's power holds only rounding errors.
const EMPTY: f64 = 1e-24;

/// One band, with the moments of its halves and thirds.
#[derive(Clone)]
struct Node {
    input: Complex<SPAN>,
    filled: usize,
    halves: [Moments; 2],
    thirds: [Moments; 3],
}

/// Node `k` has the children `2k + 1` and `2k + 2`.
struct Tree {
    bank: Bank,
    nodes: Vec<Node>,
    halves: [Complex<{ BLOCK / 2 }>; 2],
    thirds: [Complex<{ BLOCK / 3 }>; 3],
}

/// The excess kurtosis of each band, lowest first, for 1, 2, 3, 4, 6, 8, 12 ... 2^`levels` bands.
///
/// `x` should have a mean of 0, and at least 2^(`levels` + 5) samples. `levels` is at least 1.
pub fn kurtogram(mut x: impl Iterator<Item = f64>, levels: u32) -> Vec<Vec<f64>> {
    let node = Node {
        input: [[0.0; SPAN]; 2],
        filled: 0,
        halves: [16, 15].map(Moments::skipping),
        thirds: [16; 3].map(Moments::skipping),
    };
    let mut tree = Tree {
        bank: Bank::new(),
        nodes: vec![node; (1 << levels) - 1],
        halves: [[[0.0; BLOCK / 2]; 2]; 2],
        thirds: [[[0.0; BLOCK / 3]; 2]; 3],
    };
    let mut whole = Moments::default();
    loop {
        let root = &mut tree.nodes[0];
        let slots = root.input[0][HISTORY..].iter_mut().zip(&mut x);
        root.filled = slots.map(|(slot, value)| *slot = value).count();
        let ([re, im], new) = (&root.input, HISTORY..HISTORY + root.filled);
        vectorised(
            #[inline(always)]
            || whole.add(&re[new.clone()], &im[new.clone()]),
        );
        if root.filled < BLOCK {
            break;
        }
        tree.split(0);
    }
    (0..tree.nodes.len()).for_each(|index| tree.split(index));

    let least = EMPTY * whole.power();
    let mut rows = vec![vec![whole.excess_kurtosis(3.0, least)]];
    for depth in 0..levels {
        let nodes = &tree.nodes[(1 << depth) - 1..(2 << depth) - 1];
        let kurtosis = |moments: &Moments| moments.excess_kurtosis(2.0, least);
        rows.push(
            nodes
                .iter()
                .flat_map(|node| &node.halves)
                .map(kurtosis)
                .collect(),
        );
        if depth + 1 < levels {
            rows.push(
                nodes
                    .iter()
                    .flat_map(|node| &node.thirds)
                    .map(kurtosis)
                    .collect(),
            );
        }
    }
    rows
}

impl Tree {
    /// Filters what a node holds, and then each child that this fills.
    fn split(&mut self, index: usize) {
        vectorised(
            #[inline(always)]
            || self.filter(index),
        );
        for child in [2 * index + 1, 2 * index + 2] {
            if self
                .nodes
                .get(child)
                .is_some_and(|node| node.filled == BLOCK)
            {
                self.split(child);
            }
        }
    }

    /// Measures a node's halves and thirds, and hands the halves down.
    #[inline(always)]
    fn filter(&mut self, index: usize) {
        let Self {
            bank,
            nodes,
            halves,
            thirds,
        } = self;
        let has_children = 2 * index + 1 < nodes.len();
        let node = &mut nodes[index];
        let filled = std::mem::take(&mut node.filled);
        bank.halves(&node.input, halves);
        for (moments, [re, im]) in node.halves.iter_mut().zip(&*halves) {
            moments.add(&re[..filled / 2], &im[..filled / 2]);
        }
        if has_children {
            bank.thirds(&node.input, thirds);
            for (moments, [re, im]) in node.thirds.iter_mut().zip(&*thirds) {
                moments.add(&re[..filled / 3], &im[..filled / 3]);
            }
        }
        for part in &mut node.input {
            part.copy_within(BLOCK.., 0);
        }
        for (child, half) in nodes.iter_mut().skip(2 * index + 1).zip(&*halves) {
            for (input, new) in child.input.iter_mut().zip(half) {
                input[HISTORY + child.filled..][..BLOCK / 2].copy_from_slice(new);
            }
            child.filled += filled / 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_has_the_kurtosis_of_a_sine_and_of_a_constant_envelope() {
        let rows = kurtogram((0..40_000).map(|n| (0.9 * f64::from(n)).sin()), 3);
        assert_eq!(
            rows.iter().map(Vec::len).collect::<Vec<_>>(),
            [1, 2, 3, 4, 6, 8]
        );
        assert!((rows[0][0] + 1.5).abs() < 1e-3);
        assert!((rows[5][2] + 1.0).abs() < 1e-3);
    }
}
