// A round in a worker. A search can be ended only with its worker, so the round is also kept here.

import { Core, inputError } from "../core/client.ts";
import { lend, runs, runsReady } from "../shell/runs.ts";
import type { Begun } from "./types.ts";

function randomSeed(): number {
  return crypto.getRandomValues(new Uint32Array(1))[0] ?? 0;
}

function seedOf(link: URLSearchParams): number {
  const seed = link.get("seed");
  if (seed === null) return randomSeed();
  if (/^\d{1,15}$/.test(seed)) return Number(seed);
  throw inputError(`this link's seed is \`${seed}\``, "give a whole number of up to 15 digits");
}

export class Round {
  readonly core = new Core();
  /** In the format of the terminal's saves. */
  #saved: string | undefined;
  #revived: Promise<unknown> | undefined;
  #searches = 0;

  constructor() {
    this.core.onRestart = (): void => {
      this.#revived = undefined;
    };
  }

  async begin(link: URLSearchParams): Promise<Begun> {
    const config = link.get("config");
    const request = {
      env: config === null ? (link.get("env") ?? "") : "link.toml",
      agent: link.get("agent"),
      hints: link.get("hints"),
      is_second: link.has("second"),
      seed: seedOf(link),
    };
    if (config !== null) await this.core.write(request.env, new TextEncoder().encode(config));
    return this.#sitDown("begin", request, JSON.stringify(request));
  }

  resume(saved: string): Promise<Begun> {
    return this.#sitDown("resume", { saved }, saved);
  }

  async call<Reply>(action: string, fields: object = {}): Promise<Reply> {
    if (this.#saved !== undefined) this.#revived ??= this.resume(this.#saved);
    await this.#revived;
    return this.core.call<Reply>("play", action, fields);
  }

  /** A call that may take long, and that `interrupt` ends. */
  search<Reply>(action: string): Promise<Reply> {
    return this.#interruptible(this.call<Reply>(action));
  }

  interrupt(): void {
    if (this.#searches > 0) this.core.stop();
  }

  async save(): Promise<string> {
    this.#saved = await this.call<string>("save");
    return this.#saved;
  }

  async #sitDown(action: string, request: object, json: string): Promise<Begun> {
    await runsReady;
    for (const { path } of runs()) if (json.includes(JSON.stringify(path))) await lend(this.core, path);
    const begun = await this.#interruptible(this.core.call<Begun>("play", action, request));
    this.#revived ??= Promise.resolve();
    return begun;
  }

  async #interruptible<Reply>(work: Promise<Reply>): Promise<Reply> {
    this.#searches++;
    try {
      return await work;
    } finally {
      this.#searches--;
    }
  }
}
