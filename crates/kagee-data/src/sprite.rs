//! Sprites: frames of pixel art, and the tags that play them.

use crate::animation::{Channel, Clip, Interpolation, Keys};
use crate::{Error, Image, ImageRef, Material, Model, Shape, error::require};
use glam::{IVec2, UVec2, Vec2};
use std::sync::Arc;

/// A rectangle of an image: one frame of a sprite, or one tile.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The sheet that it is cut from, in sRGB.
    pub image: Arc<Image>,
    /// Its top left corner in the sheet.
    pub corner: UVec2,
    /// Its size in the sheet.
    pub size: UVec2,
    /// Where that rectangle lies in the whole frame, if clear borders were trimmed off.
    pub offset: IVec2,
    /// The size of the whole frame, which the pivot is measured in.
    pub whole: UVec2,
    /// How long it shows, in seconds.
    pub duration: f32,
    /// The pivot that its atlas gives it, as fractions of `whole` from the bottom left corner.
    pub pivot: Option<Vec2>,
}

impl Frame {
    /// The pivot of a frame that has none, and whose object gives none: its bottom centre.
    pub const DEFAULT_PIVOT: Vec2 = Vec2::new(0.5, 0.0);

    /// An untrimmed rectangle of `image` that shows for a tenth of a second.
    pub fn new(image: Arc<Image>, corner: UVec2, size: UVec2) -> Self {
        Self { image, corner, size, offset: IVec2::ZERO, whole: size, duration: 0.1, pivot: None }
    }

    /// The pivot that it is drawn about. `object_pivot` is the object's `pivot` key, which wins over its own.
    pub fn get_pivot(&self, object_pivot: Option<Vec2>) -> Vec2 {
        object_pivot.or(self.pivot).unwrap_or(Self::DEFAULT_PIVOT)
    }

    /// All of `image`.
    pub fn whole(image: Arc<Image>) -> Self {
        let size = UVec2::new(image.width(), image.height());
        Self::new(image, UVec2::ZERO, size)
    }

    /// `image` cut into columns and rows, in reading order. It gets no more of either than it has pixels.
    pub fn grid(image: &Arc<Image>, grid: UVec2) -> Vec<Self> {
        let whole = UVec2::new(image.width(), image.height());
        let grid = grid.min(whole);
        let frame = |index: u32| {
            Self::new(image.clone(), UVec2::new(index % grid.x, index / grid.x) * whole / grid, whole / grid)
        };
        (0..grid.element_product()).map(frame).collect()
    }

    /// Finds a `key` that asks for more columns or rows than `image`, once it is loaded, has pixels.
    pub(crate) fn check_grid(image: Option<&ImageRef>, grid: UVec2, key: &'static str) -> Result<(), Error> {
        let Some(ImageRef::Loaded(image)) = image else { return Ok(()) };
        require(grid.x <= image.width() && grid.y <= image.height(), key, "no more than the image has pixels")
    }

    /// The alpha of a texel, counted from the corner of its rectangle.
    pub(crate) fn alpha(&self, x: u32, y: u32) -> u8 {
        self.image.pixel(self.corner.x + x, self.corner.y + y)[3]
    }

    /// Finds a rectangle that is not inside its sheet, or a time that is not one.
    pub fn check(&self) -> Result<(), Error> {
        let sheet = UVec2::new(self.image.width(), self.image.height());
        require(self.corner.saturating_add(self.size).cmple(sheet).all(), "frame", "inside its sheet")?;
        require(self.pivot.is_none_or(Vec2::is_finite), "pivot", "two finite numbers")?;
        crate::error::require_size(self.duration, "duration")
    }
}

/// A named run of frames, which `animation` plays as it does a model's clip.
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    /// Its name.
    pub name: String,
    /// The frames of one loop, in the order shown. A ping-pong tag lists the way back too.
    pub frames: Vec<usize>,
    /// Frames a second. With none, each frame shows for its own `duration`.
    pub fps: Option<f32>,
}

impl Tag {
    pub(crate) fn check(&self, frames: usize) -> Result<(), Error> {
        require(self.fps.is_none_or(|fps| fps.is_finite() && fps > 0.0), "fps", "a number above 0")?;
        let problem = match self.frames.iter().max() {
            None => "has no frames".to_owned(),
            Some(&last) if last >= frames => {
                format!("shows frame {last}, but the frames run from 0 to {}", frames.saturating_sub(1))
            }
            Some(_) => return Ok(()),
        };
        Err(Error::Model(format!("the tag {:?} {problem}", self.name)))
    }
}

/// A named rectangle that an artist marks on a sprite: a hit box, a hand, or a panel that stretches.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    /// Its name.
    pub name: String,
    /// The text that the artist gave it, or nothing.
    pub data: String,
    /// Where it is, by rising frame. Each key holds until the next.
    pub keys: Vec<SliceKey>,
}

/// A slice's place, in pixels right and down from the top left corner of the whole frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SliceKey {
    /// The first frame that it holds for.
    pub frame: usize,
    /// Its top left corner.
    pub corner: IVec2,
    /// Its width and height.
    pub size: UVec2,
    /// The corner and size of the middle of its nine patches, from its own corner.
    pub centre: Option<(IVec2, UVec2)>,
    /// Its pivot, from its own corner.
    pub pivot: Option<IVec2>,
}

/// A picture, or several that take turns. It becomes a [`Model`] to be spawned.
#[derive(Clone, Debug, Default)]
pub struct Sprite {
    /// One or more.
    pub frames: Vec<Frame>,
    /// The name of each frame in its atlas. Empty if the frames have no names.
    pub frame_names: Vec<String>,
    /// Its animations.
    pub tags: Vec<Tag>,
    /// The rectangles marked on it.
    pub slices: Vec<Slice>,
    /// What its file has that was skipped or guessed, each with the file's name and the cause.
    pub notices: Vec<String>,
}

impl<T: Into<Arc<Image>>> From<T> for Sprite {
    fn from(image: T) -> Self {
        Self { frames: vec![Frame::whole(image.into())], ..Self::default() }
    }
}

impl Sprite {
    /// The default of `pixels_per_unit`.
    pub const PIXELS_PER_UNIT: f32 = 16.0;
    /// The most frames in a sprite.
    pub const MAX_FRAMES: usize = 1 << 16;
    /// The most frames that a sprite's tags may list in total.
    pub const MAX_TAGGED_FRAMES: usize = 1 << 22;
    /// The clip that plays every frame in turn, unless a tag has this name.
    pub const EVERY_FRAME: &str = "all";

    /// Where the slice called `name` is in a frame, if it shows there.
    pub fn slice(&self, name: &str, frame: usize) -> Result<Option<&SliceKey>, Error> {
        let slice = crate::model::find("slice", name, self.slices.iter().map(|slice| slice.name.as_str()))?;
        let key = self.slices[slice].keys.iter().rfind(|key| key.frame <= frame);
        Ok(key.filter(|key| key.size != UVec2::ZERO))
    }

    /// A model with one node, whose clips are the tags. They set the node's first weight to one more
    /// than the frame's index, so the one player serves sprites too.
    pub fn into_model(self) -> Result<Model, Error> {
        require((1..=Self::MAX_FRAMES).contains(&self.frames.len()), "sprite", "from 1 to 65,536 frames")?;
        self.frames.iter().try_for_each(Frame::check)?;
        let clip = |tag: &Tag| {
            tag.check(self.frames.len())?;
            let (mut times, mut time) = (vec![0.0], 0.0f64);
            for &frame in &tag.frames {
                time += f64::from(tag.fps.map_or(self.frames[frame].duration, f32::recip).max(1e-4));
                times.push(time as f32);
            }
            let shown = tag.frames.iter().chain(tag.frames.last()).map(|&frame| frame as f32 + 1.0);
            let channel = Channel {
                node: 0,
                interpolation: Interpolation::Step,
                times,
                keys: Keys::Weights(shown.collect()),
            };
            Clip::new(&tag.name, &[channel]).map(Arc::new)
        };
        let unnamed = self.frames.len() > 1 && self.tags.iter().all(|tag| tag.name != Self::EVERY_FRAME);
        let every = unnamed.then(|| Tag {
            name: Self::EVERY_FRAME.to_owned(),
            frames: (0..self.frames.len()).collect(),
            fps: None,
        });
        let clips = self.tags.iter().chain(&every).map(clip).collect::<Result<_, _>>()?;
        let mut model = Self::card();
        model.nodes[0].weights = vec![0.0];
        Ok(Model { clips, notices: self.notices.clone(), sprite: Some(Arc::new(self)), ..model })
    }

    /// The square that sprites and tiles are drawn on. They all share it, and so can share a draw.
    pub(crate) fn card() -> Model {
        static CARD: std::sync::LazyLock<Model> = std::sync::LazyLock::new(|| {
            Model::of_mesh(Shape::Quad.mesh(), Material::default().double_sided(true))
        });
        CARD.clone()
    }
}
