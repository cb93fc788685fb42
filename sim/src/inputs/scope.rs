//! What an input can change, so that the engine redoes no more than that.

use reprise_formats::scenario::{Action, BodyRef};

/// A group of more than this share of the bodies costs as much as starting afresh.
const LARGE_SHARE: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// It changes or removes this body.
    Body(&'a BodyRef),
    /// It only adds bodies.
    NewBodies,
    /// The rules, or any bodies.
    Everything,
}

impl<'a> Scope<'a> {
    pub fn of(action: &'a Action) -> Self {
        match action {
            Action::RemoveBody(body)
            | Action::SetBody { body, .. }
            | Action::Hold(body)
            | Action::Release(body) => Self::Body(body),
            Action::SpawnBody(_) | Action::SpawnGroup(_) => Self::NewBodies,
            Action::RemoveSpecies { .. }
            | Action::SetMass { .. }
            | Action::Scatter
            | Action::Perturb { .. }
            | Action::Configure(_)
            | Action::AddSpecies(_)
            | Action::Set { .. } => Self::Everything,
        }
    }

    /// Whether updating the event loop body by body is the cheaper way, among so many bodies.
    pub fn is_small(action: &Action, bodies: usize) -> bool {
        match action {
            Action::SpawnGroup(group) => group.count <= bodies / LARGE_SHARE + 1,
            _ => !matches!(Scope::of(action), Scope::Everything),
        }
    }
}
