"""Plots Z = P / (n T) of hard spheres from eos/summary.csv, beside Carnahan and Starling's curve."""

import matplotlib.pyplot as plt
import numpy as np

VOLUME = 10.0**3


def carnahan_starling(packing: float) -> float:
    return (1 + packing + packing**2 - packing**3) / (1 - packing) ** 3


runs = np.genfromtxt("eos/summary.csv", delimiter=",", names=True, deletechars="")
for radius in np.unique(runs["group.0.radius"]):
    seeds = runs[runs["group.0.radius"] == radius]
    packing = seeds["bodies"][0] * 4 / 3 * np.pi * radius**3 / VOLUME
    z = seeds["pressure"] * VOLUME / (2 / 3 * seeds["kinetic"])
    error = z.std(ddof=1) / np.sqrt(len(z))
    print(f"{packing:.3f}  {z.mean():.3f} ± {error:.3f}  {carnahan_starling(packing):.3f}")
    plt.errorbar(packing, z.mean(), error, fmt="o", color="black")

packings = np.linspace(0, 0.4)
plt.plot(packings, [carnahan_starling(packing) for packing in packings])
plt.xlabel("packing fraction")
plt.ylabel("Z")
plt.savefig("eos.png")
