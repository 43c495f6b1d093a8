//! A network's unsafe code: memory that threads share, and vector instructions.

#[cfg(target_arch = "x86_64")]
mod avx2;

use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[cfg(target_arch = "x86_64")]
pub(super) use avx2::{Locator, Renumberer};

use super::features::LANES;

/// A number that threads read and write without waiting for each other. An update that meets
/// another may be lost, which learning does not notice.
#[repr(transparent)]
pub(super) struct Shared(AtomicU32);

impl Shared {
    #[inline(always)]
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    #[inline(always)]
    pub fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

/// Numbers that start at 0. Mapped rather than allocated: pages never written take no memory.
#[cfg(not(target_family = "wasm"))]
pub(super) struct Zeroed(memmap2::MmapRaw);

#[cfg(not(target_family = "wasm"))]
impl Zeroed {
    pub fn new(count: usize) -> std::io::Result<Self> {
        let memory = memmap2::MmapMut::map_anon(count * size_of::<Shared>())?;
        // Weights are read all over the table, and huge pages spare address translations. It is
        // only advice, so a refusal changes nothing.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self(memory.into()))
    }
}

#[cfg(not(target_family = "wasm"))]
impl Deref for Zeroed {
    type Target = [Shared];

    #[inline(always)]
    fn deref(&self) -> &[Shared] {
        let (start, count) = (self.0.as_mut_ptr().cast(), self.0.len() / size_of::<Shared>());
        // SAFETY: the mapping is writable, aligned to a page, zeroed, and lives as long as `self`.
        // It is private to this value, which gives no access to it but through these atomics.
        unsafe { std::slice::from_raw_parts(start, count) }
    }
}

/// A browser maps no memory.
#[cfg(target_family = "wasm")]
pub(super) struct Zeroed(Vec<Shared>);

#[cfg(target_family = "wasm")]
impl Zeroed {
    pub fn new(count: usize) -> std::io::Result<Self> {
        let mut numbers = Vec::new();
        numbers.try_reserve_exact(count)?;
        numbers.resize_with(count, || Shared(AtomicU32::new(0)));
        Ok(Self(numbers))
    }
}

#[cfg(target_family = "wasm")]
impl Deref for Zeroed {
    type Target = [Shared];

    #[inline(always)]
    fn deref(&self) -> &[Shared] {
        &self.0
    }
}

/// Starts to bring `items[index]` into the cache. Any index is harmless.
#[inline(always)]
pub(super) fn prefetch<T>(items: &[T], index: u32) {
    let _address = items.as_ptr().wrapping_add(index as usize);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// The items at `indices`, a group at a time. One check of all the indices costs far less than one
/// for each.
#[inline(always)]
pub(super) fn pick<'a, T>(
    items: &'a [T],
    indices: &'a [u32],
) -> impl Iterator<Item = [&'a T; LANES]> {
    let (groups, mut largest) = (indices.as_chunks::<LANES>().0, [0; LANES]);
    for group in groups {
        largest = std::array::from_fn(|lane| largest[lane].max(group[lane]));
    }
    let count = u32::try_from(items.len()).unwrap_or(u32::MAX);
    assert!(
        largest.iter().fold(true, |fits, &index| fits & (index < count)),
        "a cell holds a value outside its range"
    );
    // SAFETY: no index of these groups is above the largest, which is within `items`.
    let item = move |index: u32| unsafe { items.get_unchecked(index as usize) };
    groups.iter().map(move |group| std::array::from_fn(|lane| item(group[lane])))
}
