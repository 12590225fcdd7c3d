//! Materials as networks of UsdPreviewSurface, and their images as files.

use glam::{DVec3, DVec4};
use rigline_scene::{
    AlphaMode, Material, SideFile, Texture, TextureSlot, UniqueNames, UvTransform, Wrap, portable_name,
};

use super::{Writer, mesh::uv_name};
use crate::{
    Encoding,
    layer::{Prim, Type, Value},
};

/// The kinds of image that the usdz format allows.
const PACKABLE: [&str; 5] = ["png", "jpg", "jpeg", "exr", "avif"];

/// One input of a surface.
struct Input<'a> {
    name: &'static str,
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
        Input { name, kind, factor, texture, output: if kind.width == 3 { "rgb" } else { channel.unwrap_or("r") } }
    };
    let is_opaque = material.alpha == AlphaMode::Opaque;
    let alpha = (!is_opaque).then_some(DVec3::splat(material.base_colour.w));
    let mut opacity = input("opacity", Type::FLOAT, alpha, TextureSlot::Opacity);
    let base = material.textures.get(&TextureSlot::BaseColour);
    let is_in_base = |own: &Texture| own.channel.is_none() && base.is_some_and(|base| base.image == own.image);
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
        let (assets, files) = self.name_images(folder, encoding);
        if !scene.materials.is_empty() {
            let scope = self.names.claim(&self.top, "Materials");
            self.root.define(&scope, "Scope");
            let names = scene.materials.iter().map(|one| if one.name.is_empty() { "material" } else { &one.name });
            self.materials = self.names.claim_all(&scope, &names.collect::<Vec<_>>());
        }
        for (material, path) in scene.materials.iter().zip(self.materials.clone()) {
            Network { root: &mut self.root, path: &path, assets: &assets }.write(material);
            self.keep_name(&path, &material.name);
            self.record(&path).properties = material.properties.clone();
        }
        files
    }

    /// The asset path of each image, and the files of those that materials use.
    fn name_images(&mut self, folder: &str, encoding: Encoding) -> (Vec<String>, Vec<SideFile>) {
        let mut is_used = vec![false; self.scene.images.len()];
        let textures = self.scene.materials.iter().flat_map(|material| material.textures.values());
        textures.for_each(|texture| is_used[texture.image] = true);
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

    fn write(&mut self, material: &Material) {
        self.surface();
        let surface = self.output("Surface", "surface", Type::TOKEN);
        self.root.define(self.path, "Material").connect("outputs:surface", Type::TOKEN, surface);
        if let AlphaMode::Mask { cutoff } = material.alpha {
            self.surface().set("inputs:opacityThreshold", Type::FLOAT.numbers([cutoff]));
        }
        let base = material.textures.get(&TextureSlot::BaseColour);
        for input in inputs(material) {
            let name = format!("inputs:{}", input.name);
            let Some(texture) = input.texture else {
                let numbers = input.factor.map(|factor| factor.to_array().into_iter().take(input.kind.width));
                numbers.into_iter().for_each(|numbers| _ = self.surface().set(&name, input.kind.numbers(numbers)));
                continue;
            };
            // The base colour and its alpha come from one shader.
            let is_base = base.is_some_and(|base| std::ptr::eq(base, texture));
            let shader = format!("{}Texture", if is_base { "diffuseColor" } else { input.name });
            let scale = input.factor.map_or(DVec4::ONE, |f| f.extend(if input.output == "a" { f.x } else { 1.0 }));
            if !(is_base && input.output == "a") {
                self.texture(&shader, texture, input.kind, if is_base { material.base_colour } else { scale });
            }
            let source =
                self.output(&shader, input.output, if input.kind.width == 3 { Type::FLOAT3 } else { Type::FLOAT });
            self.surface().connect(&name, input.kind, source);
        }
    }

    /// `kind` is that of the input which it feeds.
    fn texture(&mut self, name: &str, texture: &Texture, kind: Type, scale: DVec4) {
        let reader = format!("{name}Coordinates");
        let primvar = Type::STRING.texts([uv_name(texture.uv_set)]);
        self.shader(&reader, "UsdPrimvarReader_float2").set("inputs:varname", primvar);
        let mut coordinates = self.output(&reader, "result", Type::FLOAT2);
        if let Some(transform) = texture.transform {
            coordinates = self.uv_transform(&format!("{name}Transform"), transform, coordinates);
        }
        let file = Type::ASSET.texts([&self.assets[texture.image]]);
        let prim = self.shader(name, "UsdUVTexture");
        prim.set("inputs:file", file);
        prim.connect("inputs:st", Type::FLOAT2, coordinates);
        prim.set("inputs:sourceColorSpace", Value::token(if kind == Type::RGB { "sRGB" } else { "raw" }));
        for (name, wrap) in ["inputs:wrapS", "inputs:wrapT"].into_iter().zip(texture.wrap) {
            let token = match wrap {
                Wrap::Repeat => "repeat",
                Wrap::Clamp => "clamp",
                Wrap::Mirror => "mirror",
            };
            prim.set(name, Value::token(token));
        }
        if kind == Type::NORMAL {
            prim.set("inputs:scale", Type::FLOAT4.numbers([2, 2, 2, 1]));
            prim.set("inputs:bias", Type::FLOAT4.numbers([-1, -1, -1, 0]));
        } else if scale != DVec4::ONE {
            prim.set("inputs:scale", Type::FLOAT4.numbers(scale.to_array()));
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
