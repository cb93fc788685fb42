// Playing, saving and sharing, with the mouse and the keys.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  billiards,
  FILE_URL,
  FOLDER,
  hashOf,
  launch,
  PAGE,
  ROOT,
  run,
  scenarioIn,
  serve,
  Tab,
  write,
} from "./browser.mjs";

const browser = await launch();
after(() => browser.close());

const BALL = `dimensions = 2
run.duration = 2
boundary.size = 4
species = [{ name = "ball", color = "#ff00ff" }]
body = [{ radius = 0.3, velocity = [1, 0] }]
view = { panels = [], shading = "flat", speed = 1 }`;

async function shoot(tab) {
  await tab.pick(billiards());
  await tab.message(/in this tab only/);
  const [x, y] = await tab.ball();
  await tab.page.mouse.move(x, y);
  await tab.page.mouse.down();
  await tab.page.mouse.move(x - 130, y + 2, { steps: 3 });
  await tab.frames(3);
  await tab.page.mouse.up();
  await tab.waitFor("the shot", async () => Math.abs(((await tab.magenta())?.[0] ?? x) - x) > 100);
  await tab.frames(5);
}

test("the page is under 5 MB", () => assert.ok(statSync(PAGE).size < 5e6));

test("a starter plays from the gallery, and the page makes no request", async () => {
  const { url, requests } = await serve();
  const tab = await Tab.started(browser, url);
  await tab.click(550, 110);
  await tab.message(/in this tab only/);
  await tab.frames(5);
  await tab.press("Control+s");
  const recording = await tab.download();
  assert.match(recording, /life-2d\.bin$/);
  run("sim", "verify", recording);
  assert.deepEqual([tab.requests, requests], [[url], ["/reprise.html"]]);
  await tab.close();
});

for (const [place, url] of [
  ["on loopback", (await serve()).url],
  ["from a file", FILE_URL],
]) {
  test(`a shot verifies, and its link gives the same hash in a fresh page, ${place}`, async () => {
    const tab = await Tab.started(browser, url);
    await shoot(tab);
    await tab.press("Space", "Control+s");
    const recording = await tab.download("shot.bin");
    run("sim", "verify", recording);
    assert.match(run("sim", "events", recording), /collision/);
    const [hash, link] = [hashOf(recording), await tab.share()];
    assert.ok(link.startsWith(`${url}#`) && link.endsWith(hash) && link.length < 2500, link);
    assert.match(scenarioIn(link), /interactive = true/);

    // The session goes on in the same file.
    await tab.press("Space");
    await tab.frames(5);
    await tab.press("Control+s");
    run("sim", "verify", await tab.download("longer.bin"));
    assert.notEqual(hashOf("longer.bin"), hash);
    await tab.close();

    const fresh = await Tab.started(browser, link);
    await fresh.message(new RegExp(`hash matches: ${hash}`));
    await fresh.press("Control+z");
    await fresh.message(/Undone. Forked at/);
    await fresh.press("Control+s");
    run("sim", "verify", await fresh.download("undone.bin"));
    assert.doesNotMatch(run("sim", "events", "undone.bin"), /collision/);
    await fresh.close();

    const desktop = spawnSync("viewer", [link, "--obj", "shot.obj"], {
      cwd: FOLDER,
      encoding: "utf8",
    });
    assert.match(desktop.stderr, new RegExp(`hash matches: ${hash}`));
  });
}

test("after a gesture, the page asks before it is left until the recording is downloaded", async () => {
  const tab = await Tab.started(browser, FILE_URL);
  const asks = () =>
    tab.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  assert.equal(await asks(), false);
  await shoot(tab);
  await tab.click(805, 20);
  await tab.click(780, 389);
  assert.match(await tab.download(), /\.html$/);
  await tab.frames(3);
  assert.equal(await asks(), true);
  await tab.press("Control+s");
  await tab.download();
  await tab.frames(3);
  assert.equal(await asks(), false);
  await tab.close();
});

test("takes, instruments and each export work on a dropped recording", async () => {
  run(
    "sim",
    "run",
    write(
      "gas.toml",
      `${BALL.replace("panels = [], ", "trails = true, plots = ['energy', 'speeds'], ")}
collisions = {}
group = [{ count = 30, radius = 0.05, temperature = 1 }]`,
    ),
    "-o",
    "gas.bin",
  );
  const tab = await Tab.started(browser, FILE_URL);
  await tab.drop(await tab.files([join(FOLDER, "gas.bin")]));
  await tab.ball();
  await tab.press("End");
  await tab.frames(8);
  await tab.press("o");
  const saved = [await tab.download(), await tab.download()].sort();
  run("viewer", "gas.bin", "--at", "end", "--obj", "native.obj");
  const lines = (path) =>
    readFileSync(path, "utf8")
      .split("\n")
      .filter((it) => !it.startsWith("mtllib"));
  assert.deepEqual(lines(saved[1]), lines(join(FOLDER, "native.obj")));
  assert.match(readFileSync(saved[0], "utf8"), /newmtl ball/);

  const save = async (y) => (await tab.click(805, 20), await tab.click(780, y), tab.download());
  assert.ok(await tab.magenta(readFileSync(await save(122))));
  run("sim", "check", await save(167));

  await tab.press("Home", "n");
  await tab.message(/Comparing with Take 2/);
  await tab.frames(10);
  await tab.press("PageUp");
  await tab.message(/Showing Take 2/);
  await tab.press("Control+s");
  run("sim", "verify", await tab.download("take.bin"));
  assert.deepEqual(
    tab.lines.filter((line) => line.startsWith("warning")),
    [],
  );
  await tab.close();
});

test("a recording of the first release plays and forks", async () => {
  const tab = await Tab.started(browser, FILE_URL);
  await tab.pick(join(ROOT, "fixtures/recordings/v1/session.bin"));
  // Opening gives no message, and no key works until it is done.
  await tab.waitFor("the recording", () => tab.press("Control+s").then(() => tab.downloads[0]));
  await tab.frames(10);
  await tab.press("Control+Enter");
  await tab.message(/Forked at/);
  const link = await tab.share();
  assert.match(link, /physics=1/);
  await tab.close();
  const fresh = await Tab.started(browser, link);
  await fresh.message(/hash matches.*physics version 1/);
  await fresh.close();
});

test("viewer --html plays where it was told to, also in a notebook's frame", async () => {
  const name = "<script>alert(1)<!--.bin";
  run("sim", "run", write("ball.toml", `name = "</script><b>"\n${BALL}`), "-o", name);
  const places = [];
  for (const at of ["0", "1.5"]) {
    run("viewer", name, "--html", "out.html", "--page", PAGE, "--at", at);
    const source = readFileSync(join(FOLDER, "out.html"), "utf8")
      .replaceAll("&", "&amp;")
      .replaceAll('"', "&quot;");
    write(
      "notebook.html",
      `<body style="margin: 0"><iframe style="border: 0" width=890 height=590 srcdoc="${source}"></iframe>`,
    );
    const tab = await Tab.open(
      browser,
      pathToFileURL(join(FOLDER, at === "0" ? "out.html" : "notebook.html")).href,
    );
    places.push((await tab.ball())[0]);
    await tab.close();
  }
  assert.ok(places[1] > places[0] + 100, `${places}`);
});

test("a run that is too long for a link is offered as one file", async () => {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const rows = Array.from({ length: 5000 }, () => `${random()},${random()}`);
  const scenario = `${BALL.replace("[1, 0]", "[0, 0]").replace("body = [{", "body = [{ position = [-1, 0],")}
group = [{ layout = "file", path = "dust.csv", radius = 0.001 }]`;
  const tab = await Tab.started(browser, FILE_URL);
  await tab.pick(write("dust.csv", `x,y\n${rows.join("\n")}`), write("dust.toml", scenario));
  await tab.message(/in this tab only/);
  await tab.click(730, 20);
  await tab.message(/too long for a link/i);
  await tab.press("Enter");
  const page = await tab.download();
  await tab.close();
  const fresh = await Tab.started(browser, pathToFileURL(page).href);
  await fresh.ball();
  await fresh.press("Control+s");
  run("sim", "verify", await fresh.download("dust.bin"));
  await fresh.close();
});
