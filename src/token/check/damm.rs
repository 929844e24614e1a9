//! Damm's check digit: `{check}` where only digits can occur.

use super::{Algorithm, Position};

pub(super) const DAMM: Algorithm =
    Algorithm { position: Position::LastToken, ..Algorithm::digit("", compute) };

/// The quasigroup from H. Michael Damm's 2004 thesis.
const STEPS: [[u8; 10]; 10] = [
    [0, 3, 1, 7, 5, 9, 8, 6, 4, 2],
    [7, 0, 9, 2, 1, 5, 4, 8, 6, 3],
    [4, 2, 0, 6, 8, 7, 1, 3, 5, 9],
    [1, 7, 5, 0, 9, 8, 3, 4, 2, 6],
    [6, 1, 2, 3, 0, 4, 5, 9, 7, 8],
    [3, 6, 7, 4, 2, 0, 9, 5, 8, 1],
    [5, 8, 6, 9, 7, 2, 0, 1, 3, 4],
    [8, 9, 4, 5, 3, 6, 2, 0, 1, 7],
    [9, 4, 3, 8, 6, 1, 7, 2, 0, 5],
    [2, 5, 8, 1, 4, 3, 6, 7, 9, 0],
];

/// A state is kept as the position of its field in a row of [`PAIRS`].
const STATE_BITS: u8 = 6;

/// Two steps of [`STEPS`] from every state, by the [index](pair_index) of two digits. A step is then
/// one shift, and no look-up waits for the step before. Twenty single steps take half as long as all the
/// rest of parsing.
static PAIRS: [u64; 256] = {
    let mut pairs = [0; _];
    let mut n = 0;
    while n < 1000 {
        let (first, second, state) = (n / 100, n / 10 % 10, n % 10);
        let next = STEPS[STEPS[state][first] as usize][second];
        pairs[pair_index([b'0' + first as u8, b'0' + second as u8])] |=
            ((next * STATE_BITS) as u64) << (state as u8 * STATE_BITS);
        n += 1;
    }
    pairs
};

/// Different for any two digits. They are loaded one by one, because the processor stalls on a load
/// that spans two tokens that were only just printed.
const fn pair_index([first, second]: [u8; 2]) -> usize {
    (first << 4).wrapping_add(second) as usize
}

fn compute(payload: &[u8]) -> Option<u8> {
    let step = |state: u64, pair: [u8; 2]| PAIRS[pair_index(pair)] >> (state % 64);
    let (head, fours) = payload.as_rchunks();
    // A leading zero leaves the state at 0.
    let state = match *head {
        [a] => step(0, [b'0', a]),
        [a, b] => step(0, [a, b]),
        [a, b, c] => step(step(0, [b'0', a]), [b, c]),
        _ => 0,
    };
    let state = fours.iter().fold(state, |state, &[a, b, c, d]| step(step(state, [a, b]), [c, d]));
    Some((state % 64) as u8 / STATE_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_steps_at_once_agree_with_one_at_a_time() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in (0..=64).cycle().take(6500) {
            let payload: Vec<_> = (0..length).map(|_| rng.u8(b'0'..=b'9')).collect();
            let step = |state: u8, digit: &u8| STEPS[usize::from(state)][usize::from(digit - b'0')];
            assert_eq!(compute(&payload), Some(payload.iter().fold(0, step)));
        }
    }
}
