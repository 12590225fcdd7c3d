//! Materials as networks of UsdPreviewSurface, and their images as files.

use glam::{DVec3, DVec4, Vec4};
use rigline_scene::{
    AlphaMode, Aspect, Levels, Material, Scene, SideFile, Texture, TextureSlot, UniqueNames, UvTransform, Wrap,
    portable_name,
};

use super::{Writer, copies, mesh::uv_name};
use crate::{
    Encoding, kept,
    layer::{Prim, Type, Value},
};

/// The kinds of image that the usdz format allows.
const PACKABLE: [&str; 5] = ["png", "jpg", "jpeg", "exr", "avif"];

/// One input of a surface.
struct Input<'a> {
    name: &'static str,
    slot: TextureSlot,
    kind: Type,
    /// `None` for an input that is written only with a texture.
    factor: Option<DVec3>,
    texture: Option<&'a Texture>,
    /// Of the texture.
    output: &'static str,
}

fn inputs(material: &Material) -> Vec<Input<'_>> {
    let input = |name, kind: Type, factor, slot| {
        let texture = material.textures.get(&slot);
        let channel = texture.and_then(|texture| ["r", "g", "b", "a"].get(texture.channel?).copied());
        Input {
            name,
            slot,
            kind,
            factor,
            texture,
            output: channel.unwrap_or(if kind.width == 3 { "rgb" } else { "r" }),
        }
    };
    let is_opaque = material.is_opaque();
    let alpha = (!is_opaque).then_some(DVec3::splat(material.base_colour.w));
    let mut opacity = input("opacity", Type::FLOAT, alpha, TextureSlot::Opacity);
    let base = material.textures.get(&TextureSlot::BaseColour);
    let is_in_base = |own: &Texture| base.is_some_and(|base| own.is_alpha_of(base));
    if opacity.texture.map_or(!is_opaque, is_in_base) {
        (opacity.texture, opacity.output) = (base, "a");
    }
    vec![
        input("diffuseColor", Type::RGB, Some(material.base_colour.truncate()), TextureSlot::BaseColour),
        opacity,
        input("emissiveColor", Type::RGB, Some(material.emissive), TextureSlot::Emissive),
        input("metallic", Type::FLOAT, Some(DVec3::splat(material.metallic)), TextureSlot::Metallic),
        input("roughness", Type::FLOAT, Some(DVec3::splat(material.roughness)), TextureSlot::Roughness),
        input("normal", Type::NORMAL, None, TextureSlot::Normal),
        input("occlusion", Type::FLOAT, None, TextureSlot::Occlusion),
        input("specularColor", Type::RGB, None, TextureSlot::Specular),
    ]
}

impl Writer<'_> {
    /// Returns the files of the images, which belong in `folder`.
    pub fn write_materials(&mut self, folder: &str, encoding: Encoding) -> Vec<SideFile> {
        let scene = self.scene;
        let files;
        (self.assets, files) = self.name_images(folder, encoding);
        if !scene.materials.is_empty() {
            let scope = self.names.claim(&self.top, "Materials");
            self.root.define(&scope, "Scope");
            let names = scene.materials.iter().map(|one| if one.name.is_empty() { "material" } else { &one.name });
            self.materials = self.names.claim_all(&scope, &names.collect::<Vec<_>>());
        }
        for ((material, path), is_painted) in scene.materials.iter().zip(self.materials.clone()).zip(painted(scene)) {
            self.root.define(&path, "Material");
            if material.remainder.get::<kept::Network>().is_none() {
                // UsdPreviewSurface takes its colour from one source, and multiplies nothing.
                let is_white = material.base_colour.truncate() == DVec3::ONE;
                let can_tint =
                    is_white && material.tint == Some(0) && !material.textures.contains_key(&TextureSlot::BaseColour);
                if is_painted && !can_tint {
                    let message =
                        "vertex colours are kept, but cannot tint a USD material that has a colour of its own";
                    self.notes.add_change(Aspect::Tint, message, &material.name);
                }
                Network { root: &mut self.root, path: &path, assets: &self.assets }
                    .write(material, is_painted && can_tint);
            }
            self.keep_name(&path, &material.name);
            self.record(&path).properties = material.properties.clone();
        }
        files
    }

    /// The asset path of each image, and the files of those that materials use.
    fn name_images(&mut self, folder: &str, encoding: Encoding) -> (Vec<String>, Vec<SideFile>) {
        let mut is_used = vec![false; self.scene.images.len()];
        let textures = self.scene.materials.iter().flat_map(|material| material.textures.values());
        textures.map(|texture| texture.image).chain(copies::images(self.scene)).for_each(|image| is_used[image] = true);
        let (mut assets, mut files, mut taken) = (Vec::new(), Vec::new(), UniqueNames::default());
        for (image, is_used) in self.scene.images.iter().zip(is_used) {
            let (stem, extension) =
                (image.portable_stem(), portable_name(&image.extension().unwrap_or_default(), "bin"));
            // Some file systems ignore case.
            let lower = format!("{extension}.{}", stem.to_lowercase());
            let path = format!("{folder}/{stem}{}.{extension}", &taken.claim(&lower)[lower.len()..]);
            let mut asset = format!("./{path}");
            match &image.bytes {
                _ if !is_used => self.notes.add("images that no material input uses are dropped", &stem),
                None => {
                    asset = image.path.as_deref().unwrap_or(&path).replace('\\', "/").replace(['@', '\n', '\r'], "_");
                    self.notes.add("a texture whose file is missing keeps only its path", &asset);
                }
                Some(bytes) => {
                    if encoding == Encoding::Usdz && !PACKABLE.contains(&extension.as_str()) {
                        self.notes.add("usdz viewers may show only PNG, JPEG, EXR and AVIF images", &path);
                    }
                    files.push(SideFile { path, bytes: bytes.clone() });
                }
            }
            assets.push(asset);
        }
        (assets, files)
    }
}

/// For each material, whether vertex colours tint it anywhere.
fn painted(scene: &Scene) -> Vec<bool> {
    let mut painted = vec![false; scene.materials.len()];
    for surface in scene.meshes.iter().flat_map(|mesh| &mesh.surfaces) {
        let has_colour: Vec<bool> =
            surface.colour_sets.iter().map(|set| set.values.iter().any(|it| *it != Vec4::ONE)).collect();
        let faces = 0..if has_colour.contains(&true) { surface.face_count() } else { 0 };
        for material in faces.filter_map(|face| surface.materials.of(face)) {
            painted[material] |= scene.materials[material].tint.is_some_and(|set| has_colour.get(set) == Some(&true));
        }
    }
    painted
}

/// The prims of one material.
struct Network<'a> {
    root: &'a mut Prim,
    path: &'a str,
    assets: &'a [String],
}

impl Network<'_> {
    fn shader(&mut self, name: &str, id: &str) -> &mut Prim {
        let prim = self.root.define(&format!("{}/{name}", self.path), "Shader");
        if prim.attributes.is_empty() {
            prim.set_uniform("info:id", Value::token(id));
        }
        prim
    }

    fn surface(&mut self) -> &mut Prim {
        self.shader("Surface", "UsdPreviewSurface")
    }

    /// Declares an output of a shader, and returns its path.
    fn output(&mut self, shader: &str, output: &str, kind: Type) -> String {
        let (path, name) = (format!("{}/{shader}", self.path), format!("outputs:{output}"));
        self.root.at(&path).declare(&name, kind);
        format!("{path}.{name}")
    }

    /// With `is_tinted`, its colour is the mesh's `displayColor`.
    fn write(&mut self, material: &Material, is_tinted: bool) {
        self.surface();
        let surface = self.output("Surface", "surface", Type::TOKEN);
        self.root.define(self.path, "Material").connect("outputs:surface", Type::TOKEN, surface);
        if let (AlphaMode::Mask { cutoff }, false) = (material.alpha, material.is_opaque()) {
            self.surface().set("inputs:opacityThreshold", Type::FLOAT.numbers([cutoff]));
        }
        let base = material.textures.get(&TextureSlot::BaseColour);
        for input in inputs(material) {
            let name = format!("inputs:{}", input.name);
            if is_tinted && input.slot == TextureSlot::BaseColour {
                let reader = self.shader("VertexColour", "UsdPrimvarReader_float3");
                reader.set("inputs:varname", Type::STRING.texts(["displayColor"]));
                reader.set("inputs:fallback", Type::FLOAT3.numbers([1; 3]));
                let source = self.output("VertexColour", "result", Type::FLOAT3);
                self.surface().connect(&name, input.kind, source);
                continue;
            }
            let Some(texture) = input.texture else {
                let numbers = input.factor.map(|factor| factor.to_array().into_iter().take(input.kind.width));
                numbers.into_iter().for_each(|numbers| _ = self.surface().set(&name, input.kind.numbers(numbers)));
                continue;
            };
            // The base colour and its alpha come from one shader.
            let is_base = base.is_some_and(|base| std::ptr::eq(base, texture));
            let shader = format!("{}Texture", if is_base { "diffuseColor" } else { input.name });
            let scale = input.factor.map_or(DVec4::ONE, |f| f.extend(if input.output == "a" { f.x } else { 1.0 }));
            if !is_base || input.slot == TextureSlot::BaseColour {
                self.texture(&shader, texture, input.slot, if is_base { material.base_colour } else { scale });
            }
            let source =
                self.output(&shader, input.output, if input.output == "rgb" { Type::FLOAT3 } else { Type::FLOAT });
            self.surface().connect(&name, input.kind, source);
        }
    }

    fn texture(&mut self, name: &str, texture: &Texture, slot: TextureSlot, factor: DVec4) {
        let reader = format!("{name}Coordinates");
        let primvar =
            texture.remainder.get().map_or_else(|| uv_name(texture.uv_set), |kept::Primvar(name)| name.clone());
        self.shader(&reader, "UsdPrimvarReader_float2").set("inputs:varname", Type::STRING.texts([primvar]));
        let mut coordinates = self.output(&reader, "result", Type::FLOAT2);
        if let Some(transform) = texture.transform {
            coordinates = self.uv_transform(&format!("{name}Transform"), transform, coordinates);
        }
        let file = Type::ASSET.texts([&self.assets[texture.image]]);
        let prim = self.shader(name, "UsdUVTexture");
        prim.set("inputs:file", file);
        prim.connect("inputs:st", Type::FLOAT2, coordinates);
        prim.set("inputs:sourceColorSpace", Value::token(if slot.is_colour() { "sRGB" } else { "raw" }));
        for (name, wrap) in ["inputs:wrapS", "inputs:wrapT"].into_iter().zip(texture.wrap) {
            let token = match wrap {
                Wrap::Repeat => "repeat",
                Wrap::Clamp => "clamp",
                Wrap::Mirror => "mirror",
            };
            prim.set(name, Value::token(token));
        }
        let Levels { scale, bias } = texture.levels;
        let (scale, bias) = match slot {
            TextureSlot::Normal => ((scale * 2.0).extend(1.0), (bias * 2.0 - 1.0).extend(0.0)),
            _ if texture.channel == Some(3) => (scale.extend(scale.x) * factor, bias.extend(bias.x) * factor),
            _ => (scale.extend(1.0) * factor, bias.extend(0.0) * factor),
        };
        for (name, value, usual) in [("inputs:scale", scale, DVec4::ONE), ("inputs:bias", bias, DVec4::ZERO)] {
            if value != usual {
                prim.set(name, Type::FLOAT4.numbers(value.to_array()));
            }
        }
    }

    /// Our transform counts V from the top, and USD's from the bottom.
    fn uv_transform(
        &mut self,
        name: &str,
        UvTransform { offset, rotation, scale }: UvTransform,
        source: String,
    ) -> String {
        let prim = self.shader(name, "UsdTransform2d");
        prim.connect("inputs:in", Type::FLOAT2, source);
        prim.set("inputs:rotation", Type::FLOAT.numbers([rotation.to_degrees()]));
        prim.set("inputs:scale", Type::FLOAT2.numbers(scale.to_array()));
        let translation = [offset.x + rotation.sin() * scale.y, 1.0 - rotation.cos() * scale.y - offset.y];
        prim.set("inputs:translation", Type::FLOAT2.numbers(translation));
        self.output(name, "result", Type::FLOAT2)
    }
}
