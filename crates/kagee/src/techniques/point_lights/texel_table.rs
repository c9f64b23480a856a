//! A block of the data texture that is rebuilt often and changes little.

use crate::Error;
use crate::gpu::{DataBlock, DataTexture, Texel};

#[derive(Default)]
pub(super) struct TexelTable {
    uploaded: Vec<Texel>,
    /// With its capacity in texels.
    block: Option<(DataBlock, usize)>,
}

impl TexelTable {
    /// Writes the range of `texels` that differs from the last upload, and returns the table's address.
    pub fn upload(&mut self, data: &mut DataTexture, texels: &[Texel]) -> Result<u32, Error> {
        let address = match &self.block {
            Some((block, capacity)) if *capacity >= texels.len() => block.start,
            _ => {
                let capacity = texels.len().next_power_of_two();
                self.uploaded.clear();
                self.block.insert((data.allocate(capacity)?, capacity)).0.start
            }
        };
        let mut changed_indices =
            (0..texels.len()).filter(|&index| self.uploaded.get(index) != Some(&texels[index]));
        if let Some(first) = changed_indices.next() {
            let range = first..changed_indices.next_back().unwrap_or(first) + 1;
            data.edit(address + first as u32, range.len()).copy_from_slice(&texels[range]);
            texels.clone_into(&mut self.uploaded);
        }
        Ok(address)
    }
}
