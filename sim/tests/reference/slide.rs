//! Bodies that lie on a `[[wall]]`, as docs/walls.md defines it.

use super::geometry::{Balance, Face, PARALLEL, SlidePlan, Sphere, greater, lesser};
use super::vector::Vector;
use super::{Body, Reference};

#[derive(Clone, Copy)]
pub enum Surface {
    Boundary { axis: usize },
    Wall(u32),
}

/// A plane that bears a body.
#[derive(Clone, Copy)]
pub struct Support<const D: usize> {
    pub surface: Surface,
    pub normal: Vector<D>,
    pub height: f64,
}

#[derive(Clone, Copy)]
pub struct Slide<const D: usize> {
    supports: [Option<Support<D>>; D],
    pub acceleration: Vector<D>,
    pub until: f64,
}

/// A support, and for that of a wall its face and the body's image there.
type Footing<const D: usize> = (Support<D>, Option<(Face<D>, Sphere<D>)>);

impl<const D: usize> Slide<D> {
    pub fn supports(self) -> impl Iterator<Item = Support<D>> {
        self.supports.into_iter().flatten()
    }

    /// Takes one from the front of a checkpoint's numbers, with the id of its body.
    pub fn take(numbers: &mut &[f64]) -> (f64, Self) {
        let head = numbers.split_off(..3 + 2 * D).unwrap();
        let support = |_| {
            let support = numbers.split_off(..3 + D).unwrap();
            let surface = match support[0] as u32 {
                side @ ..8 => Surface::Boundary { axis: side as usize / 2 },
                wall => Surface::Wall(wall - 8),
            };
            Support { surface, height: support[1], normal: Vector::from_slice(&support[3..]) }
        };
        let supports: Vec<_> = (0..head[1] as usize).map(support).collect();
        let supports = std::array::from_fn(|number| supports.get(number).copied());
        (head[0], Self { supports, acceleration: Vector::from_slice(&head[3..]), until: head[2] })
    }
}

impl<const D: usize> Reference<D> {
    pub(super) fn supports(&self, body: &Body<D>) -> Vec<Support<D>> {
        let side = |axis: usize| {
            let mut normal = Vector::ZERO;
            normal[axis] = -self.field()[axis].signum();
            Support { surface: Surface::Boundary { axis }, normal, height: body.radius }
        };
        let sides = (0..D).filter(|&axis| body.resting[axis]).map(side);
        body.slide.into_iter().flat_map(Slide::supports).chain(sides).collect()
    }

    fn footing(&self, body: &Body<D>, support: Support<D>) -> Option<Footing<D>> {
        if let Surface::Boundary { .. } = support.surface {
            return Some((support, None));
        }
        let sphere = self.sphere(body);
        let slack = 1024.0 * sphere.skin();
        let highest = sphere.reach() + slack + 4.0 * sphere.margin();
        self.images_by_face(sphere, highest, 0.0).into_iter().find_map(|(number, image)| {
            let face = self.faces[number];
            let side = face.normal.dot(support.normal).signum();
            let (normal, height) = (face.normal * side, side * face.height(image.position));
            let bears = (normal - support.normal).norm() <= 2.0 * PARALLEL
                && (-slack..=highest).contains(&height)
                && face.covers(image.position, 2.0 * image.margin());
            let surface = Surface::Wall(face.wall);
            bears.then_some((Support { surface, normal, height }, Some((face, image))))
        })
    }

    pub(super) fn resettled(
        &self,
        body: Body<D>,
        old: &[Support<D>],
        stepped: Vector<D>,
    ) -> Body<D> {
        self.settled(body, old, None, stepped).expect("only a new support can fail")
    }

    /// A body that is up to date, on those of these planes that bear it. None if `new` does not.
    pub(super) fn settled(
        &self,
        body: Body<D>,
        old: &[Support<D>],
        new: Option<Support<D>>,
        stepped: Vector<D>,
    ) -> Option<Body<D>> {
        let mut footings = Vec::new();
        if let Some(new) = new {
            footings.push(self.footing(&body, new)?);
        }
        footings.extend(old.iter().filter_map(|&support| self.footing(&body, support)));
        let normals: Vec<_> = footings.iter().map(|(support, _)| support.normal).collect();
        let mut balance = Balance::of(&normals, self.field() + stepped);
        let leans = new.is_some() && balance.loads[0] == 0.0;
        (!leans || balance.lean_on(normals[0], self.field() + stepped)).then_some(())?;
        let loaded = footings.into_iter().zip(balance.loads.iter().copied()).enumerate();
        let bearing = loaded.filter(|&(number, (_, load))| load > 0.0 || (leans && number == 0));
        let mut bearing: Vec<_> = bearing.map(|(_, footing)| footing).collect();
        let is_on_face = bearing.iter().any(|((_, face), _)| face.is_some());

        let mut body = Body { velocity: balance.along(body.velocity), ..body.lifted() };
        let (mut pull, mut grip) = (balance.along(self.field()), 0.0);
        for &((support, _), load) in &bearing {
            if let Surface::Boundary { axis } = support.surface {
                (body.velocity[axis], pull[axis]) = (0.0, 0.0);
                body.resting[axis] = !is_on_face && self.field().dot(support.normal) < 0.0;
            } else {
                grip += self.material(support.surface).1 * load;
            }
        }
        if !is_on_face {
            return Some(body);
        }
        let SlidePlan { velocity, friction, mut duration } =
            SlidePlan::new(body.velocity, pull, grip, self.time);
        let acceleration = pull + friction;
        for ((support, face), _) in &mut bearing {
            let Some((face, image)) = *face else { continue };
            let path = Sphere { velocity, acceleration, ..image };
            duration = lesser(duration, face.delay_to_leave(&path, 4.0 * image.margin()));
            if support.height < 0.5 * image.skin() {
                body.position += support.normal * (image.skin() - support.height);
                support.height = image.skin();
            }
        }
        let supports = std::array::from_fn(|number| bearing.get(number).map(|it| it.0.0));
        let until = greater(self.time + duration, self.time.next_up());
        Some(Body { velocity, slide: Some(Slide { supports, acceleration, until }), ..body })
    }

    pub(super) fn end_slide(&mut self, i: usize) {
        let body = self.wrapped(self.at(&self.bodies[i], self.time));
        self.bodies[i] = self.resettled(body, &self.supports(&body), body.kicked_by);
    }

    /// What the planes under a sliding body leave of a stepped acceleration.
    pub(super) fn along_supports(&self, body: &Body<D>, stepped: Vector<D>) -> Vector<D> {
        let normals: Vec<_> = self.supports(body).iter().map(|support| support.normal).collect();
        Balance::of(&normals, self.field() + stepped).along(stepped)
    }
}
