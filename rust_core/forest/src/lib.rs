//! Applying a forest of decision trees that is stored as arrays.

use std::fmt;

/// Rows that descend a tree side by side, so that their memory loads overlap.
const LANES: usize = 16;

/// The nodes of all trees. A node's children come after it, and a leaf's feature is negative.
pub struct Forest<'a> {
    pub roots: &'a [i64],
    /// Each node's left and right child.
    pub children: &'a [[i64; 2]],
    pub features: &'a [i64],
    /// A row goes right where its feature is above this.
    pub thresholds: &'a [f64],
    /// Each node's share of each class.
    pub shares: &'a [f64],
    pub classes: usize,
}

#[derive(Debug, PartialEq)]
pub struct Malformed;

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("The forest's arrays don't form trees over these features. Fit it again.")
    }
}

impl Forest<'_> {
    /// Each row's class shares, averaged over the trees. `rows` has `width` values for each.
    pub fn mean_shares(&self, rows: &[f32], width: usize) -> Result<Vec<f64>, Malformed> {
        if width == 0 || self.classes == 0 {
            return Err(Malformed);
        }
        let mut sums = vec![0.0; rows.len() / width * self.classes];
        // A tree stays in the cache while it serves a block of rows.
        let block = 64 * LANES;
        for (rows, sums) in rows
            .chunks(block * width)
            .zip(sums.chunks_mut(block * self.classes))
        {
            for &root in self.roots {
                let lanes = rows
                    .chunks(LANES * width)
                    .zip(sums.chunks_mut(LANES * self.classes));
                for (rows, sums) in lanes {
                    self.add_leaves(root as usize, rows, width, sums)
                        .ok_or(Malformed)?;
                }
            }
        }
        sums.iter_mut()
            .for_each(|sum| *sum /= self.roots.len() as f64);
        Ok(sums)
    }

    fn add_leaves(&self, root: usize, rows: &[f32], width: usize, sums: &mut [f64]) -> Option<()> {
        let mut nodes = [root; LANES];
        let mut moving = true;
        while std::mem::take(&mut moving) {
            for (node, row) in nodes.iter_mut().zip(rows.chunks_exact(width)) {
                let feature = *self.features.get(*node)?;
                let value = f64::from(*row.get(feature.max(0) as usize)?);
                let right = value > *self.thresholds.get(*node)?;
                let child = self.children.get(*node)?[usize::from(right)] as usize;
                // Only ever moving on keeps a damaged forest from looping.
                let descends = (feature >= 0) & (child > *node);
                *node = std::hint::select_unpredictable(descends, child, *node);
                moving |= descends;
            }
        }
        for (node, sums) in nodes.iter().zip(sums.chunks_exact_mut(self.classes)) {
            let shares = self
                .shares
                .get(node * self.classes..(node + 1) * self.classes)?;
            sums.iter_mut()
                .zip(shares)
                .for_each(|(sum, share)| *sum += share);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STUMP: Forest = Forest {
        roots: &[0],
        children: &[[1, 2], [-1, -1], [-1, -1]],
        features: &[1, -2, -2],
        thresholds: &[0.5, 0.0, 0.0],
        shares: &[0.5, 0.5, 1.0, 0.0, 0.25, 0.75],
        classes: 2,
    };

    #[test]
    fn a_value_at_the_threshold_goes_left() {
        let shares = STUMP.mean_shares(&[9.0, 0.5, 0.0, 0.6], 2);
        assert_eq!(shares, Ok(vec![1.0, 0.0, 0.25, 0.75]));
    }

    #[test]
    fn a_feature_that_the_rows_lack_is_an_error() {
        assert_eq!(STUMP.mean_shares(&[0.0], 1), Err(Malformed));
    }
}
