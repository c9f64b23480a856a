//! Runs kagee's decoders, which read files synchronously, on Bevy's asynchronous asset sources.
//!
//! A decoder runs on its own thread and blocks there for each file, so every file is decoded once and none of Bevy's
//! task pools is blocked. On a target without threads, such as the web, the decoder is rerun until it requests no
//! file that has not been fetched.

use bevy::asset::io::AssetReaderError;
use bevy::asset::{AssetPath, LoadContext, ReadAssetBytesError};
use kagee_assets::{Error, Source};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

type ReadResult = Result<Arc<[u8]>, Error>;

/// Decodes the file at a path of a source, and the files that it names.
pub(super) type Decode<T> = fn(&dyn Source, &str) -> T;

/// A file that a decoder requested.
pub(super) struct Dependency {
    pub path: AssetPath<'static>,
    pub was_readable: bool,
}

/// A source that sends each path to another thread, with the channel for the response.
struct ChannelSource(async_channel::Sender<(String, mpsc::Sender<ReadResult>)>);

impl Source for ChannelSource {
    fn read(&self, path: &str) -> ReadResult {
        let (response_sender, response) = mpsc::channel();
        // If the load was cancelled, the request is dropped together with `response_sender`.
        _ = self.0.try_send((path.to_owned(), response_sender));
        response.recv().unwrap_or_else(|_| Err(Error::missing(path)))
    }
}

/// A source that serves the files fetched so far, and records the paths of cache misses.
struct CachedSource<'a> {
    files: &'a HashMap<String, ReadResult>,
    misses: mpsc::Sender<String>,
}

impl Source for CachedSource<'_> {
    fn read(&self, path: &str) -> ReadResult {
        self.files.get(path).cloned().unwrap_or_else(|| {
            _ = self.misses.send(path.to_owned());
            Err(Error::missing(path))
        })
    }
}

/// Fetches and caches the files of one load.
pub(super) struct SourceAdapter<'a, 'b> {
    context: &'a mut LoadContext<'b>,
    allow_unapproved_paths: bool,
    root_path: String,
    files: HashMap<String, ReadResult>,
}

impl<'a, 'b> SourceAdapter<'a, 'b> {
    /// `bytes` are the contents of the file that `context` is loading.
    pub fn new(context: &'a mut LoadContext<'b>, bytes: Vec<u8>, allow_unapproved_paths: bool) -> Self {
        let root_path = kagee_assets::join("", &context.path().path().to_string_lossy());
        let files = HashMap::from([(root_path.clone(), Ok(bytes.into()))]);
        Self { context, allow_unapproved_paths, root_path, files }
    }

    /// Yields each requested file that has an approved path, except the root.
    pub fn iter_dependencies(&self) -> impl Iterator<Item = Dependency> {
        self.files.iter().filter(|(path, _)| **path != self.root_path).filter_map(|(path, result)| {
            Some(Dependency { path: self.to_asset_path(path).ok()?, was_readable: result.is_ok() })
        })
    }

    pub async fn run_decoder<T: Send + 'static>(&mut self, decode: Decode<T>) -> T {
        let (request_sender, requests) = async_channel::unbounded();
        let root_path = self.root_path.clone();
        let builder = std::thread::Builder::new().name("kagee loader".into());
        let Ok(thread) = builder.spawn(move || decode(&ChannelSource(request_sender), &root_path)) else {
            return self.run_decoder_without_threads(decode).await;
        };
        // The channel closes when `decode` returns, so `join` does not block.
        while let Ok((path, response_sender)) = requests.recv().await {
            _ = response_sender.send(self.fetch_file(path).await);
        }
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    async fn run_decoder_without_threads<T: Send>(&mut self, decode: Decode<T>) -> T {
        loop {
            let (misses, missed_paths) = mpsc::channel();
            let result = decode(&CachedSource { files: &self.files, misses }, &self.root_path);
            let missed_paths: Vec<_> = missed_paths.into_iter().collect();
            if missed_paths.is_empty() {
                return result;
            }
            for path in missed_paths {
                _ = self.fetch_file(path).await;
            }
        }
    }

    async fn fetch_file(&mut self, path: String) -> ReadResult {
        if let Some(result) = self.files.get(&path) {
            return result.clone();
        }
        let result = self.read_from_asset_source(&path).await;
        self.files.insert(path, result.clone());
        result
    }

    async fn read_from_asset_source(&mut self, path: &str) -> ReadResult {
        let asset_path = self.to_asset_path(path)?;
        match self.context.read_asset_bytes(asset_path).await {
            Ok(bytes) => Ok(bytes.into()),
            Err(ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_))) => {
                Err(Error::missing(path))
            }
            Err(error) => Err(Error::invalid(path, error.to_string())),
        }
    }

    /// `AssetPath::parse` is not used, because it would treat a `#` in a file name as a label.
    fn to_asset_path(&self, path: &str) -> Result<AssetPath<'static>, Error> {
        let asset_path =
            AssetPath::from(PathBuf::from(path)).with_source(self.context.path().source().clone_owned());
        if asset_path.is_unapproved() && !self.allow_unapproved_paths {
            let help = "move the file into it, or set `AssetPlugin::unapproved_path_mode` to `Allow`";
            return Err(Error::invalid(path, format!("the path is outside the asset directory; {help}")));
        }
        Ok(asset_path)
    }
}
