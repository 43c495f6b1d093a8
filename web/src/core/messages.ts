// What passes between a `Core` and its worker.

export type Bytes = Uint8Array<ArrayBuffer>;

export type ToWorker = { module: WebAssembly.Module } | { json: string; bytes?: Bytes };

export const OUT_OF_MEMORY = "the browser has too little memory for this";

export interface Failure {
  /** An `ErrorKind` of the lab, or `crashed` or `stopped`. */
  kind: string;
  message: string;
  help: string;
}

/** One for each request, in order. */
export type FromWorker = { reply: unknown; bytes: Bytes } | { error: Failure };
