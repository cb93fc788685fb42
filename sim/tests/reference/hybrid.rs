//! The hybrid integrator without contacts, one body and one pair at a time. Groups drift under the
//! engine's `adaptive`, which has tests of its own.

use reprise_formats::scenario;
use reprise_sim::{Machine, Scenario, Simulation};

use super::vector::Vector;

/// Relative to the star.
#[derive(Clone, Copy)]
struct Body<const D: usize> {
    mass: f64,
    gm: f64,
    q: Vector<D>,
    u: Vector<D>,
    /// The perturbation.
    a: Vector<D>,
    /// The first mass of its group.
    group: Option<usize>,
}

/// The star is the scenario's first body, and the masses come before the tracers.
#[derive(Clone)]
pub struct PlainHybrid<const D: usize> {
    scenario: Scenario,
    machine: Machine,
    dt: f64,
    star_mass: f64,
    star_gm: f64,
    recoil: f64,
    bodies: Vec<Body<D>>,
    masses: usize,
    barycenter: [Vector<D>; 2],
    steps: u32,
    /// How often a body joined another.
    pub switches: usize,
}

impl<const D: usize> PlainHybrid<D> {
    pub fn new(simulation: &Simulation) -> Self {
        let (scenario, start) = (simulation.scenario(), simulation.snapshot());
        let g = scenario.rules.gravity.unwrap().g;
        let position = |row| Vector::from_slice(start.position(row));
        let velocity = |row| Vector::from_slice(start.velocity(row).unwrap());
        let bodies = (1..start.len()).map(|row| Body {
            mass: start.masses[row],
            gm: g * start.masses[row],
            q: position(row) - position(0),
            u: velocity(row) - velocity(0),
            a: Vector::ZERO,
            group: None,
        });
        let text = format!("dimensions = {D}\nrun.integrator = 'adaptive'\ngravity.g = {g:?}");
        let mut plain = Self {
            scenario: Scenario::parse(&text).unwrap(),
            machine: Machine::new(Some(1)).unwrap(),
            dt: scenario.run.dt.unwrap(),
            star_mass: start.masses[0],
            star_gm: g * start.masses[0],
            recoil: if start.fixed[0] { 0.0 } else { 1.0 },
            masses: bodies.clone().take_while(|body| body.mass > 0.0).count(),
            bodies: bodies.collect(),
            barycenter: [Vector::ZERO; 2],
            steps: 0,
            switches: 0,
        };
        let [q, u] = plain.offset();
        plain.barycenter = [position(0) + q, velocity(0) + u];
        plain
    }

    pub fn step(&mut self) {
        let (half, groups) = (0.5 * self.dt, self.groups());
        if self.steps == 0 {
            self.bodies.iter_mut().zip(&groups).for_each(|(body, &group)| body.group = group);
            self.correct(-1.0);
            self.find_perturbations();
        } else {
            self.switch(&groups);
        }
        let star = self.star();
        self.bodies.iter_mut().for_each(|body| body.u += body.a * half);
        self.bodies = (0..self.bodies.len()).map(|i| self.drift(i, star)).collect();
        self.find_perturbations();
        self.bodies.iter_mut().for_each(|body| body.u += body.a * half);
        self.steps += 1;
    }

    /// The true positions and velocities, as a snapshot has them.
    pub fn sample(&self) -> [Vec<f64>; 2] {
        let mut copy = self.clone();
        copy.correct(1.0);
        let [position, velocity] = copy.star();
        let others = copy.bodies.iter().map(|body| [position + body.q, velocity + body.u]);
        let all: Vec<_> = [[position, velocity]].into_iter().chain(others).collect();
        [0, 1].map(|column| all.iter().flat_map(|body| body[column].0).collect())
    }

    fn find_perturbations(&mut self) {
        for i in 0..self.bodies.len() {
            let block = i / 8 * 8;
            let own = [1, 7, 2, 6, 3, 5, 4].map(|offset| block + (i + offset) % 8);
            let own = own.into_iter().filter(|&j| i < self.masses && j < self.masses);
            let others = (0..self.masses).filter(|&j| i >= self.masses || j / 8 != i / 8);
            self.bodies[i].a = self.perturbation(i, own.chain(others))[0];
        }
    }

    fn offset(&self) -> [Vector<D>; 2] {
        let (mut total, mut q, mut u) = (self.star_gm, Vector::ZERO, Vector::ZERO);
        for body in &self.bodies[..self.masses] {
            total += body.gm * self.recoil;
            q += body.q * (body.gm * self.recoil);
            u += body.u * (body.gm * self.recoil);
        }
        [q / total, u / total]
    }

    fn star(&self) -> [Vector<D>; 2] {
        let ([position, velocity], [q, u]) = (self.barycenter, self.offset());
        [position + velocity * (f64::from(self.steps) * self.dt) - q, velocity - u]
    }

    fn mu(&self, body: &Body<D>) -> f64 {
        body.gm * self.recoil + self.star_gm
    }

    /// The position at mid-step, the travel in a step, and the square of four Hill radii.
    fn predict(&self, body: &Body<D>) -> (Vector<D>, Vector<D>, f64) {
        let (dt, inverse) = (self.dt, 1.0 / body.q.norm());
        let fall = body.q * ((self.mu(body) * (0.5 * dt * dt) * inverse) * (inverse * inverse));
        let middle = (body.q - fall * 0.25) + body.u * dt * 0.5;
        let hill = 4.0 * libm::cbrt(body.gm / self.star_gm / 3.0);
        (middle, body.u * dt - fall, hill * hill * middle.norm_squared())
    }

    fn groups(&self) -> Vec<Option<usize>> {
        let predictions: Vec<_> = self.bodies.iter().map(|body| self.predict(body)).collect();
        let mut groups: Vec<usize> = (0..self.bodies.len()).collect();
        for (i, a) in predictions.iter().enumerate() {
            for (j, b) in predictions.iter().enumerate().take(self.masses.min(i)) {
                if (b.0 - a.0).norm_squared() < (a.2 + b.2) + (b.1 - a.1).norm_squared() {
                    let (kept, gone) = (groups[i].min(groups[j]), groups[i].max(groups[j]));
                    groups.iter_mut().filter(|it| **it == gone).for_each(|it| *it = kept);
                }
            }
        }
        groups.into_iter().map(|first| Some(first).filter(|&first| first < self.masses)).collect()
    }

    /// That of body `i` by those of `sources` that are outside its group, and its rate.
    fn perturbation(&self, i: usize, sources: impl Iterator<Item = usize>) -> [Vector<D>; 2] {
        let (body, [mut sum, mut rate]) = (&self.bodies[i], [Vector::ZERO; 2]);
        for other in sources.map(|j| &self.bodies[j]).filter(|other| other.group != body.group) {
            let (d, v, inverse) = (other.q - body.q, other.u - body.u, 1.0 / other.q.norm());
            let square = d.norm_squared();
            let direct = 1.0 / (square * square) * square.sqrt() * other.gm;
            let indirect = (other.gm * self.recoil * inverse) * (inverse * inverse);
            sum += d * direct - other.q * indirect;
            rate += (v - d * (d.dot(v) * 3.0 / square)) * direct
                - (other.u - other.q * (other.q.dot(other.u) * 3.0 * (inverse * inverse)))
                    * indirect;
        }
        [sum, rate]
    }

    fn correct(&mut self, sign: f64) {
        let factor = sign * (self.dt * self.dt / 12.0);
        let all = (0..self.bodies.len()).map(|i| {
            let (body, [a, rate]) = (self.bodies[i], self.perturbation(i, 0..self.masses));
            Body { q: body.q + a * factor, u: body.u - rate * factor, ..body }
        });
        self.bodies = all.collect();
    }

    /// Pairs that join are corrected once. Those that part are, twice from the same start.
    fn switch(&mut self, groups: &[Option<usize>]) {
        let factor = self.dt * self.dt / 12.0;
        for (joins, sign, passes) in [(true, -1.0, 1), (false, 1.0, 2)] {
            let start = self.bodies.clone();
            for _ in 0..passes {
                let old = self.bodies.clone();
                for (i, body) in old.iter().enumerate() {
                    let [mut sum, mut rate] = [Vector::ZERO; 2];
                    for (j, other) in old.iter().enumerate().take(self.masses) {
                        if (groups[j] == groups[i]) == joins && (other.group == body.group) != joins
                        {
                            let direct = attraction(other.gm, other.q - body.q, other.u - body.u);
                            let indirect = attraction(other.gm * self.recoil, other.q, other.u);
                            sum += (direct[0] - indirect[0]) * sign;
                            rate += (direct[1] - indirect[1]) * sign;
                            self.switches += usize::from(joins);
                        }
                    }
                    let Body { q, u, a, .. } = start[i];
                    self.bodies[i] =
                        Body { q: q - sum * factor, u: u + rate * factor, a: a + sum, ..*body };
                }
            }
        }
        self.bodies.iter_mut().zip(groups).for_each(|(body, &group)| body.group = group);
    }

    fn drift(&self, i: usize, [position, velocity]: [Vector<D>; 2]) -> Body<D> {
        let body = self.bodies[i];
        let sources: Vec<usize> =
            (0..self.masses).filter(|&j| self.bodies[j].group == body.group).collect();
        let members: Vec<usize> =
            sources.iter().copied().chain((i >= self.masses).then_some(i)).collect();
        if members.len() == 1 {
            let [q, u] = kepler(body.q, body.u, self.mu(&body), self.dt);
            return Body { q, u, ..body };
        }
        let kick = |sources: &[usize]| {
            let pulls = sources
                .iter()
                .map(|&j| attraction(self.bodies[j].gm, self.bodies[j].q, Vector::ZERO)[0]);
            pulls.fold(Vector::ZERO, |sum, pull| sum + pull) * (0.5 * self.dt * self.recoil)
        };
        let velocity = velocity + kick(&(0..self.masses).collect::<Vec<_>>()) - kick(&sources);
        let listed = |mass, position: Vector<D>, velocity: Vector<D>| scenario::Body {
            mass: Some(mass),
            position: position.to_point(),
            velocity: velocity.to_point(),
            ..Default::default()
        };
        let mut scenario = self.scenario.clone();
        scenario.bodies.push(scenario::Body {
            fixed: self.recoil == 0.0,
            ..listed(self.star_mass, position, velocity)
        });
        let others = members.iter().map(|&j| &self.bodies[j]);
        scenario.bodies.extend(others.map(|it| listed(it.mass, position + it.q, velocity + it.u)));
        let mut simulation = Simulation::new(&scenario, &self.machine).unwrap();
        simulation.advance(self.dt).unwrap();
        let (end, row) = (simulation.snapshot(), 1 + members.iter().position(|&j| j == i).unwrap());
        let relative =
            |column: &[f64]| Vector::from_slice(&column[D * row..]) - Vector::from_slice(column);
        Body { q: relative(&end.positions), u: relative(&end.velocities), ..body }
    }
}

fn attraction<const D: usize>(gm: f64, d: Vector<D>, v: Vector<D>) -> [Vector<D>; 2] {
    let square = d.norm_squared();
    let weight = gm / (square * square.sqrt());
    [d * weight, (v - d * (d.dot(v) * 3.0 / square)) * weight]
}

/// Stumpff's function of this order, to eight terms.
fn stumpff(order: u64, z: f64) -> f64 {
    let c = |power: u64| {
        let factorial = (1..=order + 2 * power).product::<u64>() as f64;
        [1.0, -1.0][power as usize % 2] / factorial
    };
    let low = z * c(1) + z * z * (z * c(3) + c(2));
    let high = (z * c(5) + c(4)) + z * z * (z * c(7) + c(6));
    (low + ((z * z) * (z * z)) * high) + c(0)
}

/// For arcs that are short enough for the series.
fn kepler<const D: usize>(q: Vector<D>, u: Vector<D>, mu: f64, dt: f64) -> [Vector<D>; 2] {
    let (r, eta) = (q.norm(), q.dot(u));
    let (inverse, depth) = (1.0 / r, mu * (1.0 / r));
    let beta = 2.0 * depth - u.norm_squared();
    let (zeta, w) = (mu - beta * r, inverse * dt);
    let (a, b, z) =
        (eta * (inverse * 0.5) * w, zeta * (inverse * (1.0 / 6.0)) * (w * w), beta * (w * w));
    let even =
        b * ((b * 3.0 - 1.0) + z * 0.05) + a * a * ((a * a * 14.0 + 2.0) - (b * 21.0 + z * 0.5));
    let odd = (b * 5.0 - 1.0) + (z * (1.0 / 12.0) - a * a * 5.0);
    let mut x = (w + w * a * odd) + w * even;
    for _ in 0..3 {
        let z = beta * (x * x);
        let (g2, g3) = (x * x * stumpff(2, z), x * x * x * stumpff(3, z));
        let (g0, g1) = (1.0 - beta * g2, x - beta * g3);
        let there = (r + zeta * g2) + eta * g1;
        let w = ((dt - r * x) - (eta * g2 + zeta * g3)) * (1.0 / there);
        let a = (eta * g0 + zeta * g1) * 0.5 * (1.0 / there);
        let b = (mu - beta * there) * (1.0 / 6.0) * (1.0 / there);
        let d = (w - w * w * a) + w * w * w * (2.0 * a * a - b);
        if w * w * (a * a + (b.abs() + beta.abs())) >= libm::exp2(-27.0) || z.abs() > 0.5 {
            x += d;
            continue;
        }
        let (half, sixth) = (beta * -0.5, beta * (-1.0 / 6.0));
        let (g1, g2) = (
            g1 + (d * g0 + d * d * (half * g1 + d * (sixth * g0))),
            g2 + (d * g1 + d * d * (g0 * 0.5 + d * (sixth * g1))),
        );
        let moved = q + (q * -(depth * g2) + u * (r * g1 + eta * g2));
        return [moved, u - (q * (depth * g1) + u * (mu * g2)) * (1.0 / moved.norm())];
    }
    panic!("the arc is too long for the series")
}
