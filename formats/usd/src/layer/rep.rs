//! How usdc refers to a value: flags, a type code, and the value itself or its position in the file.

pub const STRING: u8 = 10;
pub const TOKEN: u8 = 11;
pub const ASSET: u8 = 12;
pub const DICTIONARY: u8 = 31;
pub const TOKEN_LIST_OP: u8 = 32;
pub const STRING_LIST_OP: u8 = 33;
pub const PATH_LIST_OP: u8 = 34;
pub const REFERENCE_LIST_OP: u8 = 35;
pub const PATH_VECTOR: u8 = 40;
pub const TOKEN_VECTOR: u8 = 41;
pub const SPECIFIER: u8 = 42;
pub const VARIABILITY: u8 = 44;
pub const VARIANT_SELECTIONS: u8 = 45;
pub const TIME_SAMPLES: u8 = 46;
pub const PAYLOAD: u8 = 47;
pub const DOUBLE_VECTOR: u8 = 48;
pub const LAYER_OFFSET_VECTOR: u8 = 49;
pub const STRING_VECTOR: u8 = 50;
pub const UNREGISTERED: u8 = 53;
pub const UNREGISTERED_LIST_OP: u8 = 54;
pub const PAYLOAD_LIST_OP: u8 = 55;
pub const TIME_CODE: u8 = 56;
pub const PATH_EXPRESSION: u8 = 57;
pub const RELOCATES: u8 = 58;

const ARRAY: u64 = 1 << 63;
const INLINE: u64 = 1 << 62;
const COMPRESSED: u64 = 1 << 61;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rep(pub u64);

impl Rep {
    pub fn at(code: u8, position: usize) -> Self {
        Self(u64::from(code) << 48 | position as u64)
    }

    pub fn inline(code: u8, bits: u32) -> Self {
        Self(Self::at(code, bits as usize).0 | INLINE)
    }

    pub fn array(self) -> Self {
        Self(self.0 | ARRAY)
    }

    pub fn compressed(self) -> Self {
        Self(self.0 | COMPRESSED)
    }

    pub fn code(self) -> u8 {
        (self.0 >> 48) as u8
    }

    pub fn payload(self) -> usize {
        (self.0 & ((1 << 48) - 1)) as usize
    }

    pub fn is_array(self) -> bool {
        self.0 & ARRAY != 0
    }

    pub fn is_inline(self) -> bool {
        self.0 & INLINE != 0
    }

    pub fn is_compressed(self) -> bool {
        self.0 & COMPRESSED != 0
    }
}
