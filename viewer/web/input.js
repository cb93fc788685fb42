// The mouse, fingers and keys, as the events that miniquad takes. Its own listeners lose a drag
// that leaves the canvas, take Command for no modifier, and give no letter with Ctrl.

/** As miniquad numbers them. */
const [LEFT, RIGHT, MIDDLE] = [0, 1, 2];
/** With the bit of each in `PointerEvent.buttons`. */
const BUTTON_BITS = [
  [LEFT, 1],
  [RIGHT, 2],
  [MIDDLE, 4],
];

/** As `WHEEL_PER_NOTCH` and `ZOOM_PER_NOTCH` in viewer/src/tools. */
const WHEEL_PER_NOTCH = 120;
const ZOOM_PER_NOTCH = 1.15;
/** For a wheel that counts in pixels, lines or pages. */
const WHEEL_SCALES = [1, WHEEL_PER_NOTCH / 3, WHEEL_PER_NOTCH];

/** Until a finger has moved this far or stayed this long, a second may come and make it a pinch. */
const TAP_PIXELS = 6;
const TAP_MILLISECONDS = 350;

/** With Ctrl, the viewer has these keys and the browser keeps the others. */
const SHORTCUTS = new Set(["z", "o", "s", "a", "Enter"]);

/** The canvas's pixels to one of CSS. miniquad asks once, and more than 2 costs more than it shows. */
const density = Math.min(devicePixelRatio, 2);

/** @typedef {{x: number, y: number}} Place */

/** @param {Place} place */
function movePointer({ x, y }) {
  module.mouse_move(x * density, y * density);
}

/** @type {(button: number, isDown: boolean, place: Place) => void} */
function setButton(button, isDown, place) {
  movePointer(place);
  (isDown ? module.mouse_down : module.mouse_up)(place.x * density, place.y * density, button);
}

/**
 * With Ctrl, the wheel zooms whatever the tool is.
 * @param {boolean} isDown
 */
function setControl(isDown) {
  const key = into_sapp_keycode("ControlLeft");
  if (isDown) module.key_down(key, SAPP_MODIFIER_CTRL, false);
  else module.key_up(key, 0);
}

function listenToMouse() {
  let [place, buttons] = [{ x: 0, y: 0 }, 0];
  /** @param {PointerEvent} event */
  function update(event) {
    if (event.pointerType === "touch") return;
    place = document.pointerLockElement
      ? { x: place.x + event.movementX, y: place.y + event.movementY }
      : { x: event.clientX, y: event.clientY };
    movePointer(place);
    // A second button makes no event of its own, but a move.
    for (const [button, bit] of BUTTON_BITS) {
      if ((event.buttons ^ buttons) & bit) setButton(button, (event.buttons & bit) !== 0, place);
    }
    buttons = event.buttons;
  }
  for (const type of /** @type {const} */ ([
    "pointerdown",
    "pointermove",
    "pointerup",
    "pointercancel",
  ])) {
    canvas.addEventListener(type, update);
  }
  canvas.addEventListener("pointerdown", ({ pointerId }) => {
    canvas.focus({ preventScroll: true });
    if (!document.pointerLockElement) canvas.setPointerCapture(pointerId);
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const scale = -WHEEL_SCALES[event.deltaMode];
      module.mouse_wheel(Math.round(scale * event.deltaX), Math.round(scale * event.deltaY));
    },
    { passive: false },
  );
}

/** One finger is the left button. Two pan as the middle button does, and zoom. */
function listenToFingers() {
  /** @type {Map<number, Place>} */
  const fingers = new Map();
  /** @type {"none" | "undecided" | "drag" | "pinch" | "over"} */
  let gesture = "none";
  let [start, spread, timer] = [{ x: 0, y: 0 }, 1, 0];

  function pinch() {
    const [a, b] = fingers.values();
    const middle = { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
    return { middle, apart: Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1) };
  }
  function beginDrag() {
    if (gesture !== "undecided") return;
    gesture = "drag";
    setButton(LEFT, true, start);
  }
  /** @param {PointerEvent} event */
  function lift({ pointerId, type }) {
    const place = fingers.get(pointerId);
    if (!place) return;
    if (type === "pointerup") beginDrag();
    if (gesture === "drag") setButton(LEFT, false, place);
    if (gesture === "pinch") {
      setButton(MIDDLE, false, pinch().middle);
      afterFrames(2, () => setControl(false));
    }
    fingers.delete(pointerId);
    gesture = fingers.size ? "over" : "none";
    // A finger that has gone hovers over nothing.
    afterFrames(3, () => gesture === "none" && movePointer({ x: -1e4, y: -1e4 }));
  }

  canvas.addEventListener("pointerdown", ({ pointerType, pointerId, clientX: x, clientY: y }) => {
    if (pointerType !== "touch" || (gesture !== "none" && gesture !== "undecided")) return;
    fingers.set(pointerId, { x, y });
    clearTimeout(timer);
    if (gesture === "none") {
      [gesture, start, timer] = ["undecided", { x, y }, setTimeout(beginDrag, TAP_MILLISECONDS)];
      movePointer(start);
    } else {
      [gesture, spread] = ["pinch", pinch().apart];
      setControl(true);
      setButton(MIDDLE, true, pinch().middle);
    }
  });
  canvas.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
    if (!fingers.has(pointerId)) return;
    fingers.set(pointerId, { x, y });
    if (Math.hypot(x - start.x, y - start.y) > TAP_PIXELS) beginDrag();
    if (gesture === "drag") movePointer({ x, y });
    if (gesture === "pinch") {
      const { middle, apart } = pinch();
      const wheel = Math.round(
        (WHEEL_PER_NOTCH * Math.log(apart / spread)) / Math.log(ZOOM_PER_NOTCH),
      );
      spread *= ZOOM_PER_NOTCH ** (wheel / WHEEL_PER_NOTCH);
      movePointer(middle);
      module.mouse_wheel(0, wheel);
    }
  });
  canvas.addEventListener("pointerup", lift);
  canvas.addEventListener("pointercancel", lift);
}

/** @type {(count: number, action: () => void) => void} */
function afterFrames(count, action) {
  requestAnimationFrame(() => (count > 1 ? afterFrames(count - 1, action) : action()));
}

function listenToKeys() {
  /** @type {Set<number>} */
  const held = new Set();
  /** @param {KeyboardEvent} event */
  const modifiersOf = ({ ctrlKey, metaKey, shiftKey, altKey }) =>
    (ctrlKey || metaKey ? SAPP_MODIFIER_CTRL : 0) |
    (shiftKey ? SAPP_MODIFIER_SHIFT : 0) |
    (altKey ? SAPP_MODIFIER_ALT : 0);

  canvas.addEventListener("keydown", (event) => {
    const [key, modifiers] = [into_sapp_keycode(event.code), modifiersOf(event)];
    const isCommand = modifiers & SAPP_MODIFIER_CTRL && !event.altKey;
    if (isCommand && event.key === "v") return;
    // The other function keys reload, fill the screen and open the browser's tools.
    const isBrowsers = isCommand
      ? !SHORTCUTS.has(event.key)
      : event.altKey || /^F(?!1$)\d/.test(event.key);
    if (!isBrowsers) event.preventDefault();
    if (event.key === "F12") return;
    held.add(key);
    module.key_down(key, modifiers, event.repeat);
    if ([...event.key].length === 1) module.key_press(event.key.codePointAt(0) ?? 0);
  });
  canvas.addEventListener("keyup", (event) => {
    held.delete(into_sapp_keycode(event.code));
    module.key_up(into_sapp_keycode(event.code), modifiersOf(event));
  });
  // No release will come for these.
  canvas.addEventListener("blur", () => {
    held.forEach((key) => module.key_up(key, 0));
    held.clear();
  });
  // Ctrl+V is passed on only now that its text is known.
  addEventListener("paste", ({ clipboardData }) => {
    const text = new TextEncoder().encode(clipboardData?.getData("text/plain") ?? "");
    const [start, key] = [module.allocate_vec_u8(text.length), into_sapp_keycode("KeyV")];
    memoryAt(start, text.length).set(text);
    module.on_clipboard_paste(start, text.length);
    module.key_down(key, SAPP_MODIFIER_CTRL, false);
    module.key_press("v".charCodeAt(0));
    module.key_up(key, 0);
  });
}
