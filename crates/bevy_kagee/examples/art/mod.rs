//! Serves the art of kagee's demos, which is made by code, in place of an `assets` folder.

use bevy::asset::io::{
    AssetReader, AssetReaderError, AssetSourceBuilder, AssetSourceId, PathStream, Reader, VecReader,
};
use bevy::prelude::*;
use std::path::Path;

/// Add it before `DefaultPlugins`.
pub fn plugin(app: &mut App) {
    app.register_asset_source(AssetSourceId::Default, AssetSourceBuilder::new(|| Box::new(DemoFiles)));
}

struct DemoFiles;

impl AssetReader for DemoFiles {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let (files, _) = kagee_demos::open("village").expect("it is a demo, and they all share one folder");
        let bytes =
            files.read(&path.to_string_lossy()).map_err(|_| AssetReaderError::NotFound(path.into()))?;
        Ok(VecReader::new(bytes.to_vec()))
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        Err::<VecReader, _>(AssetReaderError::NotFound(path.into()))
    }

    async fn read_directory<'a>(&'a self, path: &'a Path) -> Result<Box<PathStream>, AssetReaderError> {
        Err(AssetReaderError::NotFound(path.into()))
    }

    async fn is_directory<'a>(&'a self, _: &'a Path) -> Result<bool, AssetReaderError> {
        Ok(false)
    }
}
