// The page's side of a worker that runs the lab.

import type { Bytes, Failure, FromWorker, ToWorker } from "./messages.ts";

export class CoreError extends Error {
  readonly kind: string;
  readonly help: string;

  constructor({ kind, message, help }: Failure) {
    super(message);
    this.kind = kind;
    this.help = help;
  }
}

/** An error in what the person gave, with its fix. */
export function inputError(message: string, help: string): CoreError {
  return new CoreError({ kind: "Input", message, help });
}

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  const failure = (message: string, help: string): CoreError =>
    new CoreError({ kind: "System", message, help });
  if (location.protocol === "file:") {
    throw failure("a browser will not run this page from a file", "serve its folder: python3 -m http.server");
  }
  const response = await fetch("icelab.wasm").catch(() => undefined);
  if (!response?.ok) throw failure("icelab.wasm could not be downloaded", "check the connection, and reload");
  try {
    // Not every host gives the type that streaming needs.
    const canStream = response.headers.get("content-type") === "application/wasm";
    return await (canStream
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer()));
  } catch (error) {
    throw failure(`this browser cannot run the lab (${error})`, "use a browser of 2023 or later");
  }
}

interface Answer {
  reply: unknown;
  bytes: Bytes;
}

/** An instance of the lab, with its own state and files. It answers in the order of asking. */
export class Core {
  /** Called once the worker has lost all that it held. */
  onRestart: () => void = () => {};
  #worker: Promise<Worker> | undefined;
  #waiting: { resolve(answer: Answer): void; reject(error: unknown): void }[] = [];
  #heardAt = 0;

  async call<Reply = null>(to: string, action = "", fields: object = {}): Promise<Reply> {
    return (await this.#ask({ ...fields, to, do: action })).reply as Reply;
  }

  async write(path: string, bytes: Bytes): Promise<void> {
    await this.#ask({ to: "files", do: "write", path }, bytes);
  }

  async read(path: string): Promise<Bytes> {
    return (await this.#ask({ to: "files", do: "read", path })).bytes;
  }

  /** For how many milliseconds it has been busy with one request. */
  silence(): number {
    return this.#waiting.length > 0 ? performance.now() - this.#heardAt : 0;
  }

  /** Without shared memory, which a plain host does not allow, only this ends a call under way. */
  stop(): void {
    this.#restart({ kind: "stopped", message: "the work was stopped", help: "" });
  }

  #ask(request: object, bytes?: Bytes): Promise<Answer> {
    this.#worker ??= this.#start();
    if (this.#waiting.length === 0) this.#heardAt = performance.now();
    const message: ToWorker = { json: JSON.stringify(request), bytes };
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#worker?.then((worker) => worker.postMessage(message), reject);
    });
  }

  async #start(): Promise<Worker> {
    const waiting = this.#waiting;
    compiled ??= compile();
    const module = await compiled;
    const worker = new Worker("worker.js");
    worker.postMessage({ module } satisfies ToWorker);
    worker.onmessage = ({ data }: MessageEvent<FromWorker>): void => {
      if (waiting !== this.#waiting) return;
      this.#heardAt = performance.now();
      if (!("error" in data)) waiting.shift()?.resolve(data);
      else if (data.error.kind === "crashed") this.#restart(data.error);
      else waiting.shift()?.reject(new CoreError(data.error));
    };
    worker.onerror = (): void =>
      this.#restart({ kind: "crashed", message: "the lab's worker has failed", help: "reload the page" });
    return worker;
  }

  #restart(failure: Failure): void {
    this.#worker?.then(
      (worker) => worker.terminate(),
      () => {},
    );
    this.#worker = undefined;
    for (const call of this.#waiting) call.reject(new CoreError(failure));
    this.#waiting = [];
    this.onRestart();
  }
}
