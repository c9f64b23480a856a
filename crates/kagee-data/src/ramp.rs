use crate::{Color, Error, ImageRef};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

/// The light that a toon surface gets, from facing away from the sun (0) to facing it (1).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub enum Ramp {
    /// Each colour holds from its position until the next one's. The first also holds before it.
    Stops(Vec<(f32, Color)>),
    /// An sRGB image, read along its middle row. Each pixel is a band.
    Image(ImageRef),
}

impl Default for Ramp {
    /// A cool shade, a narrow warm half tone, and full light. The shade is the default shadow
    /// colour, so a cast shadow runs into a dark side without a step.
    fn default() -> Self {
        let shade = crate::Shadows::default().color;
        Self::Stops(vec![(0.0, shade), (0.44, Color::srgb(0xdf, 0xd6, 0xe4)), (0.53, Color::WHITE)])
    }
}

impl Ramp {
    /// The ramp as stops in rising order, no two neighbours alike.
    pub fn stops(&self) -> Result<Vec<(f32, Color)>, Error> {
        let mut stops = match self {
            Self::Stops(stops) => stops.clone(),
            Self::Image(image) => {
                let image = image.loaded()?;
                let stop =
                    |x| (x as f32 / image.width() as f32, Color::srgba(image.pixel(x, image.height() / 2)));
                (0..image.width()).map(stop).collect()
            }
        };
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        stops.dedup_by_key(|stop| stop.1);
        Ok(stops)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self::Stops(stops) = self else { return Ok(()) };
        let positions = || stops.iter().map(|stop| stop.0);
        if stops.is_empty() || !positions().all(|position| (0.0..=1.0).contains(&position)) {
            let expected = "one or more stops, each at a position from 0 to 1";
            return Err(Error::invalid_value("ramp", expected, Vec::from_iter(positions())));
        }
        Ok(())
    }
}

impl<const N: usize> From<[(f32, Color); N]> for Ramp {
    fn from(stops: [(f32, Color); N]) -> Self {
        Self::Stops(stops.into())
    }
}
