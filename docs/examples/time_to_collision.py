"""Prints and plots the time to the first collision against the spacing, from a sweep's summary."""

import csv
import statistics
from collections import defaultdict

import matplotlib.pyplot as plt

RATIO = 1.08  # of neighbouring semi-major axes in packed-planets

times: defaultdict[float, list[float]] = defaultdict(list)
with open("packed/summary.csv", newline="") as summary:
    for row in csv.DictReader(summary):
        hill_radius = (2 * float(row["species.1.mass"]) / 3) ** (1 / 3)
        spacing = 2 * (RATIO - 1) / (RATIO + 1) / hill_radius
        # A run that never collided counts as the longest, which leaves the median right.
        times[spacing].append(float(row["time"]) if row["stopped_by"] else float("inf"))

for spacing, each in sorted(times.items()):
    print(f"{spacing:.1f} Hill radii: median {statistics.median(each):.0f} years")
    plt.semilogy([spacing] * len(each), each, "k.")
plt.xlabel("Spacing, in mutual Hill radii")
plt.ylabel("Years to the first collision")
plt.savefig("time_to_collision.png")
