//! What gear indicators need of a signal, in one pass.

/// The least and greatest value, and the means of x², x⁴, x⁶ and x⁸.
pub fn even_moments(values: &[f64]) -> [f64; 6] {
    const LANES: usize = 4;
    let (mut least, mut most) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let mut sums = [[0.0; LANES]; 4];
    let mut add = |lane: usize, value: f64| {
        least[lane] = if value < least[lane] {
            value
        } else {
            least[lane]
        };
        most[lane] = if value > most[lane] {
            value
        } else {
            most[lane]
        };
        let square = value * value;
        let fourth = square * square;
        sums[0][lane] += square;
        sums[1][lane] += fourth;
        sums[2][lane] += fourth * square;
        sums[3][lane] += fourth * fourth;
    };
    let (whole, rest) = values.as_chunks::<LANES>();
    for chunk in whole {
        (0..LANES).for_each(|lane| add(lane, chunk[lane]));
    }
    rest.iter().for_each(|&value| add(0, value));
    let [m2, m4, m6, m8] = sums.map(|sum| sum.iter().sum::<f64>() / values.len() as f64);
    let least = least.into_iter().fold(f64::INFINITY, f64::min);
    [
        least,
        most.into_iter().fold(f64::NEG_INFINITY, f64::max),
        m2,
        m4,
        m6,
        m8,
    ]
}
