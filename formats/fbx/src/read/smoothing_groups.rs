//! 3ds Max's smoothing groups: a bit for each group that a face is in. ufbx tells only whether a face is in any, so
//! the numbers are looked up in the file.

use std::collections::HashMap;

use memchr::memmem;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

/// By the `typed_id` of a mesh.
pub type Groups = HashMap<u32, Vec<i32>>;

const NAME: &[u8] = b"Smoothing";

/// Meshes and their lists are in the same order. A mesh whose list is not found is left out.
pub fn find(bytes: &[u8], file: &ufbx::Scene) -> Groups {
    let mut places = memmem::find_iter(bytes, NAME);
    let of_mesh = |mesh: &ufbx::Mesh| {
        let is_smooth = &mesh.face_smoothing;
        let fits = |groups: &Vec<i32>| {
            groups.len() == is_smooth.len() && groups.iter().zip(is_smooth.iter()).all(|(&bits, &is)| bits != 0 || !is)
        };
        let list = |at: usize| match (*bytes.get(at.checked_sub(1)?)?, &bytes[at + NAME.len()..]) {
            (length, rest) if usize::from(length) == NAME.len() && !rest.starts_with(b":") => {
                binary(rest, is_smooth.len())
            }
            (before, [b':', rest @ ..]) if before.is_ascii_whitespace() => text(rest),
            _ => None,
        };
        Some((mesh.element.typed_id, places.by_ref().filter_map(list).find(fits)?))
    };
    file.meshes.into_iter().filter(|mesh| !mesh.face_smoothing.is_empty()).filter_map(of_mesh).collect()
}

/// An array of `count` integers, or as in FBX 6 that many single ones.
fn binary(values: &[u8], count: usize) -> Option<Vec<i32>> {
    let Some(array) = values.strip_prefix(b"i") else {
        let integer = |&[kind, a, b, c, d]: &[u8; 5]| (kind == b'I').then_some(i32::from_le_bytes([a, b, c, d]));
        return Some(values.as_chunks().0.iter().take(count + 1).map_while(integer).collect());
    };
    let word = |index: usize| array.as_chunks().0.get(index).map(|word| u32::from_le_bytes(*word) as usize);
    let stored = array.get(12..)?.get(..word(2)?).filter(|_| word(0) == Some(count))?;
    let plain =
        if word(1)? == 0 { stored.to_vec() } else { decompress_to_vec_zlib_with_limit(stored, count * 4).ok()? };
    Some(plain.as_chunks().0.iter().map(|word| i32::from_le_bytes(*word)).collect())
}

/// `*3 { a: 1,2,4 }`, or as in FBX 6 `1,2,4`.
fn text(values: &[u8]) -> Option<Vec<i32>> {
    let values = match values.trim_ascii_start() {
        counted @ [b'*', ..] => counted.splitn(2, |&byte| byte == b':').nth(1)?,
        bare => bare,
    };
    let end = values.iter().position(|byte| !b"0123456789-, \t\r\n".contains(byte))?;
    // The group with the highest bit may be written with a sign or without.
    let bits = |number: &str| number.trim().parse::<i64>().ok().map(|bits| bits as i32);
    str::from_utf8(&values[..end]).ok()?.split(',').map(bits).collect()
}
