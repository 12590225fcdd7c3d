//! SHA-1 (FIPS 180-4), the only checksum that the hub has of a small file.

const BLOCK: usize = 64;

pub struct Sha1 {
    state: [u32; 5],
    /// Less than a block.
    pending: Vec<u8>,
    length: u64,
}

impl Sha1 {
    pub fn new() -> Self {
        Self { state: [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0], pending: Vec::new(), length: 0 }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        self.pending.extend(bytes);
        let (blocks, rest) = self.pending.as_chunks();
        self.state = blocks.iter().fold(self.state, compress);
        self.pending = rest.to_vec();
    }

    pub fn finish(mut self) -> Vec<u8> {
        let bits = (self.length * 8).to_be_bytes();
        self.update(&[0x80]);
        self.update(&vec![0; (2 * BLOCK - bits.len() - self.pending.len()) % BLOCK]);
        self.update(&bits);
        self.state.into_iter().flat_map(u32::to_be_bytes).collect()
    }
}

fn compress(state: [u32; 5], block: &[u8; BLOCK]) -> [u32; 5] {
    let mut words: Vec<_> = block.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect();
    for at in 16..80 {
        words.push((words[at - 3] ^ words[at - 8] ^ words[at - 14] ^ words[at - 16]).rotate_left(1));
    }
    let mixed = words.into_iter().enumerate().fold(state, |[a, b, c, d, e], (round, word)| {
        let (choice, constant) = match round / 20 {
            0 => ((b & c) | (!b & d), 0x5a827999),
            1 => (b ^ c ^ d, 0x6ed9eba1),
            2 => ((b & c) | (b & d) | (c & d), 0x8f1bbcdc),
            _ => (b ^ c ^ d, 0xca62c1d6),
        };
        let next = [choice, e, constant, word].into_iter().fold(a.rotate_left(5), u32::wrapping_add);
        [next, a, b.rotate_left(30), c, d]
    });
    std::array::from_fn(|at| state[at].wrapping_add(mixed[at]))
}

#[cfg(test)]
mod tests {
    use super::Sha1;

    #[test]
    fn gives_the_standard_digests_however_the_bytes_are_cut() {
        let cases = [
            (String::new(), "da39a3ee5e6b4b0d3255bfef95601890afd80709"),
            ("abc".to_owned(), "a9993e364706816aba3e25717850c26c9cd0d89d"),
            (
                "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq".to_owned(),
                "84983e441c3bd26ebaae4aa1f95129e5e54670f1",
            ),
            ("a".repeat(1_000_000), "34aa973cd4c4daa4f61eeb2bdbad27316534016f"),
        ];
        for (text, digest) in cases {
            for cut in [7, 64, 1000] {
                let mut hasher = Sha1::new();
                text.as_bytes().chunks(cut).for_each(|bytes| hasher.update(bytes));
                assert_eq!(hasher.finish().iter().map(|byte| format!("{byte:02x}")).collect::<String>(), digest);
            }
        }
    }
}
