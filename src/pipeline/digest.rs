//! Names for content.

use std::{fmt, fs::File, io, path::Path};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The first half of a BLAKE3 hash. The default stands for "nothing".
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(u128);

impl Digest {
    /// Of a value's JSON.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        Self::of_bytes(&serde_json::to_vec(value).unwrap_or_default())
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
