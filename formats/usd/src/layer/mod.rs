pub mod packing;
pub mod rep;
pub const MAGIC: &[u8] = b"PXR-USDC";
