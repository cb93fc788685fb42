// Starting the page.

/** `v128.bitselect` and `nop`: as long as `f32x4.relaxed_madd`, and of the same type. */
const STAND_IN = [0xfd, 0x52, 0x01];
/** A module that has only the type of a function that returns a `v128`. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 0x60, 0, 1, 0x7b];
/** A worker's, those for hyperlinks, and those of wasm-bindgen, which a dependency links unused. */
const UNUSED_IMPORTS = /^(post_to_page|read_from_page|quad_url_|js_|__wbindgen)/;

let hasFailed = false;
let isUnsaved = false;

/** @param {unknown} error */
function showFailure(error) {
  if (hasFailed) return;
  hasFailed = true;
  console.error(error);
  element("notice-text", HTMLParagraphElement).textContent = describe(error);
  element("notice", HTMLDivElement).hidden = false;
  workers.forEach(({ worker }) => worker.terminate());
}

/** @param {string} id */
async function bytesIn(id) {
  return new Uint8Array(await fromBase64(element(id, HTMLScriptElement).text).arrayBuffer());
}

async function unpackModule() {
  const [{ instance }, packed] = [
    await WebAssembly.instantiate(await bytesIn("unpacker")),
    await bytesIn("module"),
  ];
  const { memory, resize, unpack } = /** @type {Unpacker} */ (instance.exports);
  /** @param {number} length */
  const held = (length) => {
    const start = resize(length);
    return new Uint8Array(memory.buffer, start, length);
  };
  held(packed.length).set(packed);
  return held(unpack());
}

/** The engine finds by a test that the stand-in is no fused multiply-add, and emulates one. */
async function compile() {
  if (!globalThis.WebAssembly?.validate(new Uint8Array(SIMD_PROBE))) {
    throw new Failure(
      "Reprise needs WebAssembly with SIMD, which this browser lacks or has switched off.",
    );
  }
  const bytes = await unpackModule().catch(() => null);
  if (!bytes?.length) throw new Failure("This page is damaged: its program cannot be unpacked.");
  try {
    return await WebAssembly.compile(bytes);
  } catch {
    console.log("This browser has no relaxed SIMD, so the gravity tree is slower");
    for (const offset of JSON.parse(element("relaxed-offsets", HTMLScriptElement).text)) {
      bytes.set(STAND_IN, offset);
    }
  }
  return WebAssembly.compile(bytes).catch((error) => {
    throw new Failure(`This browser cannot run Reprise: ${error}`);
  });
}

function fitCanvas() {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.max(1, Math.round(side * density)),
  );
  const isChanged = width !== canvas.width || height !== canvas.height;
  if (isChanged) Object.assign(canvas, { width, height });
  return isChanged;
}

function drawFrame() {
  if (hasFailed) return;
  try {
    if (fitCanvas()) module.resize(canvas.width, canvas.height);
    module.frame();
    requestAnimationFrame(drawFrame);
  } catch (error) {
    showFailure(error);
  }
}

/**
 * Those of gl.js, but for what it lacks or does otherwise than the viewer needs.
 * @param {WebGL2RenderingContext} context
 */
function miniquadImports(context) {
  const { glTexImage2D } = importObject.env;
  return {
    ...importObject.env,
    init_webgl: () => void (gl = context),
    dpi_scale: () => density,
    setup_canvas_size: fitCanvas,
    run_animation_loop() {},
    // macroquad empties the clipboard for its own user interface. The viewer copies by `copy_text`.
    sapp_set_clipboard() {},
    /** @param {boolean} isGrabbed */
    async sapp_set_cursor_grab(isGrabbed) {
      // Where the browser refuses, the mouse still looks around, up to the edge.
      if (isGrabbed) await Promise.resolve(canvas.requestPointerLock()).catch(() => {});
      else document.exitPointerLock();
    },
    /** @param {number} isOn */
    glDepthMask: (isOn) => context.depthMask(isOn !== 0),
    /** @type {(target: number, level: number, format: number, ...rest: number[]) => void} */
    glTexImage2D(target, level, format, ...rest) {
      const sized = format === context.DEPTH_COMPONENT ? context.DEPTH_COMPONENT32F : format;
      glTexImage2D(target, level, sized, ...rest);
    },
  };
}

/** Returns whether the address has one. */
function openLink() {
  if (!location.hash.startsWith("#reprise=")) return false;
  give(location.hash);
  module.reprise_open_link();
  return true;
}

/** The page as it came, without the run that may be in it. */
function ownSource() {
  const page = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));
  page.querySelector("#notice")?.removeAttribute("hidden");
  page.querySelector("#copy")?.removeAttribute("open");
  for (const name of ["style", "tabindex"]) page.querySelector("canvas")?.removeAttribute(name);
  return `<!doctype html>\n${page.outerHTML}\n`;
}

async function start() {
  const context = canvas.getContext("webgl2", { alpha: false, antialias: false });
  if (!context) {
    throw new Failure(
      "Reprise needs WebGL 2, which this browser lacks or has switched off. Try another browser, or switch on its hardware acceleration.",
    );
  }
  canvas.addEventListener("webglcontextlost", () =>
    showFailure(
      new Failure(
        "The browser has taken the graphics away from this page, perhaps for lack of memory. Reload it to start again.",
      ),
    ),
  );
  const compiled = await compile();
  const reprise = {
    ...commonImports,
    ...fileImports,
    ...importsForWorkers(compiled, element("worker", HTMLScriptElement).text),
    give_address: () =>
      give(/^(https?|file):$/.test(location.protocol) ? location.href.split("#")[0] : ""),
    give_page: () => give(ownSource()),
    /** @param {number} is */
    set_unsaved: (is) => void (isUnsaved = is !== 0),
  };
  await instantiate(compiled, { env: miniquadImports(context), reprise }, (name) =>
    UNUSED_IMPORTS.test(name),
  );
  [wasm_memory, wasm_exports] = [module.memory, module];
  module.main();
  drawFrame();
  if (hasFailed) return;
  element("notice", HTMLDivElement).hidden = true;
  // Only now, or gl.js would take the keys from the notebook that this page may be in.
  canvas.tabIndex = 0;
  if (window === top) canvas.focus();
  for (const listen of [listenToMouse, listenToFingers, listenToKeys, listenToDrops]) listen();
  addEventListener("beforeunload", (event) => isUnsaved && !hasFailed && event.preventDefault());
  addEventListener("hashchange", openLink);
  if (openLink()) element("files", HTMLScriptElement).textContent = "";
  else await openEmbeddedFiles();
}

start().catch(showFailure);
