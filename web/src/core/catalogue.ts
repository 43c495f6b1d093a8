// What the lab knows, as `icelab list --json` gives it.

import type { Core } from "./client.ts";

export interface Key {
  name: string;
  about: string;
}

export interface Listed {
  name: string;
  about: string;
  keys: Key[];
  /** An environment's learners and agents. */
  offers?: string[];
  players?: number;
}

export type Catalogue = Record<"environments" | "learners" | "agents" | "presets" | "sections", Listed[]>;

let known: Catalogue | undefined;

export async function catalogue(core: Core): Promise<Catalogue> {
  known ??= await core.call<Catalogue>("catalogue");
  return known;
}
