//! One range of ids, as the encoder and the decoder both remember it from frame to frame.

use super::quantizer::{Quantizer, origin_for};
use super::sparse::SparseDeltaColumn;
use crate::recording::error::Malformed;
use crate::recording::pack::{Columns, Word, from_gaps, pack, pack_each, to_gaps};
use crate::recording::v1;
use crate::snapshot::{BodyId, Point, Snapshot, SpeciesId};

/// The ids in a block. Its columns fit in a core's own cache.
pub(super) const BLOCK_IDS: usize = 4096;

const SPECIES: usize = 0;
const FIXED: usize = 1;
const MASSES: usize = 2;
const RADII: usize = 3;
const BOUNCES: usize = 4;
const IMAGES: usize = 5;

pub(super) struct Block {
    pub number: u32,
    origin: Point,
    /// The ids that exist, less the block's first.
    members: Vec<u16>,
    /// What each sparse column holds for a new body, before its changes.
    defaults: [i64; 6],
    sparse: [SparseDeltaColumn; 6],
    /// Each coordinate on the grid, and its change since the frame before.
    steps: Vec<i32>,
    slopes: Vec<i32>,
    /// These two are kept by the decoder alone.
    off_grid_bits: Vec<u64>,
    velocities: Vec<i32>,
}

impl Block {
    pub fn empty(number: u32) -> Self {
        Self::starting_from(number, Point::default(), [0; 6])
    }

    fn starting_from(number: u32, origin: Point, defaults: [i64; 6]) -> Self {
        Self {
            number,
            origin,
            members: Vec::new(),
            defaults,
            sparse: defaults.map(SparseDeltaColumn::Same),
            steps: Vec::new(),
            slopes: Vec::new(),
            off_grid_bits: Vec::new(),
            velocities: Vec::new(),
        }
    }

    /// `bodies` are all those of this block, and at least one.
    pub fn encode(
        &mut self,
        bodies: &Snapshot,
        quantizer: Quantizer,
        with_velocities: bool,
    ) -> v1::Block {
        let mut columns = Vec::new();
        let is_key = self.members.is_empty();
        let bits = |number: f64| number.to_bits() as i64;
        if is_key {
            let defaults = [0, 0, bits(bodies.masses[0]), bits(bodies.radii[0]), 0, 0];
            *self = Self::starting_from(self.number, origin_for(bodies), defaults);
            pack(&self.origin.map(f64::to_bits)[..quantizer.dimensions], &mut columns);
            pack(&defaults, &mut columns);
        }

        let members: Vec<u16> =
            bodies.ids.iter().map(|id| (id.0 % BLOCK_IDS as u32) as u16).collect();
        let toggled = if members == self.members {
            Vec::new()
        } else {
            symmetric_difference(&self.members, &members)
        };
        pack_each(&to_gaps(toggled.iter().map(|&member| member.into())), &mut columns);
        let added = self.toggle(&toggled, quantizer.dimensions);

        self.sparse[SPECIES].encode(&bodies.species, |species| species.0.into(), &mut columns);
        self.sparse[FIXED].encode(&bodies.fixed, i64::from, &mut columns);
        self.sparse[MASSES].encode(&bodies.masses, bits, &mut columns);
        self.sparse[RADII].encode(&bodies.radii, bits, &mut columns);
        self.sparse[BOUNCES].encode(&bodies.bounces, |count| count as i64, &mut columns);
        self.sparse[IMAGES].encode(&bodies.images, i64::from, &mut columns);

        let (mut residuals, off_grid_bits) = quantizer.quantise(&bodies.positions, self.origin);
        let order = if is_key { 0 } else { self.better_order(&residuals) };
        let slope_mask = -i32::from(order == 2);
        let previous = self.steps.iter_mut().zip(&mut self.slopes);
        for (value, (steps, slope)) in residuals.iter_mut().zip(previous) {
            let change = value.wrapping_sub(*steps);
            (*steps, *value, *slope) = (*value, change.wrapping_sub(*slope & slope_mask), change);
        }
        self.reset_slopes(&added, quantizer.dimensions);
        pack(&residuals, &mut columns);
        pack(&off_grid_bits, &mut columns);

        if with_velocities {
            let high_half = |v: &f64| (v.to_bits().wrapping_add(1 << 31) >> 32) as i32;
            pack(&bodies.velocities.iter().map(high_half).collect::<Vec<_>>(), &mut columns);
        }
        columns.shrink_to_fit();
        v1::Block { number: self.number, order, columns }
    }

    pub fn decode(
        &mut self,
        stored: &v1::Block,
        quantizer: Quantizer,
        with_velocities: bool,
    ) -> Result<(), Malformed> {
        let mut columns = Columns(&stored.columns);
        if stored.order == 0 {
            let mut origin = Point::default();
            for (axis, bits) in columns.exactly(quantizer.dimensions)?.into_iter().enumerate() {
                origin[axis] = f64::from_bits(bits);
            }
            let defaults = columns.exactly::<i64>(6)?;
            *self = Self::starting_from(self.number, origin, std::array::from_fn(|n| defaults[n]));
        } else {
            Malformed::unless(
                stored.order <= 2 && !self.members.is_empty(),
                "a block depends on one that the frame before lacks",
            )?;
        }

        let toggled = from_gaps(&columns.each_at_most(BLOCK_IDS)?, BLOCK_IDS)?;
        let toggled: Vec<u16> = toggled.into_iter().map(|member| member as u16).collect();
        let added = self.toggle(&toggled, quantizer.dimensions);
        let (rows, coordinates) = (self.members.len(), self.steps.len());
        for (column, sparse) in self.sparse.iter_mut().enumerate() {
            sparse.decode(&mut columns, if column == IMAGES { coordinates } else { rows })?;
        }

        let slope_mask = -i32::from(stored.order == 2);
        let previous = self.steps.iter_mut().zip(&mut self.slopes);
        for (residual, (steps, slope)) in columns.exactly::<i32>(coordinates)?.iter().zip(previous)
        {
            *slope = residual.wrapping_add(*slope & slope_mask);
            *steps = steps.wrapping_add(*slope);
        }
        self.reset_slopes(&added, quantizer.dimensions);
        self.off_grid_bits = columns.at_most(coordinates)?;
        self.velocities = if with_velocities { columns.exactly(coordinates)? } else { Vec::new() };
        Ok(())
    }

    /// Appends the bodies of the frame decoded last.
    pub fn append_to(&self, bodies: &mut Snapshot, quantizer: Quantizer) {
        let first_id = self.number * BLOCK_IDS as u32;
        let values = |column: usize| self.sparse[column].values(self.members.len()).into_iter();
        let number = |bits: i64| f64::from_bits(bits as u64);
        bodies.ids.extend(self.members.iter().map(|&member| BodyId(first_id + u32::from(member))));
        bodies.species.extend(values(SPECIES).map(|species| SpeciesId(species as u8)));
        bodies.fixed.extend(values(FIXED).map(|fixed| fixed != 0));
        bodies.masses.extend(values(MASSES).map(number));
        bodies.radii.extend(values(RADII).map(number));
        bodies.bounces.extend(values(BOUNCES).map(|count| count as u64));
        let images = self.sparse[IMAGES].values(self.steps.len());
        bodies.images.extend(images.into_iter().map(|image| image as i32));
        quantizer.restore(&self.steps, &self.off_grid_bits, self.origin, &mut bodies.positions);
        bodies.velocities.extend(self.velocities.iter().map(|&high| number(i64::from(high) << 32)));
    }

    /// Removes the listed members that exist, adds the others, and returns the rows added.
    fn toggle(&mut self, toggled: &[u16], dimensions: usize) -> Vec<usize> {
        if toggled.is_empty() {
            return Vec::new();
        }
        let members = symmetric_difference(&self.members, toggled);
        let mut old = self.members.iter().enumerate().peekable();
        let mut old_row = |member: &u16| {
            while old.next_if(|&(_, earlier)| earlier < member).is_some() {}
            old.next_if(|&(_, same)| same == member).map(|(row, _)| row)
        };
        let old_rows: Vec<Option<usize>> = members.iter().map(&mut old_row).collect();
        for (column, sparse) in self.sparse.iter_mut().enumerate() {
            let width = if column == IMAGES { dimensions } else { 1 };
            sparse.rearrange(|values| gather(values, &old_rows, width, self.defaults[column]));
        }
        self.steps = gather(&self.steps, &old_rows, dimensions, 0);
        self.slopes = gather(&self.slopes, &old_rows, dimensions, 0);
        self.members = members;
        (0..old_rows.len()).filter(|&row| old_rows[row].is_none()).collect()
    }

    /// A body's first position says nothing about its motion.
    fn reset_slopes(&mut self, added: &[usize], dimensions: usize) {
        if added.len() == self.members.len() {
            self.slopes.fill(0);
        } else {
            added.iter().for_each(|row| self.slopes[row * dimensions..][..dimensions].fill(0));
        }
    }

    /// Second differences win on smooth paths, first ones where frames are far apart.
    fn better_order(&self, now: &[i32]) -> u8 {
        // A prime stride meets every axis.
        let stride = if now.len() > 1000 { 47 } else { 1 };
        let bits = |value: i32| i64::from((value.to_word() + 1).ilog2());
        let saved_by_second = |place: usize| {
            let change = now[place].wrapping_sub(self.steps[place]);
            bits(change) - bits(change.wrapping_sub(self.slopes[place]))
        };
        1 + u8::from((0..now.len()).step_by(stride).map(saved_by_second).sum::<i64>() > 0)
    }
}

/// The members of exactly one of two ascending lists.
fn symmetric_difference(mut a: &[u16], mut b: &[u16]) -> Vec<u16> {
    let mut found = Vec::new();
    while let (Some(&x), Some(&y)) = (a.first(), b.first()) {
        if x != y {
            found.push(x.min(y));
        }
        (a, b) = (&a[usize::from(x <= y)..], &b[usize::from(y <= x)..]);
    }
    [&found, a, b].concat()
}

/// The listed rows of `values`, with `fill` for new ones.
fn gather<T: Copy>(values: &[T], rows: &[Option<usize>], width: usize, fill: T) -> Vec<T> {
    let mut gathered = vec![fill; rows.len() * width];
    for (into, row) in gathered.chunks_exact_mut(width).zip(rows) {
        if let Some(row) = row {
            into.copy_from_slice(&values[row * width..][..width]);
        }
    }
    gathered
}
