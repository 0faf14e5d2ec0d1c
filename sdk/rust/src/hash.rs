//! A quick hash that is the same in every process. The standard library's may change with the
//! compiler, and is several times slower on a large snapshot.

use std::hash::{Hash, Hasher};

/// Hashes a value, such as a state or its bytes, alike in every process. It is not cryptographic.
pub fn hash<T: Hash + ?Sized>(value: &T) -> u64 {
    let mut hasher = Mixer(0);
    value.hash(&mut hasher);
    hasher.finish()
}

/// 2^64 over the golden ratio. It is odd, so multiplying by it loses nothing.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
const WORD: usize = size_of::<u64>();
/// Words hashed side by side, so that the multiplier is kept busy.
const LANES: usize = 4;

/// Adds a word to a sum. Changing just one of the two always changes the result. With a single
/// round, a flipped sign bit in one word could be cancelled by two flipped bits in the next.
#[inline]
pub(crate) fn mix(sum: u64, word: u64) -> u64 {
    let round = |x: u64| (x ^ (x >> 32)).wrapping_mul(SPREAD);
    round(round(sum.wrapping_add(SPREAD) ^ word).rotate_left(29))
}

/// Reads up to a word of bytes.
#[inline]
fn word(bytes: &[u8]) -> u64 {
    let mut padded = [0; WORD];
    padded[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(padded)
}

struct Mixer(u64);

impl Hasher for Mixer {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let blocks = bytes.chunks_exact(LANES * WORD);
        let rest = blocks.remainder();
        if rest.len() < bytes.len() {
            let mut lanes = [0; LANES];
            for block in blocks {
                for (lane, bytes) in lanes.iter_mut().zip(block.chunks_exact(WORD)) {
                    *lane = mix(*lane, word(bytes));
                }
            }
            self.0 = lanes.into_iter().fold(self.0, mix);
        }
        self.0 = rest.chunks(WORD).map(word).fold(self.0, mix);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::hash;

    #[test]
    fn no_flip_of_one_or_two_bits_goes_unseen() {
        const BYTES: usize = 75; // two blocks, a word and a tail
        let mut seen = HashSet::from([hash(&[0u8; BYTES])]);
        for first in 0..BYTES * 8 {
            for second in first..BYTES * 8 {
                let mut bytes = [0u8; BYTES];
                bytes[first / 8] |= 1 << (first % 8);
                bytes[second / 8] |= 1 << (second % 8);
                assert!(seen.insert(hash(&bytes)), "bits {first} and {second}");
            }
        }
    }

    #[test]
    fn zeros_of_each_length_differ() {
        let sums: HashSet<u64> = (0..100).map(|length| hash(&vec![0u8; length])).collect();
        assert_eq!(sums.len(), 100);
    }
}
