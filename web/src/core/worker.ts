// The worker, which holds one instance of the lab. `web/lib.rs` is the other side of its functions.

import { type Bytes, type FromWorker, OUT_OF_MEMORY, type ToWorker } from "./messages.ts";

interface Exports {
  memory: WebAssembly.Memory;
  inbox(length: number): number;
  respond(jsonLength: number): void;
}

let lab: Exports;
let started: Promise<void>;
let panic = "";

/** Addresses and lengths come signed. */
function view(address: number, length: number): Uint8Array {
  return new Uint8Array(lab.memory.buffer, address >>> 0, length >>> 0);
}

function text(address: number, length: number): string {
  return new TextDecoder().decode(view(address, length));
}

async function start(module: WebAssembly.Module): Promise<void> {
  const origin = performance.timeOrigin;
  const page = {
    milliseconds_since_1970: (): number => origin + performance.now(),
    panicked(address: number, length: number): void {
      panic = text(address, length);
    },
    reply(json: number, jsonLength: number, address: number, length: number): void {
      const bytes = view(address, length).slice();
      postMessage({ ...JSON.parse(text(json, jsonLength)), bytes }, { transfer: [bytes.buffer] });
    },
  };
  lab = (await WebAssembly.instantiate(module, { page })).exports as unknown as Exports;
}

function respond(json: string, bytes: Bytes = new Uint8Array()): void {
  const request = new TextEncoder().encode(json);
  const length = request.length + bytes.length;
  const inbox = view(lab.inbox(length), length);
  inbox.set(request);
  inbox.set(bytes, request.length);
  lab.respond(request.length);
}

/** A failed allocation traps without a panic. */
function crashed(error: unknown): FromWorker {
  const isFault = panic
    ? !panic.includes("capacity overflow")
    : !/unreachable|out of memory|allocat/i.test(String(error));
  const message = isFault ? `the lab failed (${panic || error})` : OUT_OF_MEMORY;
  return { error: { kind: "crashed", message, help: "try a smaller setting, or the command line" } };
}

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) {
    started = start(data.module);
    return;
  }
  try {
    await started;
    respond(data.json, data.bytes);
  } catch (error) {
    postMessage(crashed(error));
  }
});
