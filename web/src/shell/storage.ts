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

export function forget(key: string): void {
  if (load(key) !== null) localStorage.removeItem(PREFIX + key);
}

/** What follows `start` in each key that begins with it. */
export function keysAfter(start: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length + start.length)).sort();
  } catch {
    return [];
  }
}
