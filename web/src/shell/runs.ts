// The runs that were trained or opened on this page. They outlast a reload where the browser allows it.

import type { Core } from "../core/client.ts";
import type { Bytes } from "../core/messages.ts";
import { notify } from "./notice.ts";

/** By their paths in the run's folder. */
export type Files = Record<string, Bytes>;

export interface Run {
  /** `runs/NAME`, which names it as an agent or an environment. */
  path: string;
  /** Its `[env]` table. */
  config: string;
  /** Its environment's name. */
  kind: string;
  /** Its config and its policy. */
  files: Files;
}

const STORE = "runs";
/** A network can take many megabytes, so only the latest runs are kept. */
const MAX_KEPT = 12;

let kept: Run[] = [];

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = (): void => resolve(request.result);
    request.onerror = (): void => reject(request.error);
  });
}

let database: Promise<IDBDatabase> | undefined;

async function store(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  if (!database) {
    const opening = indexedDB.open("icelab");
    opening.onupgradeneeded = (): unknown => opening.result.createObjectStore(STORE, { keyPath: "path" });
    database = settled(opening);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

export const runsReady: Promise<void> = store("readonly")
  .then((runs) => settled<(Run & { time: number })[]>(runs.getAll()))
  .then((runs) => {
    kept = runs.sort((a, b) => b.time - a.time);
  })
  .catch(() => {});

/** The latest first. */
export function runs(): Run[] {
  return kept;
}

/** Keeps a run under the first free `runs/NAME`, `runs/NAME-2` and so on. */
export async function keepRun(name: string, run: Omit<Run, "path">): Promise<Run> {
  await runsReady;
  const stem = `runs/${name.replace(/[^\p{L}\p{N}_]/gu, "-")}`;
  let path = stem;
  for (let number = 2; kept.some((other) => other.path === path); number++) path = `${stem}-${number}`;
  const added = { ...run, path, time: Date.now() };
  kept = [added, ...kept];
  const dropped = kept.splice(MAX_KEPT);
  try {
    const runs = await store("readwrite");
    for (const old of dropped) runs.delete(old.path);
    await settled(runs.put(added));
    if (dropped[0])
      notify(`The page keeps its ${MAX_KEPT} latest runs, and has let \`${dropped[0].path}\` go.`);
  } catch {
    notify("This browser's storage is full or turned off, so the run will not outlast a reload.");
  }
  return added;
}

export async function writeFolder(core: Core, path: string, files: Files): Promise<void> {
  await core.call("files", "remove", { path });
  for (const [name, bytes] of Object.entries(files)) await core.write(`${path}/${name}`, bytes);
}

/** Copies a run into a worker. Any other text, such as an agent's spec, is passed over. */
export async function lend(core: Core, path: string): Promise<void> {
  await runsReady;
  const run = kept.find((run) => run.path === path);
  if (run) await writeFolder(core, path, run.files);
}
