"""Plots the mean squared displacement in frames.csv, as `sim export --unwrap` writes it."""

import matplotlib.pyplot as plt
import numpy as np

rows = np.genfromtxt("frames.csv", delimiter=",", names=True)
times = np.unique(rows["time"])
paths = np.stack([rows[axis].reshape(len(times), -1) for axis in "xyz"], axis=-1)
msd = ((paths - paths[0]) ** 2).sum(axis=-1).mean(axis=-1)

plt.loglog(times[1:], msd[1:])
plt.xlabel("time")
plt.ylabel("mean squared displacement")
plt.savefig("msd.png")
