"""Plots Kozai cycles: a distant star trades a planet's inclination for eccentricity, and back."""

import matplotlib.pyplot as plt
import reprise_sim as rp

INCLINATION = 65

planet = {"primary": "sun", "a": 1, "e": 0.05, "inclination": INCLINATION, "periapsis": 90}
scene = {
    "run": {"duration": 20_000, "integrator": "adaptive"},
    "gravity": {"g": "au-year-sun"},
    "body": [
        {"name": "sun", "mass": 1},
        {"name": "planet", "mass": 0, "orbit": planet},
        {"name": "companion", "mass": 1, "orbit": {"primary": "sun", "a": 20}},
    ],
}
orbit = rp.run(scene, "kozai.bin").elements("sun", bodies="planet")
print(f"largest eccentricity: {orbit['e'].max():.3f}")

figure, (above, below) = plt.subplots(2, sharex=True)
above.plot(orbit["time"], orbit["e"])
above.set(ylabel="eccentricity")
below.plot(orbit["time"], orbit["inclination"])
below.set(xlabel="years", ylabel="inclination, in degrees")
figure.savefig("orbital_elements.png")
