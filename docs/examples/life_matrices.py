"""Ranks random matrices of particle life by how much they cluster, and draws the first and last."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import reprise_sim as rp


def clustering(run: rp.Recording) -> float:
    """The variance of the counts in cells over their mean, which is 1 for an ideal gas."""
    x, y = run[-1].positions.T
    counts = np.histogram2d(x, y, bins=12, range=[(-0.4, 0.4)] * 2)[0]
    return float(counts.var() / counts.mean())


# The starter's matrix is "random", so each seed has another.
smaller = {"boundary.size": 0.8, "group.0.count": 3000, "run.duration": 8, "record.interval": 1}
summary = rp.sweep(rp.starter("life-2d"), "matrices", set=smaller, seeds=24)
runs = [rp.open(Path("matrices", name)) for name in summary["file"]]
ranked = sorted(runs, key=clustering, reverse=True)
print("the best matrix:", np.round(ranked[0].scenario["life"]["matrix"], 2), sep="\n")

figure, panels = plt.subplots(2, 4, figsize=(12, 6.5), layout="constrained")
for panel, run in zip(panels.flat, ranked[:4] + ranked[-4:], strict=True):
    panel.scatter(*run[-1].positions.T, c=run[-1].species, s=2, cmap="tab10", vmax=9)
    title = f"seed {run.scenario['seed']}: {clustering(run):.1f}"
    panel.set(title=title, aspect=1, xticks=[], yticks=[])
figure.savefig("life_matrices.png")
