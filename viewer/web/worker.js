// A Web Worker, which does one piece of work for the page: see viewer/src/isolate.

/** Files are read from the page in blocks, of which the latest are kept. */
const BLOCK_BYTES = 1 << 16;
const MAX_BLOCKS = 128;

/**
 * The chunks of each version of a file.
 * @type {Map<number, Blob[]>}
 */
const files = new Map();
/** @type {Map<string, Uint8Array>} */
const blocks = new Map();

/**
 * @param {number} version
 * @param {number} number
 * @param {number} length How much of it is needed. The last block of a file may have grown.
 */
function block(version, number, length) {
  const key = `${version} ${number}`;
  let bytes = blocks.get(key);
  blocks.delete(key);
  if (!bytes || bytes.length < length) {
    const start = (number * BLOCK_BYTES) % CHUNK_BYTES;
    const chunk = files.get(version)?.[Math.floor((number * BLOCK_BYTES) / CHUNK_BYTES)];
    try {
      bytes = new Uint8Array(
        new FileReaderSync().readAsArrayBuffer((chunk ?? new Blob()).slice(start, start + BLOCK_BYTES)),
      );
    } catch (error) {
      // That is how a browser says that it had no room for a Blob.
      throw new RangeError("it has dropped a part of the recording", { cause: error });
    }
  }
  blocks.set(key, bytes);
  if (blocks.size > MAX_BLOCKS) blocks.delete(blocks.keys().next().value ?? key);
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
    for (let done = 0; done < length; ) {
      const start = (offset + done) % BLOCK_BYTES;
      const end = Math.min(BLOCK_BYTES, start + length - done);
      const bytes = block(version, Math.floor((offset + done) / BLOCK_BYTES), end);
      memoryAt(into + done, end - start).set(bytes.subarray(start, end));
      done += end - start;
    }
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
