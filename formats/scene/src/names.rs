//! Names for formats that allow no duplicates, and for files.

use std::collections::HashMap;

/// File systems allow a name 255 bytes, and an asset's own name may need some.
const MOST_NAME_BYTES: usize = 100;

/// A name that every file system allows, and that means nothing special in a reference to the file.
pub fn portable_name(wanted: &str, otherwise: &str) -> String {
    // Unlike `is_alphanumeric`, this keeps the marks that many scripts are written with.
    let mut name = wanted.replace(|c: char| !unicode_ident::is_xid_continue(c) && !"-. ()+".contains(c), "_");
    name.truncate(name.floor_char_boundary(MOST_NAME_BYTES));
    let name = name.trim_matches(['.', ' ']);
    let (base, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
    match base {
        "" => otherwise.to_owned(),
        _ if is_windows_device(base.trim_end()) => format!("{base}_{rest}"),
        _ => name.to_owned(),
    }
}

/// Windows takes these for devices, in any folder and with any extension.
fn is_windows_device(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    matches!(
        name.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// Hands out each name once. A repeat gains a number: `arm`, `arm_1`, `arm_2`.
#[derive(Debug, Default)]
pub struct UniqueNames {
    /// For each name given out, the last number tried after it.
    taken: HashMap<String, usize>,
}

impl UniqueNames {
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(wanted.to_owned()).or_default();
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        self.taken.insert(name.clone(), 0);
        name
    }

    /// The same for files, where names that differ only in case are one on Windows and macOS.
    pub fn claim_in_any_case(&mut self, wanted: &str) -> String {
        let lower = wanted.to_lowercase();
        format!("{wanted}{}", &self.claim(&lower)[lower.len()..])
    }
}
