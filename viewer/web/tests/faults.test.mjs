// What cannot work says why, and the page goes on where it can.

import assert from "node:assert/strict";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { eventually, FILE_URL, launch, linkTo, PAGE, ROOT, run, Tab, write } from "./browser.mjs";

const browser = await launch();
after(() => browser.close());

const SMALL = { viewport: { width: 400, height: 300 } };
const BALL = "run.duration = 1\nbody = [{ velocity = [1, 0, 0] }]";

async function notice(browser, url, pattern) {
  const tab = await Tab.open(browser, url);
  await eventually(pattern, async () =>
    pattern.test(await tab.page.locator("#notice").innerText()),
  );
  await tab.context.close();
}

test("no WebGL 2", async (t) => {
  const without = await launch("--disable-webgl2");
  t.after(() => without.close());
  await notice(without, FILE_URL, /needs WebGL 2, which/);
});

test("a damaged page", async () => {
  const page = readFileSync(PAGE, "utf8");
  const changed = page.slice(0, 1e6) + (page[1e6] === "A" ? "B" : "A") + page.slice(1e6 + 1);
  await notice(browser, pathToFileURL(write("damaged.html", changed)).href, /This page is damaged/);
});

test("links that are damaged, too large or of another run", async () => {
  const tab = await Tab.started(browser, FILE_URL, SMALL);
  const sound = linkTo(BALL, 1);
  const markup = "<img src=x onerror=alert(1)>";
  for (const [link, message] of [
    [sound.slice(0, -9), /link is damaged: its end is missing/],
    [sound.replace(/(run=.{20})./, "$1"), /link is damaged: a part is missing/],
    [sound.replace("physics=2", "physics=9"), /needs physics version 9/],
    [linkTo(" ".repeat(4_000_001), 1), /unpacks to more than 4 MB/],
    [linkTo(`"${markup}" = 1`, 1), /scenario is refused.*<img/s],
    [
      linkTo("run.duration = 1\nboundary.size = 1\ngroup = [{ count = 90000000 }]", 1),
      /not enough memory/,
    ],
    [
      linkTo(
        "run = { duration = 1, dt = 1 }\nboundary.size = 1\ngravity = {}\ngroup = [{ count = 12000000 }]",
        1,
      ),
      /too large for the memory/,
    ],
    [sound, /^warning: the link's hash does not match/],
  ]) {
    await tab.page.evaluate((link) => (location.hash = link), link);
    await tab.message(message);
  }
  assert.equal(await tab.page.locator("img").count(), 0);
  await tab.close();
});

test("an endless link leaves the page drawing, and can be called off", async () => {
  const gas =
    "run.duration = 1e9\nrecord = { interval = 1e3, events = [] }\nboundary.size = 30\ncollisions = {}\ngroup = [{ count = 3000, radius = 0.5, temperature = 1 }]";
  const tab = await Tab.started(browser, FILE_URL + linkTo(gas, 1e9), SMALL);
  await tab.frames(60);
  const busy = tab.page.workers().length;
  await tab.press("Escape");
  await tab.waitFor("the worker's end", () => tab.page.workers().length === busy - 1);
  assert.deepEqual(tab.lines, []);
  await tab.close();
});

test("files that are damaged, incomplete or too large", async () => {
  const tab = await Tab.started(browser, FILE_URL, SMALL);
  const recording = readFileSync(join(ROOT, "fixtures/recordings/v1/session.bin"));
  const huge = write("huge.bin", recording);
  truncateSync(huge, 401e6);
  for (const [path, message] of [
    [write("noise.bin", "<b>noise</b>".repeat(99)), /^warning: noise.bin.* not a /],
    [write("typo.toml", "dimension = 2"), /^warning: typo.toml.*dimensions/s],
    [
      write("needs.toml", 'group = [{ layout = "file", path = "a.csv" }]'),
      /a.csv.*open them all at once/s,
    ],
    [huge, /cannot open 401.0 MB: a tab holds 400 MB/],
    [write("cut.bin", recording.subarray(0, recording.length / 2)), /cut.bin is unfinished/],
  ]) {
    await tab.pick(path);
    await tab.message(message);
  }
  await tab.close();
});

test("the file picker outlives a garbage collection", async () => {
  const script = () => {
    globalThis.HTMLInputElement.prototype.click = function () {
      globalThis.clicked = new WeakRef(this);
    };
  };
  const tab = await Tab.started(browser, FILE_URL, { ...SMALL, script });
  await tab.press("Control+o");
  await tab.page.requestGC();
  assert.equal(await tab.page.evaluate(() => globalThis.clicked.deref()?.type), "file");
  await tab.close();
});

test("no download of a quick series is lost", async () => {
  const tab = await Tab.started(browser, FILE_URL, SMALL);
  const names = Array.from({ length: 25 }, (_, index) => `${index}.txt`);
  await tab.page.evaluate(
    (names) => names.forEach((name) => globalThis.queueDownload(new Blob([name]), name)),
    names,
  );
  await tab.waitFor("every download", () => tab.downloads.length === names.length);
  assert.deepEqual(tab.downloads.map((it) => it.suggestedFilename()).sort(), names.sort());
  await tab.close();
});

test("a session that fills the tab stops, and what it has recorded downloads", async () => {
  const tab = await Tab.started(browser, FILE_URL, SMALL);
  const ballast = write("ballast.txt", "");
  truncateSync(ballast, 399.9e6);
  await tab.pick(
    ballast,
    write(
      "cloud.toml",
      "boundary.size = 9\nrecord.interval = 0.01\nview.speed = 1\ngroup = [{ count = 300, temperature = 1 }]",
    ),
  );
  await tab.message(/^warning: .*cloud.bin.*a tab holds 400 MB/);
  await tab.frames(9);
  // A worker can still read the recording, with that much else stored.
  await tab.press("Home", "Control+Enter");
  const { input: refusal } = await tab.message(/^warning: .*cloud-fork.bin.*a tab holds 400 MB/);
  assert.doesNotMatch(refusal, /what was written|sim resume/);
  await tab.press("Control+s");
  run("sim", "verify", await tab.download());
  await tab.close();
});
