// The page's Web Workers, and the copy of its files that they read.

/**
 * @typedef {object} Started
 * @property {Worker} worker
 * @property {(Uint8Array | string)[]} inbox Its messages, and as text why it has ended.
 * @property {Map<number, number>} lengths How much it has of each version of a file.
 * @property {ToWorker["files"]} files For its next message.
 */

/** @type {Map<number, Started>} */
const workers = new Map();
let workerCount = 0;

/**
 * Each version of a file, in chunks. Workers share a Blob without copying it.
 * @type {Map<number, Blob[]>}
 */
const stored = new Map();

/** @param {number} version */
function storedLength(version) {
  const chunks = stored.get(version) ?? [];
  return chunks.length && (chunks.length - 1) * CHUNK_BYTES + chunks[chunks.length - 1].size;
}

/** @param {number} id */
function workerOf(id) {
  const found = workers.get(id);
  if (!found) throw new Error(`there is no worker ${id}`);
  return found;
}

/**
 * @param {WebAssembly.Module} compiled
 * @param {string} source The script of a worker.
 */
function importsForWorkers(compiled, source) {
  const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  /** @returns {Started} */
  function start() {
    /** @type {Started} */
    const started = { worker: new Worker(address), inbox: [], lengths: new Map(), files: [] };
    started.worker.onmessage = ({ data }) => started.inbox.push(data);
    started.worker.onerror = ({ message }) =>
      started.inbox.push(
        `the browser cannot run a Web Worker here${message ? `: ${message}` : ""}`,
      );
    started.worker.postMessage(compiled);
    return started;
  }
  // One is always ready, as starting takes several frames.
  let spare = start();
  return {
    start_worker() {
      workers.set(++workerCount, spare);
      spare = start();
      return workerCount;
    },
    /** @param {number} id */
    stop_worker(id) {
      workerOf(id).worker.terminate();
      workers.delete(id);
    },
    /** @param {number} id */
    post_to_worker(id) {
      const [{ worker, files }, message] = [workerOf(id), popBytes()];
      worker.postMessage({ message, files: files.splice(0) }, [message.buffer]);
    },
    /** @param {number} id */
    take_from_worker(id) {
      const message = workerOf(id).inbox.shift();
      if (message === undefined) return 0;
      give(message);
      return typeof message === "string" ? 2 : 1;
    },
    stored_length: storedLength,
    /** @type {(version: number, number: number) => void} */
    store_chunk(version, number) {
      const chunks = stored.get(version) ?? [];
      chunks[number] = new Blob([popBytes()]);
      stored.set(version, chunks);
    },
    /** @type {(id: number, version: number) => void} */
    share_file(id, version) {
      const { lengths, files } = workerOf(id);
      const [had, length] = [lengths.get(version) ?? 0, storedLength(version)];
      const first = Math.floor(had / CHUNK_BYTES);
      const chunks = stored.get(version)?.slice(first) ?? [];
      files.push(
        had < length ? { version, first, chunks } : { version, first: Infinity, chunks: [] },
      );
      lengths.set(version, length);
    },
    /** @param {number} id The worker that has just been given every file. */
    forget_unshared_files(id) {
      const current = new Set(workerOf(id).files.map(({ version }) => version));
      for (const version of stored.keys()) if (!current.has(version)) stored.delete(version);
    },
  };
}
