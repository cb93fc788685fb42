// Fingers on a phone's screen. A link tells what they did, as it has the camera and the inputs.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { billiards, FILE_URL, FOLDER, launch, run, scenarioIn, Tab, write } from "./browser.mjs";

const browser = await launch();
after(() => browser.close());

const PHONE = { viewport: { width: 390, height: 740 }, hasTouch: true, isMobile: true };
const BALL = `species = [{ name = "ball", color = "#ff00ff" }]
boundary.size = 4
body = [{ radius = 0.4 }]
run.duration = 10`;

async function phoneWith(path) {
  const tab = await Tab.started(browser, FILE_URL, PHONE);
  await tab.drop(await tab.files([path]));
  return tab;
}

/** Each finger goes from its first place to its second. */
async function swipe(tab, ...fingers) {
  const session = await tab.context.newCDPSession(tab.page);
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const at = (from, to) => from + share * (to - from);
    const touchPoints = fingers.map(([from, to], id) => ({
      id,
      x: at(from[0], to[0]),
      y: at(from[1], to[1]),
    }));
    await session.send("Input.dispatchTouchEvent", {
      type: share ? "touchMove" : "touchStart",
      touchPoints,
    });
    if (share < 1) await tab.frames(1);
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await tab.frames(5);
}

async function camera(tab) {
  const text = scenarioIn(await tab.share());
  const number = (key) => Number(text.match(new RegExp(`${key} = (.*)`))[1]);
  return { yaw: number("yaw"), span: number("span") };
}

test("one finger orbits, and two zoom by as much as they part", async () => {
  const tab = await phoneWith(
    write("cube.toml", `${BALL}\nview = { shading = "flat", camera = { yaw = 5, span = 12 } }`),
  );
  const [x, y] = await tab.ball();
  await swipe(tab, [
    [x, y + 100],
    [x - 100, y + 100],
  ]);
  const turned = await camera(tab);
  assert.ok(
    Math.abs(Math.abs(turned.yaw - 5) - 30) < 2 && turned.span === 12,
    JSON.stringify(turned),
  );
  await swipe(
    tab,
    [
      [x - 40, y],
      [x - 80, y],
    ],
    [
      [x + 40, y],
      [x + 80, y],
    ],
  );
  const zoomed = await camera(tab);
  assert.ok(Math.abs(zoomed.span - 6) < 0.3 && zoomed.yaw === turned.yaw, JSON.stringify(zoomed));
  await tab.close();
});

test("a finger scrubs", async () => {
  run("sim", "run", write("still.toml", `${BALL}\nview.shading = "flat"`), "-o", "still.bin");
  const tab = await phoneWith(join(FOLDER, "still.bin"));
  await tab.ball();
  await swipe(tab, [
    [60, 700],
    [10 + 0.7 * 370, 700],
  ]);
  await tab.press("Control+Enter");
  const [, time] = await tab.message(/Forked at t = (\S+)/);
  assert.ok(Math.abs(time - 7) < 0.1, time);
  await tab.close();
});

test("a finger throws", async () => {
  const tab = await phoneWith(
    write("throw.toml", `dimensions = 2\n${BALL}\nview = { tool = "throw", shading = "flat" }`),
  );
  const [x, y] = await tab.ball();
  await swipe(tab, [
    [x, y],
    [x + 60, y - 60],
  ]);
  const inputs = scenarioIn(await tab.share()).split("[[input]]");
  assert.match(inputs[1], /action = "hold"/);
  const [, right, up] = inputs.at(-1).match(/velocity = \[(.*), (.*)\]/);
  assert.ok(right > 0 && up > 0, inputs.at(-1));
  await tab.close();
});

test("a finger plays the cue, and a pinch on the ball does not", async () => {
  const tab = await phoneWith(billiards());
  let [x, y] = await tab.ball();
  await swipe(
    tab,
    [
      [x, y],
      [x - 5, y],
    ],
    [
      [x + 60, y],
      [x + 65, y],
    ],
  );
  assert.doesNotMatch(scenarioIn(await tab.share()), /interactive/);
  [x, y] = await tab.ball();
  await swipe(tab, [
    [x, y],
    [x - 100, y],
  ]);
  const [, right, up] = scenarioIn(await tab.share()).match(/velocity = \[(.*), (.*)\]/);
  assert.ok(right > 10 * Math.abs(up), `${right} ${up}`);
  await tab.close();
});
