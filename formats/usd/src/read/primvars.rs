//! Normals, tangents, UVs and colours.

use glam::{Vec2, Vec3, Vec4};
use rigline_scene::{Attribute, Surface};

use super::Reader;
use crate::{kept::Geometry, stage::Prim};

const COLOUR: &str = "primvars:displayColor";
const OPACITY: &str = "primvars:displayOpacity";
/// What exporters call their main UV set, which goes first.
const MAIN_UVS: [&str; 3] = ["st", "st0", "UVMap"];

impl Reader<'_> {
    /// Fills in `surface`, which has its faces. Returns the primvars of its sets. `shows_colours` says that it has no
    /// material, or one that a primvar tints.
    pub fn read_primvars(&mut self, prim: &Prim, shows_colours: bool, surface: &mut Surface) -> Geometry {
        let is_primvar = |name: &&str| !name.ends_with(":indices") && !name.starts_with("skel:");
        let mut names: Vec<&str> = prim.properties.iter().filter_map(|name| name.strip_prefix("primvars:")).collect();
        names.retain(is_primvar);
        names.sort_by_key(|&name| (!MAIN_UVS.contains(&name) && name != "displayColor", name.len(), name));
        let normals = if prim.has("primvars:normals") { "primvars:normals" } else { "normals" };
        surface.normals = self.primvar(prim, normals, surface, |n| Vec3::new(n[0], n[1], n[2]));

        let mut geometry = Geometry::default();
        for name in names {
            let full = &format!("primvars:{name}");
            let type_name = prim.metadata_text(full, "typeName").unwrap_or_default();
            let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| type_name.starts_with(prefix));
            match name {
                "normals" | "displayOpacity" | "rigline:dualQuaternionShare" => {}
                // One colour for a whole mesh only stands in for its material.
                "displayColor"
                    if !shows_colours
                        && prim.metadata_text(full, "interpolation").is_none_or(|how| how == "constant") => {}
                "tangents" if is(&["float4"]) => {
                    surface.tangents = self.primvar(prim, full, surface, Vec4::from_array);
                }
                _ if is(&["texCoord", "float2[]"]) => {
                    let set = self.primvar(prim, full, surface, |uv| Vec2::new(uv[0], 1.0 - uv[1]));
                    geometry.uv_sets.extend(set.is_some().then(|| name.to_owned()));
                    surface.uv_sets.extend(set);
                }
                _ if is(&["color"]) => {
                    let mut set = self.primvar(prim, full, surface, Vec4::from_array);
                    if let Some(colours) = set.as_mut().filter(|_| full == COLOUR) {
                        self.add_opacity(prim, surface, colours);
                    }
                    geometry.colour_sets.extend(set.is_some().then(|| name.to_owned()));
                    surface.colour_sets.extend(set);
                }
                _ => {}
            }
        }
        // The first set is the one that shows where there is no material, and in USD only `displayColor` does.
        let has_material = self.prims.inherited_target(prim, "material:binding").is_some();
        if shows_colours && !has_material && geometry.colour_sets.first().is_some_and(|first| first != "displayColor") {
            geometry.colour_sets.insert(0, "displayColor".to_owned());
            surface.colour_sets.insert(0, Attribute::per_vertex(vec![Vec4::ONE; surface.positions.len()]));
        }
        geometry
    }

    fn add_opacity(&mut self, prim: &Prim, surface: &Surface, colours: &mut Attribute<Vec4>) {
        let Some(opacity) = self.primvar(prim, OPACITY, surface, |opacity| opacity[0]) else { return };
        if opacity.by_corner == colours.by_corner && opacity.values.len() == colours.values.len() {
            colours.values.iter_mut().zip(opacity.values).for_each(|(colour, opacity)| colour.w = opacity);
        } else if opacity.values.iter().any(|&opacity| opacity != 1.0) {
            let corners = 0..surface.corners.len();
            let colour =
                |c| colours.values[colours.index(surface, c)].with_w(opacity.values[opacity.index(surface, c)]);
            colours.values = corners.clone().map(colour).collect();
            colours.by_corner = Some(corners.map(|corner| corner as u32).collect());
        }
    }

    /// `item` gets an item's numbers, padded with ones.
    fn primvar<T: Copy>(
        &mut self,
        prim: &Prim,
        name: &str,
        surface: &Surface,
        item: impl Fn([f32; 4]) -> T,
    ) -> Option<Attribute<T>> {
        let value = prim.value(name).filter(|value| !value.numbers().is_empty())?;
        let padded = |numbers: &[f64]| std::array::from_fn(|i| numbers.get(i).map_or(1.0, |&number| number as f32));
        let values: Vec<T> = value.numbers().chunks(value.width()).map(|numbers| item(padded(numbers))).collect();
        let indices = prim.value(&format!("{name}:indices")).filter(|indices| !indices.numbers().is_empty());
        let indices = indices.map_or_else(|| (0..values.len() as u32).collect(), |list| list.indices().collect());
        let usual = if name == "normals" { "vertex" } else { "constant" };
        let interpolation = prim.metadata_text(name, "interpolation");
        let Some(mut set) = spread(values, indices, interpolation.as_deref().unwrap_or(usual), surface) else {
            self.notes
                .add("a primvar whose size does not fit its mesh is not read", &format!("{}.{name}", prim.name()));
            return None;
        };
        let name = name.trim_start_matches("primvars:");
        let recorded = self.records[prim.index].sets.get(name).map(String::as_str);
        set.name = recorded.unwrap_or(if matches!(name, "normals" | "tangents") { "" } else { name }).to_owned();
        Some(set)
    }
}

/// `indices` has an index into `values` for each of the things that `interpolation` counts.
fn spread<T: Copy>(values: Vec<T>, indices: Vec<u32>, interpolation: &str, surface: &Surface) -> Option<Attribute<T>> {
    let (count, vertices) = (indices.len(), surface.positions.len());
    let by_corner = match interpolation {
        _ if indices.iter().any(|&index| index as usize >= values.len()) => return None,
        "vertex" | "varying" if count == vertices => {
            return Some(Attribute::per_vertex(indices.iter().map(|&index| values[index as usize]).collect()));
        }
        "constant" if count == 1 => return Some(Attribute::per_vertex(vec![values[indices[0] as usize]; vertices])),
        "uniform" if count == surface.face_count() => {
            surface.faces().zip(indices).flat_map(|(corners, index)| corners.map(move |_| index)).collect()
        }
        "faceVarying" if count == surface.corners.len() => indices,
        _ => return None,
    };
    Some(Attribute { name: String::new(), values, by_corner: Some(by_corner) })
}
