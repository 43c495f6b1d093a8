// The heuristic's level and the exact optimum. They have a worker of their own, since they can take seconds.

import { Core, CoreError } from "../core/client.ts";
import type { Baselines } from "./types.ts";

export class Measurer {
  readonly #core = new Core();
  readonly #onFound: (found: Baselines) => void;
  #config: string | undefined;
  #isBusy = false;

  constructor(onFound: (found: Baselines) => void) {
    this.#onFound = onFound;
  }

  /** Of the environment that this `[env]` table gives; `undefined` for none. */
  async measure(config: string | undefined): Promise<void> {
    if (config === this.#config) return;
    this.#config = config;
    if (this.#isBusy) this.#core.stop();
    const found: Baselines = { baselines: [], notes: [] };
    this.#onFound(found);
    this.#isBusy = config !== undefined;
    for (const agent of config === undefined ? [] : ["heuristic", "optimal"]) {
      try {
        const more = await this.#core.call<Baselines>("learn", "baseline", { env_config: config, agent });
        found.baselines.push(...more.baselines);
        found.notes.push(...more.notes);
      } catch (error) {
        if (!(error instanceof CoreError)) throw error;
        found.notes.push(`the plot has no line for \`${agent}\`: ${error.message}`);
      }
      if (config !== this.#config) return;
      this.#onFound(found);
    }
    this.#isBusy = false;
  }
}
