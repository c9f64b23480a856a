/// A scene that cannot be baked, or a file that cannot be read as a bake.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a model that cannot be drawn either.
    #[error(transparent)]
    Data(#[from] kagee_data::Error),
    /// An object that lies beyond the reach of 32-bit numbers. Holds its index in the input.
    #[error("object {0} cannot be baked, as it reaches more than a million kilometres or is not a number")]
    OutOfRange(usize),
    /// More geometry than the baker takes.
    #[error(
        "the still objects have {count} {what} and the baker takes at most {limit}; \
         give small scattered things `casts = \"none\"` and `receives = \"none\"`"
    )]
    TooLarge {
        /// Triangles, vertices or parts.
        what: &'static str,
        /// How many there are.
        count: usize,
        /// How many there may be.
        limit: usize,
    },
    /// A file of some other kind.
    #[error("this is not a file of baked light; run `kagee bake` to make one")]
    NotABake,
    /// A file in a format that this release does not know. Holds its version.
    #[error(
        "this baked light has format version {0}, from a newer kagee; update kagee, or run `kagee bake` again"
    )]
    NewerVersion(u32),
    /// A file that was cut short or changed. Holds what is wrong with it.
    #[error("this baked light is damaged ({0}); run `kagee bake` again")]
    Damaged(&'static str),
}
