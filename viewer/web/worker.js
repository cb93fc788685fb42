// A Web Worker, which does one piece of work for the page: see viewer/src/isolate.

/** This many of the chunks that were read last are kept. */
const MAX_CACHED = 48;

/**
 * The chunks of each version of a file.
 * @type {Map<number, Blob[]>}
 */
const files = new Map();
/** @type {Map<Blob, Uint8Array>} */
const cached = new Map();

/**
 * It is read whole. In Chromium a slice is a copy, which counts against the room for Blobs.
 * @param {Blob} chunk
 */
function bytesOf(chunk) {
  let bytes = cached.get(chunk);
  cached.delete(chunk);
  try {
    bytes ??= new Uint8Array(new FileReaderSync().readAsArrayBuffer(chunk));
  } catch (error) {
    // That is how a browser says that it had no room for a Blob.
    throw new RangeError("it has dropped a part of the recording", { cause: error });
  }
  cached.set(chunk, bytes);
  if (cached.size > MAX_CACHED) cached.delete(cached.keys().next().value ?? chunk);
  return bytes;
}

const workerImports = {
  ...commonImports,
  post_to_page() {
    const message = popBytes();
    postMessage(message, [message.buffer]);
  },
  /** @type {(version: number, offset: number, into: number, length: number) => void} */
  read_from_page(version, offset, into, length) {
    // The module never reads across the end of a chunk.
    const chunk = files.get(version)?.[Math.floor(offset / CHUNK_BYTES)];
    if (!chunk) throw new Error("a chunk of a file has not been shared");
    const start = offset % CHUNK_BYTES;
    memoryAt(into, length).set(bytesOf(chunk).subarray(start, start + length));
  },
};

/** Each action waits for the one before it, and none follows a failure. */
let actions = Promise.resolve(true);

/** @param {() => unknown} action */
function enqueue(action) {
  actions = actions
    .then(async (isSound) => isSound && (await action(), true))
    .catch((error) => (postMessage(describe(error)), false));
}

// A turn is a message to this worker itself. So it comes after all that the page has sent
// meanwhile, and without the 4 ms that a timer adds.
const turns = new MessageChannel();
let isTurnDue = false;
let timer = 0;

function requestTurn() {
  if (!isTurnDue) turns.port2.postMessage(null);
  isTurnDue = true;
}

turns.port1.onmessage = () =>
  enqueue(() => {
    isTurnDue = false;
    clearTimeout(timer);
    const wait = module.reprise_work();
    if (wait < 1) requestTurn();
    else if (wait < Infinity) timer = setTimeout(requestTurn, wait);
  });

onmessage = (/** @type {MessageEvent<WebAssembly.Module | ToWorker>} */ { data }) =>
  enqueue(() => {
    if (!("message" in data)) return instantiate(data, { reprise: workerImports }, () => true);
    for (const { version, first, chunks } of data.files) {
      files.set(version, (files.get(version) ?? []).slice(0, first).concat(chunks));
    }
    give(data.message);
    module.reprise_receive();
    return requestTurn();
  });
