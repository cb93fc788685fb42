/** Those of the viewer take their bytes and text from `give`. The others are miniquad's. */
type Exports = {
  memory: WebAssembly.Memory;
  main(): void;
  reprise_buffer(length: number): number;
  reprise_receive(): void;
  reprise_work(): number;
  reprise_open_link(): void;
  reprise_warn(): void;
  reprise_begin_files(bytes: number): number;
  reprise_add_file(): void;
  reprise_extend_file(): void;
  reprise_open_files(isView: boolean): void;
  reprise_record_files(): void;
  frame(): void;
  resize(width: number, height: number): void;
  mouse_move(x: number, y: number): void;
  mouse_down(x: number, y: number, button: number): void;
  mouse_up(x: number, y: number, button: number): void;
  mouse_wheel(x: number, y: number): void;
  key_down(key: number, modifiers: number, isRepeat: boolean): void;
  key_up(key: number, modifiers: number): void;
  key_press(character: number): void;
  allocate_vec_u8(length: number): number;
  on_clipboard_paste(start: number, length: number): void;
};

/** The exports of pack/unpack.rs. */
type Unpacker = { memory: WebAssembly.Memory; resize(length: number): number; unpack(): number };

type ToWorker = {
  message: Uint8Array;
  /** The chunks of each file from the `first` on. */
  files: { version: number; first: number; chunks: Blob[] }[];
};
