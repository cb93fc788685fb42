//! The computer's GPUs, and choosing among them.

use std::fmt;

use pollster::block_on;
use wgpu::{Backend, DeviceType};

use super::GpuInfo;
use crate::error::Error;

/// The bytes of `Body` in the life shader, which is the most that any buffer takes for one body.
pub(crate) const BODY_BYTES: u64 = 48;

/// The adapter at this position in the driver's list, or else the one that should be fastest.
pub(crate) fn open(number: Option<usize>) -> Result<wgpu::Adapter, Error> {
    let instance = instance();
    let power_preference =
        wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = match number {
        Some(number) => all(&instance).into_iter().nth(number),
        None => block_on(instance.request_adapter(&options)).ok(),
    };
    adapter.ok_or_else(none_offered)
}

/// The position of the adapter that has this number, or this in its name.
pub(super) fn find(choice: &str) -> Result<usize, Error> {
    let cards: Vec<Card> = all(&instance()).iter().map(Card::of).collect();
    if cards.is_empty() {
        return Err(none_offered());
    }
    choose(&cards, choice).map_err(Error::Machine)
}

pub(crate) fn describe(adapter: &wgpu::Adapter) -> GpuInfo {
    let limits = adapter.limits();
    let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    // The shader counts words in 32 bits.
    let bytes = bytes.min(u32::MAX.into());
    GpuInfo {
        name: Card::of(adapter).to_string(),
        max_bodies: (bytes / BODY_BYTES) as usize,
        is_software: adapter.get_info().device_type == DeviceType::Cpu,
    }
}

pub(crate) fn unusable(cause: impl fmt::Display) -> Error {
    Error::Machine(format!("found no usable GPU ({cause}); run on the CPU instead"))
}

fn none_offered() -> Error {
    unusable("no Vulkan, Metal or Direct3D 12 driver offers one")
}

fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

fn all(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    block_on(instance.enumerate_adapters(wgpu::Backends::all()))
}

/// A card through one graphics API. Windows lists each card twice.
struct Card {
    name: String,
    backend: Backend,
}

impl Card {
    fn of(adapter: &wgpu::Adapter) -> Self {
        let wgpu::AdapterInfo { name, backend, .. } = adapter.get_info();
        Self { name, backend }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} through {:?}", self.name, self.backend)
    }
}

fn choose(cards: &[Card], choice: &str) -> Result<usize, String> {
    // Names hold numbers too, such as 4090, but none as short as a position in the list.
    let number = choice.parse::<usize>().ok().filter(|_| choice.len() <= 2);
    let part = choice.to_lowercase();
    let is_meant = |(position, card): &(usize, &Card)| match number {
        Some(number) => *position == number,
        None => !part.is_empty() && card.name.to_lowercase().contains(&part),
    };
    let meant: Vec<(usize, &Card)> = cards.iter().enumerate().filter(is_meant).collect();
    let problem = match &meant[..] {
        [] => "there is no GPU",
        [(position, first), others @ ..]
            if others.iter().all(|(_, other)| other.backend != first.backend) =>
        {
            return Ok(*position);
        }
        _ => "several GPUs match",
    };
    let list: Vec<_> =
        (0..).zip(cards).map(|(number, card)| format!("{number} is {card}")).collect();
    Err(format!("{problem} {choice:?}; {}", list.join("; ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_is_chosen_by_its_number_or_a_part_of_its_name() {
        let cards = [
            ("Twin 4090", Backend::Vulkan),
            ("Twin 4090", Backend::Vulkan),
            ("Small 770", Backend::Vulkan),
            ("Small 770", Backend::Dx12),
        ]
        .map(|(name, backend)| Card { name: name.into(), backend });
        let chosen = ["1", "3", "sMALL", "770"].map(|choice| choose(&cards, choice).unwrap());
        assert_eq!(chosen, [1, 3, 2, 2]);
        for (choice, start) in [("twin", "several"), ("4", "there is no"), ("", "there is no")] {
            let message = choose(&cards, choice).unwrap_err();
            assert!(message.starts_with(start), "{message}");
            assert!(message.ends_with("; 3 is Small 770 through Dx12"), "{message}");
        }
    }
}
