// Chromium with the page in it, and the native programs to compare with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { deflateSync, inflateSync } from "node:zlib";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const PAGE = join(ROOT, "target/web/reprise.html");
export const FILE_URL = pathToFileURL(PAGE).href;

export const FOLDER = mkdtempSync(join(tmpdir(), "reprise-"));
process.on("exit", () => rmSync(FOLDER, { recursive: true }));

/** Runs `sim` or `viewer` from the PATH in the scratch folder, and returns what it printed. */
export function run(program, ...words) {
  return execFileSync(program, words, {
    cwd: FOLDER,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 28,
  });
}

export function write(name, content) {
  writeFileSync(join(FOLDER, name), content);
  return join(FOLDER, name);
}

/** The starter, with a cue ball that `Tab.ball` finds. */
export function billiards() {
  return write("billiards.toml", run("sim", "new", "billiards").replace("#f4f4f5", "#ff00ff"));
}

export function hashOf(recording) {
  return JSON.parse(run("sim", "info", recording, "--json")).state_hash;
}

export function scenarioIn(link) {
  return inflateSync(Buffer.from(link.match(/run=([^&]*)/)[1], "base64url")).toString();
}

export function linkTo(scenario, end) {
  const packed = deflateSync(scenario).toString("base64url");
  return `#reprise=1&physics=2&run=${packed}&end=${end}&hash=0123456789abcdef`;
}

export function launch(...flags) {
  const executablePath = process.env.CHROMIUM ?? run("which", "chromium").trim();
  return chromium.launch({
    executablePath,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", ...flags],
  });
}

/** The page on loopback, as any static host would serve it. */
export async function serve() {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(200, { "content-type": "text/html" }).end(readFileSync(PAGE));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  return { url: `http://127.0.0.1:${server.address().port}/reprise.html`, requests };
}

export async function eventually(what, poll, seconds = 120) {
  for (const end = Date.now() + 1000 * seconds; Date.now() < end; await sleep(50)) {
    const found = await poll();
    if (found) return found;
  }
  assert.fail(`${typeof what === "function" ? what() : what} did not come`);
}

/** A tab with a profile of its own. The viewer logs each message that it shows. */
export class Tab {
  lines = [];
  faults = [];
  requests = [];
  downloads = [];

  static async open(browser, url, { script, ...options } = {}) {
    const tab = new Tab();
    const permissions = ["clipboard-read", "clipboard-write"];
    tab.context = await browser.newContext({
      viewport: { width: 900, height: 600 },
      permissions,
      ...options,
    });
    const page = (tab.page = await tab.context.newPage());
    page.setDefaultTimeout(120_000);
    page.on("console", (line) => {
      const isFault = line.type() === "error" || /GL_INVALID|WebGL: INVALID/.test(line.text());
      (isFault ? tab.faults : tab.lines).push(line.text());
    });
    page.on("pageerror", (error) => tab.faults.push(String(error)));
    page.on(
      "request",
      (request) => request.url().startsWith("blob:") || tab.requests.push(request.url()),
    );
    page.on("download", (download) => tab.downloads.push(download));
    if (script) await page.addInitScript(script);
    await page.goto(url);
    return tab;
  }

  static async started(browser, url, options) {
    const tab = await Tab.open(browser, url, options);
    await tab.waitFor("the first frame", () => tab.page.locator("#notice").isHidden());
    await tab.frames(4);
    return tab;
  }

  waitFor(what, poll, seconds) {
    const pollUnlessFaulty = () => (assert.deepEqual(this.faults, []), poll());
    return eventually(
      () => `${what} (after ${JSON.stringify(this.lines)})`,
      pollUnlessFaulty,
      seconds,
    );
  }

  /** Takes the first line that matches. */
  async message(pattern, seconds) {
    const line = await this.waitFor(
      pattern,
      () => this.lines.find((it) => pattern.test(it)),
      seconds,
    );
    this.lines.splice(this.lines.indexOf(line), 1);
    return line.match(pattern);
  }

  /** Saves the next download in the scratch folder, and returns its path. */
  async download(name) {
    const download = await this.waitFor("a download", () => this.downloads.shift());
    const path = join(FOLDER, name ?? download.suggestedFilename());
    await download.saveAs(path);
    return path;
  }

  async frames(count) {
    while (count--) await this.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  async click(x, y) {
    await this.page.mouse.move(x, y);
    await this.frames(2);
    await this.page.mouse.click(x, y);
    await this.frames(3);
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.frames(2);
    }
  }

  async pick(...paths) {
    const chooser = this.page.waitForEvent("filechooser");
    await this.page.keyboard.press("Control+o");
    await (await chooser).setFiles(paths);
  }

  /** Files as the page has them from a drop. */
  files(paths) {
    const contents = paths.map((path) => [basename(path), readFileSync(path).toString("base64")]);
    return this.page.evaluateHandle(
      (contents) =>
        contents.map(
          ([name, text]) => new File([Uint8Array.from(atob(text), (it) => it.charCodeAt(0))], name),
        ),
      contents,
    );
  }

  async drop(files) {
    await this.page.evaluate((files) => {
      const dataTransfer = new DataTransfer();
      files.forEach((file) => dataTransfer.items.add(file));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, files);
  }

  /** As `sim run`. Returns the recording, and the seconds that its worker took. */
  async record(paths) {
    await this.page.evaluate((files) => globalThis.recordScenario(files), await this.files(paths));
    const [, seconds, warning] = await this.message(/^Recorded in (.*) s|^warning: (.*)/, 600);
    assert.equal(warning, undefined);
    return { bytes: readFileSync(await this.download("recorded.bin")), seconds: Number(seconds) };
  }

  /** The middle of the magenta pixels, in pixels of CSS, if there are any. */
  async magenta(png) {
    png ??= await this.page.screenshot({ scale: "css" });
    return this.page.evaluate(async (bytes) => {
      const image = await createImageBitmap(
        new Blob([Uint8Array.from(atob(bytes), (it) => it.charCodeAt(0))]),
      );
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
      pen.drawImage(image, 0, 0);
      // The legend, near the foot of the window, has that colour too.
      const { data, width } = pen.getImageData(0, 0, image.width, Math.floor(0.72 * image.height));
      let [x, y, count] = [0, 0, 0];
      for (let pixel = 0; 4 * pixel < data.length; pixel++) {
        const [red, green, blue] = data.subarray(4 * pixel, 4 * pixel + 3);
        if (Math.min(red, blue) > 2 * green + 90 && Math.abs(red - blue) < 25) {
          [x, y, count] = [x + (pixel % width), y + Math.floor(pixel / width), count + 1];
        }
      }
      return count > 5 ? [x / count, y / count] : null;
    }, png.toString("base64"));
  }

  ball() {
    return this.waitFor("the ball", () => this.magenta());
  }

  /** Clicks Share, and returns the link. */
  async share() {
    const { width } = this.page.viewportSize();
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.click(width - (width < 600 ? 130 : 170), 20);
    const link = await this.waitFor("a link", () =>
      this.page.evaluate(() => navigator.clipboard.readText()),
    );
    await this.frames(3);
    await this.press("Escape");
    return link;
  }

  async close() {
    await this.context.close();
    assert.deepEqual(this.faults, []);
  }
}
