// Every drawing that was worked on, as its link, the latest first. Opening another loses none.

import { notify } from "../shell/notice.ts";
import { load, save } from "../shell/storage.ts";

const KEY = "draw.drawings";
const MAX_KEPT = 100;

/** Stands in for a storage that is full or turned off. */
let unsaved: string[] | undefined;

export function shelf(): string[] {
  return unsaved ?? load(KEY)?.split("\n").filter(Boolean) ?? [];
}

/** `link` takes the place of `earlier`, from which it was made by an edit. */
export function shelve(link: string, earlier: string | undefined): void {
  const links = [link, ...shelf().filter((other) => other !== link && other !== earlier)];
  if (links.splice(MAX_KEPT).length > 0) {
    notify(`The page keeps your ${MAX_KEPT} latest drawings, and has let the oldest go.`);
  }
  if (unsaved || !save(KEY, links.join("\n"))) unsaved = links;
}
