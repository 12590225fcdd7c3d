//! Buffer views that meshoptimizer compressed.

use meshoptimizer_rs::{Limits, Workspace, codec};
use rigline_scene::Result;

use crate::{extensions::MESHOPT, json::Element};

/// Removes the extension from a buffer or view, under either of its names.
pub fn take(element: &mut Element) -> Option<Element> {
    MESHOPT.iter().find_map(|name| element.take_extension(name))
}

pub fn decode(mut extension: Element, count: usize, stride: usize, source: &[u8]) -> Result<Vec<u8>> {
    let (mode, filter): (String, Option<String>) = (extension.need("mode")?, extension.take("filter")?);
    let decode = match mode.as_str() {
        "ATTRIBUTES" => codec::decode_vertex_buffer,
        "TRIANGLES" => codec::decode_index_buffer,
        "INDICES" => codec::decode_index_sequence,
        _ => return Err(extension.error(format!("has the unknown meshopt mode `{mode}`"))),
    };
    let unfilter = match filter.as_deref() {
        None | Some("NONE") => |_: &mut [u8], _, _, _: &mut Workspace| Ok(()),
        Some("OCTAHEDRAL") => codec::decode_filter_oct,
        Some("QUATERNION") => codec::decode_filter_quat,
        Some("EXPONENTIAL") => codec::decode_filter_exp,
        Some("COLOR") => codec::decode_filter_color,
        Some(other) => return Err(extension.error(format!("has the unknown meshopt filter `{other}`"))),
    };
    let damaged = |error| extension.error(format!("has damaged meshopt data ({error})"));
    let mut workspace = Workspace::new(Limits::default());
    let mut bytes = decode(count, stride, source, &mut workspace).map_err(damaged)?;
    unfilter(&mut bytes, count, stride, &mut workspace).map_err(damaged)?;
    Ok(bytes)
}
