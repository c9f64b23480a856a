//! A grid of palette colours, and the few tools that pixel art needs.

use super::palette::{CLEAR, Ink, shaded};
use crate::kit::{Vec2, noise, vec2};

/// A picture. Whatever is drawn past its edges is lost.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Canvas {
    pub width: i32,
    pub height: i32,
    inks: Vec<Ink>,
}

impl Canvas {
    /// A clear picture.
    pub fn new(width: i32, height: i32) -> Self {
        Self::painted(width, height, |_, _| CLEAR)
    }

    /// A picture of `paint`.
    pub fn painted(width: i32, height: i32, mut paint: impl FnMut(i32, i32) -> Ink) -> Self {
        let mut inks = Vec::with_capacity((width * height) as usize);
        (0..height).for_each(|y| inks.extend((0..width).map(|x| paint(x, y))));
        Self { width, height, inks }
    }

    /// A picture typed as rows of letters, with spaces between the rows. A letter that is not in `key` is clear.
    pub fn typed(rows: &str, key: &[(u8, Ink)]) -> Self {
        let rows: Vec<_> = rows.split_whitespace().map(str::as_bytes).collect();
        Self::painted(rows[0].len() as i32, rows.len() as i32, |x, y| {
            key.iter().find(|entry| entry.0 == rows[y as usize][x as usize]).map_or(CLEAR, |entry| entry.1)
        })
    }

    /// Pictures in cells of one size, `columns` to a row, each standing in the middle of its cell's bottom edge.
    pub fn sheet(pictures: &[Self], columns: i32, [width, height]: [i32; 2]) -> Self {
        let mut sheet = Self::new(columns * width, (pictures.len() as i32 + columns - 1) / columns * height);
        for (index, picture) in (0..).zip(pictures) {
            sheet.stand(picture, index % columns * width + width / 2, (index / columns + 1) * height);
        }
        sheet
    }

    fn index(&self, x: i32, y: i32) -> Option<usize> {
        ((0..self.width).contains(&x) && (0..self.height).contains(&y)).then(|| (y * self.width + x) as usize)
    }

    /// The colour of a pixel.
    pub fn get(&self, x: i32, y: i32) -> Ink {
        self.index(x, y).map_or(CLEAR, |index| self.inks[index])
    }

    /// Colours a pixel, unless `ink` is clear.
    pub fn set(&mut self, x: i32, y: i32, ink: Ink) {
        if let Some(index) = self.index(x, y).filter(|_| ink != CLEAR) {
            self.inks[index] = ink;
        }
    }

    /// Paints a rectangle. `paint` counts from the rectangle's own corner.
    pub fn paint(&mut self, [left, top, width, height]: [i32; 4], paint: impl Fn(i32, i32) -> Ink) {
        for y in 0..height {
            (0..width).for_each(|x| self.set(left + x, top + y, paint(x, y)));
        }
    }

    /// Fills a rectangle.
    pub fn fill(&mut self, rectangle: [i32; 4], ink: Ink) {
        self.paint(rectangle, |_, _| ink);
    }

    /// Puts a rectangle in shade.
    pub fn shade(&mut self, [left, top, width, height]: [i32; 4]) {
        for y in top..top + height {
            (left..left + width).for_each(|x| self.set(x, y, shaded(self.get(x, y))));
        }
    }

    /// Draws `picture` with its top left corner at a pixel.
    pub fn paste(&mut self, picture: &Self, left: i32, top: i32) {
        self.paint([left, top, picture.width, picture.height], |x, y| picture.get(x, y));
    }

    /// Draws `picture` with the middle of its bottom edge at a point.
    pub fn stand(&mut self, picture: &Self, x: i32, y: i32) {
        self.paste(picture, x - picture.width / 2, y - picture.height);
    }

    /// Itself with a line round it, which makes it a pixel larger on each side.
    pub fn outlined(&self, line: Ink) -> Self {
        Self::painted(self.width + 2, self.height + 2, |x, y| {
            let beside =
                || [(0, 1), (2, 1), (1, 0), (1, 2)].iter().any(|(i, j)| self.get(x - i, y - j) != CLEAR);
            match self.get(x - 1, y - 1) {
                CLEAR if beside() => line,
                ink => ink,
            }
        })
    }

    /// Its mirror image.
    pub fn flipped(&self) -> Self {
        Self::painted(self.width, self.height, |x, y| self.get(self.width - 1 - x, y))
    }

    /// It as a PNG file.
    pub fn png(&self) -> Vec<u8> {
        let rgba = self.inks.iter().map(|&ink| (ink << 8 | if ink == CLEAR { 0 } else { 255 }).to_be_bytes());
        crate::pictures::encode(
            self.width as u32,
            self.height as u32,
            rgba.collect::<Vec<_>>().as_flattened(),
        )
    }
}

/// The middle of a pixel.
pub fn middle(x: i32, y: i32) -> Vec2 {
    vec2(x as f32, y as f32) + 0.5
}

/// A number from 0 to 99 that is always the same for one cell of a grid.
pub fn lot(column: i32, row: i32, seed: u32) -> i32 {
    (noise(column as f32, row as f32, seed) * 49.9 + 50.0) as i32
}
