// One instance of the module, on the page or in a worker, and the bytes that pass in and out.
"use strict";

/** As `CHUNK_BYTES` in formats/src/platform. */
const CHUNK_BYTES = 1 << 18;

/** @type {Exports} */
let module;

/**
 * What the module has given for its next call.
 * @type {Uint8Array<ArrayBuffer>[]}
 */
const pushed = [];

/**
 * A view that is valid until the module next runs.
 * @param {number} start
 * @param {number} length
 */
function memoryAt(start, length) {
  return new Uint8Array(module.memory.buffer, start, length);
}

function popBytes() {
  return pushed.pop() ?? new Uint8Array();
}

function popText() {
  return new TextDecoder().decode(popBytes());
}

/**
 * Hands the module an argument, or the result of an import.
 * @param {Uint8Array | string} value
 */
function give(value) {
  const bytes = typeof value === "string" ? new TextEncoder().encode(value) : value;
  const start = module.reprise_buffer(bytes.length);
  memoryAt(start, bytes.length).set(bytes);
}

/** The module has ended itself, and the message is for the user. */
class Failure extends Error {}

/** @param {unknown} error */
function describe(error) {
  if (error instanceof Failure) return error.message;
  if (error instanceof RangeError && !/stack/i.test(error.message)) {
    return `The browser has no more memory for this tab (${error.message}). Open the run in the desktop viewer.`;
  }
  return `Reprise has met a fault of its own: ${String(error)}`;
}

const commonImports = {
  milliseconds: () => performance.now(),
  /** @type {(start: number, length: number) => void} */
  push_bytes: (start, length) => void pushed.push(memoryAt(start, length).slice()),
  log: () => console.log(popText()),
  fail: () => {
    throw new Failure(popText());
  },
};

/**
 * Adds an import that fails for each of the module's that `isAbsent` says this side has no use for.
 * @param {WebAssembly.Module} compiled
 * @param {Record<string, WebAssembly.ModuleImports>} imports
 * @param {(name: string) => boolean} isAbsent
 */
async function instantiate(compiled, imports, isAbsent) {
  for (const { module: group, name } of WebAssembly.Module.imports(compiled)) {
    if (isAbsent(name)) {
      (imports[group] ??= {})[name] ??= () => {
        throw new Error(`${name} was called on the wrong side`);
      };
    }
  }
  const instance = await WebAssembly.instantiate(compiled, imports);
  module = /** @type {Exports} */ (instance.exports);
}
