//! A column of the bodies that takes no memory until a scene writes to it.

/// What a slot holds before it is written to.
pub(crate) trait Blank: Clone + 'static {
    const BLANK: &'static Self;
}

impl Blank for f64 {
    const BLANK: &'static Self = &f64::INFINITY;
}

#[derive(Clone, Debug)]
pub(crate) struct OnDemand<T>(Vec<T>);

impl<T> Default for OnDemand<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Blank> OnDemand<T> {
    #[inline(always)]
    pub fn is_unused(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> &T {
        self.0.get(slot).unwrap_or(T::BLANK)
    }

    /// `slots` is how many the bodies have.
    #[inline(always)]
    pub fn get_mut(&mut self, slot: usize, slots: usize) -> &mut T {
        if slot >= self.0.len() {
            self.0.resize(slots, T::BLANK.clone());
        }
        &mut self.0[slot]
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }

    pub fn reset(&mut self, slot: usize) {
        if let Some(entry) = self.0.get_mut(slot) {
            *entry = T::BLANK.clone();
        }
    }

    #[inline(always)]
    pub fn swap(&mut self, slot: usize, other: usize, slots: usize) {
        if !self.is_unused() {
            self.get_mut(slot.max(other), slots);
            self.0.swap(slot, other);
        }
    }

    pub fn truncate(&mut self, slots: usize) {
        self.0.truncate(slots);
    }
}
