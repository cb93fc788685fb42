// The browser's engine gives the bytes of the native one.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { FILE_URL, FOLDER, launch, ROOT, run, serve, Tab } from "./browser.mjs";

const SCENARIOS = ["scenarios", "orbits"].flatMap((name) => {
  const folder = join(ROOT, "fixtures", name);
  return readdirSync(folder)
    .filter((it) => it.endsWith(".toml"))
    .map((it) => join(folder, it));
});
for (const path of SCENARIOS) run("sim", "run", path, "-o", `${basename(path)}.bin`);

/** Chromium has no switch for this, so its compiler is made to refuse, as an older one does. */
function refuseRelaxedSimd() {
  const compile = WebAssembly.compile;
  WebAssembly.compile = async (bytes) => {
    const offsets = JSON.parse(document.getElementById("relaxed-offsets").text);
    if (offsets.some((offset) => bytes[offset + 1] === 0x85)) throw new WebAssembly.CompileError();
    return compile(bytes);
  };
}

for (const [title, url, flags, script] of [
  ["with relaxed SIMD, on loopback", (await serve()).url, []],
  ["without relaxed SIMD, from a file", FILE_URL, [], refuseRelaxedSimd],
  ["with relaxed SIMD that rounds twice", FILE_URL, ["--js-flags=--no-enable-fma3"]],
]) {
  test(`every fixture's recording is the native one, ${title}`, async (t) => {
    const browser = await launch(...flags);
    t.after(() => browser.close());
    const tab = await Tab.started(browser, url, { script, viewport: { width: 160, height: 120 } });
    assert.equal(
      tab.lines.some((line) => line.includes("no relaxed SIMD")),
      Boolean(script),
    );
    assert.ok(SCENARIOS.some((path) => path.endsWith("tree-2.toml")));
    for (const path of SCENARIOS) {
      const { bytes } = await tab.record([path]);
      assert.ok(bytes.equals(readFileSync(join(FOLDER, `${basename(path)}.bin`))), path);
    }
    await tab.close();
  });
}
