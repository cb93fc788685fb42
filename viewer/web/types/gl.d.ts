// The globals of miniquad's gl.js that the page uses.

declare const canvas: HTMLCanvasElement;
declare const importObject: { env: Record<string, (...numbers: number[]) => unknown> };
declare const SAPP_MODIFIER_SHIFT: number;
declare const SAPP_MODIFIER_CTRL: number;
declare const SAPP_MODIFIER_ALT: number;
declare let gl: WebGL2RenderingContext;
declare let wasm_memory: WebAssembly.Memory;
declare let wasm_exports: Exports;
declare function into_sapp_keycode(code: string): number;
