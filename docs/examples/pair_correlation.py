"""Plots g(r) of a hard-sphere fluid with freud, beside Carnahan and Starling's contact value."""

import freud
import matplotlib.pyplot as plt
import numpy as np
import reprise_sim as rp

PACKING = 0.3  # that of the starter, whose spheres have a diameter of 1

scene = rp.starter("hard-sphere-gas")
run = rp.run(scene, "gas.bin", set={"record.interval": 0.25})

box = freud.box.Box.cube(scene["boundary"]["size"])
rdf = freud.density.RDF(bins=200, r_max=4)
melted = np.flatnonzero(run.times >= 5)
for positions in run.positions(melted, exact=True):
    rdf.compute((box, positions), reset=False)

near = (rdf.bin_centers > 1) & (rdf.bin_centers < 1.2)
contact = np.polyval(np.polyfit(rdf.bin_centers[near], rdf.rdf[near], 2), 1)
expected = (1 - PACKING / 2) / (1 - PACKING) ** 3
print(f"g at contact: {contact:.3f}; Carnahan and Starling: {expected:.3f}")

plt.plot(rdf.bin_centers, rdf.rdf, label="Reprise")
plt.plot(1, expected, "o", label="Carnahan and Starling")
plt.xlabel("r, in diameters")
plt.ylabel("g(r)")
plt.legend()
plt.savefig("pair_correlation.png")
