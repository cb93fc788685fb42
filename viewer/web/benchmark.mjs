// The engine in Chromium beside the native one, with AVX2 on one thread. Each time is the best of
// three whole runs, with set-up and recording. It needs `sim` on the PATH, and the page built.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { FILE_URL, FOLDER, launch, ROOT, run, Tab, write } from "./tests/browser.mjs";

const cluster = (count, steps, method) => `run = { duration = ${steps / 1000}, dt = 0.001 }
record.interval = 1
gravity = { softening = 0.01, method = "${method}" }
group = [{ layout = "plummer", count = ${count}, mass = ${1 / count}, scale = 1 }]`;

const SCENES = {
  "life, 100,000": `record.interval = 2\n${readFileSync(join(ROOT, "sim/benches/life.toml"), "utf8").replace("duration = 1000", "duration = 2")}`,
  "collisions, 32,000 at 0.3": `run.duration = 10
record = { interval = 10, events = [] }
boundary = { size = 38.22, walls = "periodic" }
collisions = {}
group = [{ layout = "lattice", count = 32000, radius = 0.5, temperature = 1 }]`,
  "gravity, tree, 100,000": cluster(100_000, 10, "tree"),
  "gravity, direct, 8,000": cluster(8000, 20, "direct"),
  "life-2d": run("sim", "new", "life-2d"),
};

const browser = await launch(...process.argv.slice(2));
// The gallery goes on drawing, in software, so it is kept small.
const tab = await Tab.started(browser, FILE_URL, { viewport: { width: 32, height: 32 } });
console.log(`Chromium ${browser.version()}`);
for (const [name, text] of Object.entries(SCENES).filter(([name]) =>
  name.includes(process.env.ONLY ?? ""),
)) {
  const path = write("scene.toml", text);
  let [native, page] = [Infinity, Infinity];
  for (let round = 0; round < 3; round++) {
    const start = performance.now();
    run("sim", "run", path, "-o", "native.bin", "--threads", "1", "--simd", "avx2");
    native = Math.min(native, (performance.now() - start) / 1000);
    const { bytes, seconds } = await tab.record([path]);
    assert.ok(bytes.equals(readFileSync(join(FOLDER, "native.bin"))));
    page = Math.min(page, seconds);
  }
  const [, duration] = text.match(/duration = ([\d.]+)/);
  const [, speed] = text.match(/^speed = ([\d.]+)/m) ?? [];
  const pace = speed ? `, ${(duration / speed / page).toFixed(1)} times real time` : "";
  console.log(
    `${name}: native ${native.toFixed(2)} s, page ${page.toFixed(2)} s, ${(page / native).toFixed(2)} times as long${pace}`,
  );
}
await browser.close();
