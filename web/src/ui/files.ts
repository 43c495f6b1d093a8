// Files on their way to and from the person.

import { h } from "./dom.ts";

/** Long enough for any browser to have begun saving. */
const DOWNLOAD_MILLISECONDS = 60_000;

export function download(name: string, data: BlobPart): void {
  const href = URL.createObjectURL(new Blob([data]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}

function choose(attributes: { accept?: string; webkitdirectory?: boolean }): Promise<File[]> {
  return new Promise((resolve) => {
    const done = (): void => resolve([...(input.files ?? [])]);
    const input = h("input", { type: "file", ...attributes, onchange: done, oncancel: done });
    input.click();
  });
}

export async function chooseFile(accept?: string): Promise<File | undefined> {
  return (await choose({ accept }))[0];
}

/** All the files below a folder. */
export function chooseFolder(): Promise<File[]> {
  return choose({ webkitdirectory: true });
}
