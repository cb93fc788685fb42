// Files and text between the user and the module: picked, dropped, embedded, downloaded and copied.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Failure("This page is damaged: a part of it is missing.");
  return found;
}

/** @param {string} text */
function warn(text) {
  give(text);
  module.reprise_warn();
}

/**
 * A piece at a time, so that a large file is never in memory twice as a string.
 * @param {string} text
 */
function fromBase64(text) {
  const pieces = [];
  for (let start = 0; start < text.length; start += CHUNK_BYTES) {
    const characters = atob(text.slice(start, start + CHUNK_BYTES));
    const bytes = new Uint8Array(characters.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
    pieces.push(bytes);
  }
  return new Blob(pieces);
}

/** The module takes one set of files at a time. */
let uploads = Promise.resolve();

/**
 * @param {File[]} files
 * @param {() => void} finish
 */
function upload(files, finish) {
  const read = async () => {
    const size = files.reduce((sum, file) => sum + file.size, 0);
    for (const file of module.reprise_begin_files(size) ? files : []) {
      give(file.name);
      module.reprise_add_file();
      // A folder has the size 0 on some systems, and fails only when it is read.
      for (let start = 0; start === 0 || start < file.size; start += 16 * CHUNK_BYTES) {
        const piece = await file
          .slice(start, start + 16 * CHUNK_BYTES)
          .arrayBuffer()
          .catch(String);
        if (typeof piece === "string") return warn(`cannot read ${file.name}: ${piece}`);
        give(new Uint8Array(piece));
        module.reprise_extend_file();
      }
    }
    finish();
  };
  uploads = uploads.then(read).catch(showFailure);
}

/** @type {(files: Iterable<File>, isView: boolean) => void} */
function openFiles([...files], isView) {
  if (files.length) upload(files, () => module.reprise_open_files(isView));
}

/**
 * Runs a scenario to its end, as `sim run` does, and downloads the recording.
 * @param {File[]} files The scenario, and then the files that it names.
 */
function recordScenario(files) {
  upload(files, () => module.reprise_record_files());
}

/** Those that `viewer --html` has put into this page. */
async function openEmbeddedFiles() {
  const holder = element("files", HTMLScriptElement);
  const lines = holder.text.split(/\r?\n/);
  holder.textContent = "";
  const files = [];
  try {
    for (let line = 0; line + 1 < lines.length; line += 2) {
      files.push(new File([fromBase64(lines[line + 1])], await fromBase64(lines[line]).text()));
    }
  } catch {
    return warn("this page is damaged: the run in it cannot be read");
  }
  openFiles(files, false);
}

function listenToDrops() {
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    openFiles(event.dataTransfer?.files ?? [], false);
  });
}

/** Chromium drops a download in silence if ten others began within a second. */
const DOWNLOAD_GAP_MS = 120;
let downloads = Promise.resolve();

/** @type {(content: Blob, name: string) => void} */
function queueDownload(content, name) {
  const begin = async () => {
    const href = URL.createObjectURL(content);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    // The browser may first ask where to save it.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    await new Promise((resolve) => setTimeout(resolve, DOWNLOAD_GAP_MS));
  };
  downloads = downloads.then(begin).catch(showFailure);
}

/**
 * It is in no document, so the browser may collect it before the files come unless it is kept.
 * @type {HTMLInputElement}
 */
let picker;

const fileImports = {
  /** @param {boolean} isView */
  pick_files(isView) {
    // It takes any file: a phone would grey out the endings that it does not know.
    const input = Object.assign(document.createElement("input"), {
      type: "file",
      multiple: !isView,
    });
    input.onchange = () => openFiles(input.files ?? [], isView);
    picker = input;
    picker.click();
  },
  /** @type {(version: number, length: number) => void} */
  download(version, length) {
    const content = new Blob(stored.get(version)).slice(0, length, "application/octet-stream");
    queueDownload(content, popText());
  },
  async copy_text() {
    const text = popText();
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      const field = Object.assign(element("copy-text", HTMLTextAreaElement), { value: text });
      element("copy", HTMLDialogElement).showModal();
      field.select();
    }
  },
};
