//! The parts of LDtk's JSON that kagee reads.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Project {
    pub defs: Definitions,
    pub default_grid_size: Option<f32>,
    pub bg_color: Option<String>,
    pub world_layout: Option<WorldLayout>,
    /// Empty in a project with several worlds.
    #[serde(default)]
    pub levels: Vec<Level>,
    #[serde(default)]
    pub worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub identifier: String,
    pub world_layout: Option<WorldLayout>,
    pub levels: Vec<Level>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum WorldLayout {
    Free,
    GridVania,
    LinearHorizontal,
    LinearVertical,
}

#[derive(Deserialize)]
pub(super) struct Definitions {
    pub layers: Vec<LayerDefinition>,
    pub entities: Vec<EntityDefinition>,
    pub tilesets: Vec<TilesetDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub uid: Integer,
    #[serde(default)]
    pub int_grid_values: Vec<IntGridValue>,
    #[serde(default)]
    pub parallax_factor_x: f32,
    #[serde(default)]
    pub parallax_factor_y: f32,
    #[serde(default)]
    pub parallax_scaling: bool,
    #[serde(default)]
    pub tile_pivot_x: f32,
    #[serde(default)]
    pub tile_pivot_y: f32,
}

#[derive(Deserialize)]
pub(super) struct IntGridValue {
    /// Before LDtk 0.8 a value is its index plus 1.
    pub value: Option<Unsigned>,
    pub identifier: Option<String>,
    pub color: HexColor,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EntityDefinition {
    pub uid: Integer,
    pub width: f32,
    pub height: f32,
    pub render_mode: Option<String>,
    pub tile_render_mode: Option<String>,
    pub tile_opacity: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TilesetDefinition {
    pub uid: Integer,
    pub identifier: String,
    /// Null for LDtk's built-in icons.
    pub rel_path: Option<String>,
    pub px_wid: Unsigned,
    pub px_hei: Unsigned,
    pub tile_grid_size: Unsigned,
    pub spacing: Unsigned,
    pub padding: Unsigned,
    #[serde(default)]
    pub enum_tags: Vec<EnumTag>,
    #[serde(default)]
    pub custom_data: Vec<CustomData>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EnumTag {
    pub enum_value_id: String,
    pub tile_ids: Vec<Unsigned>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CustomData {
    pub tile_id: Unsigned,
    pub data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    pub identifier: String,
    pub iid: Option<String>,
    pub world_x: Option<Integer>,
    pub world_y: Option<Integer>,
    pub world_depth: Option<Integer>,
    pub px_wid: Unsigned,
    pub px_hei: Unsigned,
    #[serde(rename = "__bgColor")]
    pub background_color: Option<HexColor>,
    pub bg_rel_path: Option<String>,
    #[serde(rename = "__bgPos")]
    pub background_position: Option<BackgroundPosition>,
    pub external_rel_path: Option<String>,
    #[serde(default)]
    pub field_instances: Vec<Field>,
    /// The topmost first. Null if the level is in a separate file.
    pub layer_instances: Option<Vec<LayerInstance>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BackgroundPosition {
    pub top_left_px: [f32; 2],
    pub scale: [f32; 2],
    pub crop_rect: [f32; 4],
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) enum LayerType {
    IntGrid,
    Entities,
    Tiles,
    AutoLayer,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LayerInstance {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__type")]
    pub layer_type: LayerType,
    #[serde(rename = "__cWid")]
    pub column_count: Unsigned,
    #[serde(rename = "__cHei")]
    pub row_count: Unsigned,
    #[serde(rename = "__gridSize")]
    pub grid_size: Unsigned,
    #[serde(rename = "__opacity")]
    pub opacity: f32,
    #[serde(rename = "__pxTotalOffsetX")]
    pub offset_x: Integer,
    #[serde(rename = "__pxTotalOffsetY")]
    pub offset_y: Integer,
    #[serde(rename = "__tilesetDefUid")]
    pub tileset_uid: Option<Integer>,
    pub layer_def_uid: Integer,
    pub visible: Option<bool>,
    pub int_grid_csv: Option<Vec<Unsigned>>,
    pub auto_layer_tiles: Vec<TileInstance>,
    pub grid_tiles: Vec<TileInstance>,
    pub entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
pub(super) struct TileInstance {
    #[serde(rename = "px")]
    pub position: [Integer; 2],
    #[serde(rename = "src")]
    pub source_position: [Unsigned; 2],
    /// Bit 0 flips it in x, and bit 1 in y.
    #[serde(rename = "f")]
    pub flip_bits: Unsigned,
    #[serde(rename = "a")]
    pub alpha: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entity {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__pivot", default)]
    pub pivot: [f32; 2],
    #[serde(rename = "__tags", default)]
    pub tags: Vec<String>,
    #[serde(rename = "__tile")]
    pub tile: Option<TileRectangle>,
    pub iid: Option<String>,
    pub def_uid: Integer,
    /// The position of its pivot.
    pub px: [f32; 2],
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub field_instances: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TileRectangle {
    pub tileset_uid: Integer,
    pub x: Option<f32>,
    pub y: Option<f32>,
    pub w: Option<f32>,
    pub h: Option<f32>,
    /// Replaces the four members above before LDtk 1.0.
    pub src_rect: Option<[f32; 4]>,
}

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__type")]
    pub type_name: String,
    #[serde(rename = "__value")]
    pub value: Value,
}

/// Any JSON object with `defs` is an LDtk project.
#[derive(Deserialize)]
pub(super) struct ProjectProbe {
    #[serde(rename = "defs")]
    _definitions: IgnoredAny,
}

pub(super) type Integer = WholeNumber<i32>;
pub(super) type Unsigned = WholeNumber<u32>;

/// An integer that may be written with a fraction of zero.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64", bound = "T: TryFrom<i64>")]
pub(super) struct WholeNumber<T>(pub T);

impl<T: TryFrom<i64>> TryFrom<f64> for WholeNumber<T> {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let integer = crate::map::cells::convert_integer(number);
        integer.map(Self).ok_or_else(|| {
            format!("expected an integer that fits {}, got {number}", std::any::type_name::<T>())
        })
    }
}

/// `#rrggbb`, as sRGB bytes.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct HexColor(pub [u8; 4]);

impl TryFrom<String> for HexColor {
    type Error = kagee_data::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        kagee_data::Color::hex(&text).map(|color| Self(color.to_srgba()))
    }
}
