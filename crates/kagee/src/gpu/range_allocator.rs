//! A best-fit allocator of index ranges that coalesces adjacent free ranges.
//!
//! Unlike `offset-allocator`, it has no fixed maximum allocation count and reserves no memory for one.

use std::collections::{BTreeMap, BTreeSet};

pub(super) struct RangeAllocator {
    capacity: u32,
    /// Every index from here on is free, and is in neither free list.
    end: u32,
    /// The length of each free range, by its start.
    free_by_start: BTreeMap<u32, u32>,
    /// The same ranges as (length, start).
    free_by_length: BTreeSet<(u32, u32)>,
}

impl RangeAllocator {
    pub fn new(capacity: u32) -> Self {
        Self { capacity, end: 0, free_by_start: BTreeMap::new(), free_by_length: BTreeSet::new() }
    }

    /// Returns the start of a range of `length` indices, or `None` if no free range is long enough.
    pub fn allocate(&mut self, length: u32) -> Option<u32> {
        if length == 0 {
            return Some(0);
        }
        if let Some(&(free_length, start)) = self.free_by_length.range((length, 0)..).next() {
            self.remove_free_range(start, free_length);
            if free_length > length {
                self.insert_free_range(start + length, free_length - length);
            }
            return Some(start);
        }
        if length > self.capacity - self.end {
            return None;
        }
        let start = self.end;
        self.end += length;
        Some(start)
    }

    pub fn free(&mut self, mut start: u32, length: u32) {
        if length == 0 {
            return;
        }
        let mut end = start + length;
        if let Some((&previous_start, &previous_length)) = self.free_by_start.range(..start).next_back()
            && previous_start + previous_length == start
        {
            self.remove_free_range(previous_start, previous_length);
            start = previous_start;
        }
        if let Some(&next_length) = self.free_by_start.get(&end) {
            self.remove_free_range(end, next_length);
            end += next_length;
        }
        if end == self.end {
            self.end = start;
        } else {
            self.insert_free_range(start, end - start);
        }
    }

    fn insert_free_range(&mut self, start: u32, length: u32) {
        self.free_by_start.insert(start, length);
        self.free_by_length.insert((length, start));
    }

    fn remove_free_range(&mut self, start: u32, length: u32) {
        self.free_by_start.remove(&start);
        self.free_by_length.remove(&(length, start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adjacent_free_ranges_coalesce() {
        let mut allocator = RangeAllocator::new(40);
        assert_eq!(
            [10; 5].map(|length| allocator.allocate(length)),
            [Some(0), Some(10), Some(20), Some(30), None]
        );
        allocator.free(0, 10);
        allocator.free(20, 10);
        assert_eq!(allocator.allocate(11), None);
        allocator.free(10, 10);
        assert_eq!(allocator.allocate(30), Some(0));
    }

    #[test]
    fn allocation_splits_the_smallest_range_that_fits() {
        let mut allocator = RangeAllocator::new(100);
        let starts = [20, 1, 8, 1].map(|length| allocator.allocate(length).unwrap());
        allocator.free(starts[0], 20);
        allocator.free(starts[2], 8);
        assert_eq!([5, 3, 3].map(|length| allocator.allocate(length)), [Some(21), Some(26), Some(0)]);
    }

    #[test]
    fn random_allocations_never_overlap_and_free_the_whole_capacity() {
        const CAPACITY: u32 = 2000;
        let mut random = fastrand::Rng::with_seed(1);
        let mut allocator = RangeAllocator::new(CAPACITY);
        let mut is_used = [false; CAPACITY as usize];
        let mut allocations = Vec::new();
        for _ in 0..10_000 {
            let length = random.u32(0..40);
            if random.u32(0..5) < 3
                && let Some(start) = allocator.allocate(length)
            {
                let range = &mut is_used[start as usize..][..length as usize];
                assert!(!range.contains(&true), "{length} indices at {start} overlap an allocation");
                range.fill(true);
                allocations.push((start, length));
            } else if !allocations.is_empty() {
                let (start, length) = allocations.swap_remove(random.usize(..allocations.len()));
                is_used[start as usize..][..length as usize].fill(false);
                allocator.free(start, length);
            }
        }
        for (start, length) in allocations {
            allocator.free(start, length);
        }
        assert_eq!(allocator.allocate(CAPACITY), Some(0));
    }
}
