//! Names for content.

use std::{fmt, fs::File, io, path::Path};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

/// The first half of a BLAKE3 hash. The default stands for "nothing".
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(u128);

impl Digest {
    /// Of a value's JSON.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        Self::of_bytes(&serde_json::to_vec(value).unwrap_or_default())
    }

    /// As [`Self::of`], for a value that a later rigline may give more fields. Their order does not count, nor do those
    /// that are null, false or empty.
    pub fn of_settings(value: &impl Serialize) -> Self {
        let mut value = serde_json::to_value(value).unwrap_or_default();
        prune(&mut value);
        value.sort_all_objects();
        Self::of(&value)
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into())
    }

    pub fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32).map(Self)
    }

    /// Enough to tell the takes of one slot apart.
    pub fn short(self) -> String {
        self.to_string()[..10].to_owned()
    }

    pub fn is_nothing(&self) -> bool {
        self.0 == 0
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(u128::from_be_bytes(std::array::from_fn(|index| hash.as_bytes()[index])))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("this is not a content hash"))
    }
}

/// Takes out the fields that are not set, and says whether anything is left.
fn prune(value: &mut Value) -> bool {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| prune(field));
            !fields.is_empty()
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| _ = prune(item));
            !items.is_empty()
        }
        Value::Null | Value::Bool(false) => false,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn settings_keep_their_digest_when_they_gain_fields_that_are_not_set() {
        let today = Digest::of_settings(&json!(["walk", { "seed": 0, "raw": true }]));
        let later = json!(["walk", { "raw": true, "new": { "on": false, "list": [], "limit": null }, "seed": 0 }]);
        assert_eq!(Digest::of_settings(&later), today);
        assert_ne!(Digest::of_settings(&json!(["walk", { "seed": 0, "raw": false }])), today);
    }
}
