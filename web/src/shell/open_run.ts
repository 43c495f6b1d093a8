// A run's folder on its way between the command line and the page.

import { unzipSync, zip } from "fflate";
import { Core, inputError } from "../core/client.ts";
import type { Bytes } from "../core/messages.ts";
import { button } from "../ui/controls.ts";
import { dialog } from "../ui/dialog.ts";
import { h } from "../ui/dom.ts";
import { chooseFile, chooseFolder, download } from "../ui/files.ts";
import { notify, prose } from "./notice.ts";
import { type Files, keepRun, type Run, writeFolder } from "./runs.ts";

const POLICY = "policy.safetensors";
/** What it takes to play a run and to draw its curve. A checkpoint is large, and of no use here. */
const WANTED = ["config.toml", POLICY, "start.safetensors", "curve.csv", "eval.csv"];
/** The lab holds a policy three times over as it opens it. */
const MAX_MEGABYTES = 400;

interface Found {
  path: string;
  size: number;
  read(): Promise<Bytes>;
}

function inZip(name: string, bytes: Bytes): Found[] {
  const found: Found[] = [];
  function unzip(
    filter: (file: { name: string; originalSize: number }) => boolean,
  ): Record<string, Uint8Array> {
    try {
      return unzipSync(bytes, { filter });
    } catch {
      throw inputError(
        `\`${name}\` is not a zip file, or it is damaged`,
        "give a run's folder, or a zip of one",
      );
    }
  }
  unzip(({ name, originalSize }) => {
    const read = async (): Promise<Bytes> => unzip((file) => file.name === name)[name] as Bytes;
    found.push({ path: name.replaceAll("\\", "/"), size: originalSize, read });
    return false;
  });
  return found;
}

async function bytesOf(file: File): Promise<Bytes> {
  return new Uint8Array(await file.arrayBuffer());
}

function checkSize(name: string, bytes: number): void {
  if (bytes <= MAX_MEGABYTES * 2 ** 20) return;
  throw inputError(
    `\`${name}\` has ${Math.round(bytes / 2 ** 20)} MB, and a browser can open ${MAX_MEGABYTES} MB`,
    `on the command line, this plays it: \`icelab replay ${name.replace(/\.zip$/i, "")}\``,
  );
}

/** The folders that hold a policy, the outermost first. A run's `best` is not another run. */
function runFolders(found: Found[]): string[] {
  const policies = found.filter(
    ({ path }) => `/${path}`.endsWith(`/${POLICY}`) && !path.includes("__MACOSX/"),
  );
  const folders = policies.map(({ path }) => path.slice(0, -POLICY.length));
  return folders.filter((folder) => !folders.some((outer) => folder === `${outer}best/`)).sort();
}

/** Checks a zip, or the files of a folder, with the lab's own readers, and keeps the run. */
export async function openRun(given: File[]): Promise<Run> {
  const [first] = given;
  const source = first?.webkitRelativePath.split("/")[0] || first?.name || "";
  const isZip = given.length === 1 && first && !first.webkitRelativePath;
  if (isZip) checkSize(source, first.size / 3);
  const found = isZip
    ? inZip(source, await bytesOf(first))
    : given.map((file) => ({
        path: file.webkitRelativePath || file.name,
        size: file.size,
        read: () => bytesOf(file),
      }));
  const [folder, ...others] = runFolders(found);
  if (folder === undefined) {
    throw inputError(
      `\`${source}\` is not a run: it has no ${POLICY}`,
      "give a folder that `icelab train` made, or a zip of one",
    );
  }
  const files: Files = {};
  for (const name of WANTED) {
    const file = found.find(({ path }) => path === folder + name);
    if (!file) continue;
    checkSize(source, file.size);
    files[name] = await file.read();
  }
  const name = folder.split("/").at(-2) ?? source.replace(/\.zip$/i, "");
  const core = new Core();
  try {
    const path = `./${name.replace(/^\.*$/, "run")}`;
    await writeFolder(core, path, files);
    const identity = await core.call<Pick<Run, "config" | "kind">>("learn", "identify", { run: path });
    if (others.length > 0)
      notify(`\`${source}\` holds ${others.length + 1} runs. This is the first, \`${folder}\`.`);
    return await keepRun(name, { ...identity, files });
  } finally {
    core.stop();
  }
}

/** Asks for a zip or a folder. `undefined` if none is given. */
export async function chooseRun(): Promise<Run | undefined> {
  const given = await new Promise<File[]>((resolve) => {
    async function take(choice: Promise<File | File[] | undefined>): Promise<void> {
      const files = [(await choice) ?? []].flat();
      if (files.length === 0) return;
      resolve(files);
      element.close();
    }
    const element = dialog(
      "Open a run",
      h(
        "p",
        {},
        ...prose("Choose a folder that `icelab train` wrote, or a zip of one. It stays on this device."),
      ),
      h(
        "div",
        { class: "row" },
        button("Choose a folder", () => take(chooseFolder()), { icon: "open", kind: "primary" }),
        button("Choose a zip", () => take(chooseFile(".zip,application/zip"))),
      ),
    );
    element.addEventListener("close", () => resolve([]));
  });
  return given.length > 0 ? openRun(given) : undefined;
}

/** All the files of a folder in a worker, or only those that a kept run needs. */
export async function readFolder(core: Core, path: string, isWhole: boolean): Promise<Files> {
  const files: Files = {};
  for (const name of await core.call<string[]>("files", "list", { path })) {
    if (isWhole || WANTED.includes(name)) files[name] = await core.read(`${path}/${name}`);
  }
  return files;
}

/** Unpacked, it gives the folder `name`. */
export function downloadRun(name: string, files: Files): Promise<void> {
  const entries = Object.entries(files).map(([path, bytes]) => [`${name}/${path}`, bytes]);
  return new Promise((resolve, reject) => {
    // Stored as they are: weights hardly shrink, and squeezing them would hold the page up.
    zip(Object.fromEntries(entries), { level: 0 }, (error, bytes) =>
      error ? reject(error) : resolve(download(`${name}.zip`, bytes as Bytes)),
    );
  });
}
