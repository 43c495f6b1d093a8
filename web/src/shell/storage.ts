// Text that outlasts a reload. A browser may forbid it, or be full.

import { notify } from "./notice.ts";

const PREFIX = "icelab.";

export function load(key: string): string | null {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

export function save(key: string, text: string): boolean {
  try {
    localStorage.setItem(PREFIX + key, text);
    return true;
  } catch {
    notify("This browser's storage is full or turned off, so this will not outlast a reload.");
    return false;
  }
}
