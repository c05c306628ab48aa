//! Filling in a tachometer's missing pulses and discarding its extra ones.
//!
//! An interval is regular if it is near the median of its neighbours. Between two regular
//! intervals, the time that passed says how many pulses belong there, and each is matched to the
//! nearest one recorded or else filled in. Measured pulses are never moved.

/// More pulses than this missing in a row make a gap, which is not filled.
const LONGEST_FILL: usize = 2;
/// Intervals on each side in the running median.
const NEIGHBOURS: usize = 7;

#[derive(Default)]
pub struct Repaired {
    pub times: Vec<f64>,
    /// The index of the first pulse after each gap.
    pub resumes: Vec<usize>,
    pub missing: usize,
    pub extra: usize,
}

/// Repairs increasing pulse times. `None` means that they need no repair.
pub fn repair(times: &[f64], pulses_per_rev: usize) -> Option<Repaired> {
    if times.len() < 4 {
        return None;
    }
    let train = Train::new(times, pulses_per_rev);
    if (1..times.len() - 1).fold(true, |all, i| all & train.steady(i)) {
        return None;
    }
    let regular: Vec<bool> = (0..times.len() - 1).map(|i| train.regular(i)).collect();
    // Of two pulses close together either may be the true one, so both its intervals must vouch
    // for a pulse.
    let mut trusted = (1..times.len() - 1).filter(|&i| regular[i - 1] && regular[i]);
    let mut output = Output::default();
    let Some(mut anchor) = trusted.next() else {
        return Some(Repaired {
            extra: times.len(),
            ..Repaired::default()
        });
    };
    let lead_in = train.walk(anchor, -1);
    lead_in.iter().rev().for_each(|&pulse| output.push(pulse));
    output.push((times[anchor], true));
    for next in trusted {
        if next > anchor + 1 {
            train.bridge(anchor, next, &mut output);
        }
        output.push((times[next], true));
        anchor = next;
    }
    train
        .walk(anchor, 1)
        .into_iter()
        .for_each(|pulse| output.push(pulse));
    output.follow_marks(pulses_per_rev);
    let missing = output
        .measured
        .iter()
        .filter(|measured| !**measured)
        .count();
    let extra = times.len() + missing - output.times.len();
    Some(Repaired {
        times: output.times,
        resumes: output.resumes,
        missing,
        extra,
    })
}

/// A time, and whether it was measured or filled in.
type Pulse = (f64, bool);

struct Train<'a> {
    times: &'a [f64],
    pulses_per_rev: usize,
    /// How far an interval may stray, as a share of it: well beyond this tach's usual scatter.
    tolerance: f64,
}

impl<'a> Train<'a> {
    fn new(times: &'a [f64], pulses_per_rev: usize) -> Self {
        let mut changes: Vec<f64> = (times.windows(3).step_by((times.len() / 256) | 1))
            .map(|t| ((t[2] - t[1]) / (t[1] - t[0]) - 1.0).abs())
            .collect();
        // Not the median: where edges fall on whole samples, most intervals are exactly equal.
        let rank = changes.len() * 3 / 4;
        let usual = *changes.select_nth_unstable_by(rank, f64::total_cmp).1;
        Self {
            times,
            pulses_per_rev,
            tolerance: (8.0 * usual).clamp(0.1, 0.35),
        }
    }

    fn interval(&self, i: usize) -> f64 {
        self.times[i + 1] - self.times[i]
    }

    /// Whether the intervals on the two sides of pulse `i` agree.
    fn steady(&self, i: usize) -> bool {
        (self.interval(i) - self.interval(i - 1)).abs() <= self.tolerance / 2.0 * self.interval(i)
    }

    /// The median interval round interval `i`.
    fn period(&self, i: usize) -> f64 {
        let count = self.times.len() - 1;
        // A centred window follows a run-up exactly; only the outermost intervals have none.
        let reach = i.min(count - 1 - i).clamp(2, NEIGHBOURS);
        let width = (2 * reach + 1).min(count);
        let first = i.saturating_sub(reach).min(count - width);
        let mut nearby = [0.0; 2 * NEIGHBOURS + 1];
        (0..width).for_each(|k| nearby[k] = self.interval(first + k));
        *nearby[..width]
            .select_nth_unstable_by((width - 1) / 2, f64::total_cmp)
            .1
    }

    fn regular(&self, i: usize) -> bool {
        let count = self.times.len() - 1;
        if i >= 2 && i + 3 <= count && (i - 1..i + 3).all(|pulse| self.steady(pulse)) {
            return true;
        }
        let stray = |from: f64| (self.interval(i) / from - 1.0).abs();
        let from_median = stray(self.period(i));
        // A mark that is wide or narrow in every turn, such as the joint of a tape, is no fault.
        let same_mark = [i.wrapping_sub(self.pulses_per_rev), i + self.pulses_per_rev];
        let repeats =
            |&other: &usize| other < count && stray(self.interval(other)) < self.tolerance / 2.0;
        from_median <= self.tolerance || (from_median < 0.45 && same_mark.iter().any(repeats))
    }

    /// The recorded pulse among `candidates` that is nearest `expected`, if it is within `reach`.
    fn matched(candidates: &[f64], expected: f64, reach: f64) -> Pulse {
        let after = candidates.partition_point(|&time| time < expected);
        let around = &candidates[after.saturating_sub(1)..(after + 1).min(candidates.len())];
        (around
            .iter()
            .filter(|time| (**time - expected).abs() <= reach))
        .min_by(|a, b| (**a - expected).abs().total_cmp(&(**b - expected).abs()))
        .map_or((expected, false), |&time| (time, true))
    }

    /// Writes the pulses that belong strictly between two trusted ones, or notes a gap.
    fn bridge(&self, from: usize, to: usize, output: &mut Output) {
        let (start, span) = (self.times[from], self.times[to] - self.times[from]);
        let (before, after) = (self.period(from - 1), self.period(to));
        let slots = (span * (1.0 / before + 1.0 / after) / 2.0).round().max(1.0);
        let between = &self.times[from + 1..to];
        if slots <= ((LONGEST_FILL + 1) * (to - from)) as f64 {
            let bow = (before - after) / (before + after);
            let pulses: Vec<Pulse> = (1..slots as usize)
                .map(|slot| {
                    let u = slot as f64 / slots;
                    let expected = start + span * u * (1.0 + bow * (1.0 - u));
                    Self::matched(between, expected, self.tolerance * span / slots)
                })
                .collect();
            let fillable = pulses
                .split(|pulse| pulse.1)
                .all(|run| run.len() <= LONGEST_FILL);
            if fillable && bow.abs() < 0.25 {
                return pulses.into_iter().for_each(|pulse| output.push(pulse));
            }
        }
        // The pulses at the very brink of a gap have one regular interval, and are kept for it.
        self.walk_to(from, 1, to, 0)
            .into_iter()
            .for_each(|pulse| output.push(pulse));
        output.resumes.push(output.times.len());
        let kept = output.times[output.times.len() - 1];
        let resumed = self.walk_to(to, -1, from, 0);
        resumed
            .into_iter()
            .rev()
            .filter(|pulse| pulse.0 > kept)
            .for_each(|pulse| output.push(pulse));
    }

    /// The pulses from a trusted one out to an end of the recording, as far as they can be followed.
    fn walk(&self, anchor: usize, direction: isize) -> Vec<Pulse> {
        let beyond = if direction > 0 {
            self.times.len()
        } else {
            usize::MAX
        };
        self.walk_to(anchor, direction, beyond, LONGEST_FILL)
    }

    /// Steps from `anchor` towards pulse `bound`, filling at most `fills` in a row.
    fn walk_to(&self, anchor: usize, direction: isize, bound: usize, fills: usize) -> Vec<Pulse> {
        let (candidates, inward) = if direction > 0 {
            (&self.times[anchor + 1..bound], anchor - 1)
        } else {
            (&self.times[bound.wrapping_add(1)..anchor], anchor)
        };
        let (mut time, mut period) = (self.times[anchor], direction as f64 * self.interval(inward));
        let mut pulses = Vec::new();
        // The speed may be changing fast where a recording starts or ends, hence the wide reach.
        while let Some((steps, (next, _))) = (1..=fills + 1)
            .map(|steps| {
                (
                    steps,
                    Self::matched(
                        candidates,
                        time + steps as f64 * period,
                        0.35 * period.abs(),
                    ),
                )
            })
            .find(|(_, pulse)| pulse.1)
        {
            period = (next - time) / steps as f64;
            pulses.extend((1..steps).map(|step| (time + step as f64 * period, false)));
            pulses.push((next, true));
            time = next;
        }
        pulses
    }
}

#[derive(Default)]
struct Output {
    times: Vec<f64>,
    measured: Vec<bool>,
    resumes: Vec<usize>,
}

impl Output {
    fn push(&mut self, (time, measured): Pulse) {
        self.times.push(time);
        self.measured.push(measured);
    }

    /// Places each filled pulse between its measured neighbours where the same mark falls in
    /// nearby turns. Marks are never quite even, and speed ripple mostly repeats.
    fn follow_marks(&mut self, pulses_per_rev: usize) {
        for i in (0..self.times.len()).filter(|&i| !self.measured[i]) {
            let piece = self.resumes.partition_point(|&resume| resume <= i);
            let first = if piece == 0 {
                0
            } else {
                self.resumes[piece - 1]
            };
            let end = self.resumes.get(piece).copied().unwrap_or(self.times.len());
            let back = (1..).find(|k| self.measured[i - k]).unwrap_or(1);
            let on = (1..).find(|k| self.measured[i + k]).unwrap_or(1);
            let (mut shares, mut turns) = (0.0, 0.0);
            for same in (-6..=6).map(|turn| i.wrapping_add_signed(turn * pulses_per_rev as isize)) {
                if same >= first + back
                    && same < end - on
                    && [same - back, same, same + on]
                        .iter()
                        .all(|&k| self.measured[k])
                {
                    let from = self.times[same - back];
                    shares += (self.times[same] - from) / (self.times[same + on] - from);
                    turns += 1.0;
                }
            }
            if turns > 0.0 {
                let from = self.times[i - back];
                self.times[i] = from + shares / turns * (self.times[i + on] - from);
            }
        }
    }
}
