// The link, which holds the whole set-up: `#play?env=2048`. Being a fragment, it never reaches the host.

import { dialog } from "../ui/dialog.ts";
import { h } from "../ui/dom.ts";
import { notify } from "./notice.ts";

export type Params = Record<string, string> | URLSearchParams;

/** Where each tab was left. */
const latest = new Map<string, string>();

export function href(route: string, params: Params = {}): string {
  const query = new URLSearchParams(params).toString();
  return query ? `#${route}?${query}` : `#${route}`;
}

export function current(): { route: string; params: URLSearchParams } {
  const [route = "", ...query] = location.hash.slice(1).split("?");
  return { route: route || "learn", params: new URLSearchParams(query.join("?")) };
}

export function go(route: string, params: Params = {}): void {
  const hash = href(route, params);
  if (location.hash === hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = hash;
}

/** Rewrites a screen's link, without entering it again. */
export function remember(route: string, params: Params): void {
  const hash = href(route, params);
  latest.set(route, hash);
  if (current().route === route && location.hash !== hash) history.replaceState(null, "", hash);
}

export function latestHref(route: string): string {
  return latest.get(route) ?? href(route);
}

export async function copyLink(): Promise<void> {
  // The address bar keeps a link that failed, so that it can be mended.
  const link = new URL(latestHref(current().route), location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    notify("The link is copied. It holds this whole set-up.");
  } catch {
    // A host without HTTPS has no clipboard.
    const input = h("input", { type: "text", readonly: true, value: link, "aria-label": "Link" });
    dialog("Copy this link", input);
    input.select();
  }
}
