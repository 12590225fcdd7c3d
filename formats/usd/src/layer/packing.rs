//! The two compressions of usdc: LZ4 blocks, and integers as differences of one, two or four bytes.

/// LZ4 cannot do better than this.
const MOST_RATIO: usize = 255;

/// Appends the block's length, a zero for "one chunk", and the compressed bytes.
pub fn put_block(out: &mut Vec<u8>, bytes: &[u8]) {
    let compressed = lz4_flex::block::compress(bytes);
    out.extend((compressed.len() as u64 + 1).to_le_bytes());
    out.push(0);
    out.extend(compressed);
}

/// The content of a block, if it is sound and no longer than `most`.
pub fn inflate(block: &[u8], most: usize) -> Option<Vec<u8>> {
    let compressed = block.strip_prefix(&[0])?;
    let mut content = vec![0; most.min(compressed.len() * MOST_RATIO)];
    let length = lz4_flex::block::decompress_into(compressed, &mut content).ok()?;
    content.truncate(length);
    Some(content)
}

/// Appends a block of: the usual difference, two bits an integer for the size of its difference, and the differences.
pub fn put_integers(out: &mut Vec<u8>, integers: &[i32]) {
    let before = |index: usize| index.checked_sub(1).map_or(0, |before| integers[before]);
    let differences = || (0..integers.len()).map(|index| integers[index].wrapping_sub(before(index)));
    // A majority vote: it finds the commonest difference whenever that is most of them, and any other is still right.
    let vote = |(leader, lead), next| if lead == 0 || next == leader { (next, lead + 1) } else { (leader, lead - 1) };
    let usual = differences().fold((0, 0usize), vote).0;
    let mut bytes = usual.to_le_bytes().to_vec();
    bytes.resize(4 + integers.len().div_ceil(4), 0);
    for (index, difference) in differences().enumerate().filter(|(_, difference)| *difference != usual) {
        let code = 1 + u8::from(i8::try_from(difference).is_err()) + u8::from(i16::try_from(difference).is_err());
        bytes[4 + index / 4] |= code << (index % 4 * 2);
        bytes.extend(&difference.to_le_bytes()[..1 << (code - 1)]);
    }
    put_block(out, if integers.is_empty() { &[] } else { &bytes });
}

pub fn decode_integers(bytes: &[u8], count: usize) -> Option<Vec<i32>> {
    if count == 0 {
        return Some(Vec::new());
    }
    let (usual, rest) = bytes.split_first_chunk()?;
    let (codes, mut rest) = rest.split_at_checked(count.div_ceil(4))?;
    let mut value = 0i32;
    let next = |index: usize| {
        value = value.wrapping_add(match codes[index / 4] >> (index % 4 * 2) & 3 {
            0 => i32::from_le_bytes(*usual),
            1 => i8::from_le_bytes(rest.split_off(..1)?.try_into().ok()?).into(),
            2 => i16::from_le_bytes(rest.split_off(..2)?.try_into().ok()?).into(),
            _ => i32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?),
        });
        Some(value)
    };
    (0..count).map(next).collect()
}
