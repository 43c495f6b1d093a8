// Messages over the page. News goes by itself, and an error stays until it is closed.

import { CoreError } from "../core/client.ts";
import { button } from "../ui/controls.ts";
import { type Child, h } from "../ui/dom.ts";

const NEWS_MILLISECONDS = 4000;
/** Longer news stays for longer, at a slow reader's pace. */
const LETTER_MILLISECONDS = 60;
/** More would hide a phone's screen. */
const MAX_NEWS = 3;
/** A message may quote a link or a file of any length. */
const MAX_LENGTH = 1500;

export const notices = h("div", { class: "notices", "aria-live": "polite" });

/** Text, with what stands in backticks as code. */
export function prose(text: string): Child[] {
  const shown = text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text;
  return shown.split(/`([^`]*)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

export function sentence(text: string): Child[] {
  // A name keeps its case, as in `config.toml:3: …`.
  return prose(/^[a-z][a-z-]*[ ,]/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text);
}

function show(kind: "news" | "error", ...lines: Child[]): HTMLElement {
  const close = button("Dismiss", () => notice.remove(), { icon: "close", kind: "quiet", iconOnly: true });
  const role = kind === "error" ? "alert" : undefined;
  const notice = h("div", { class: `notice ${kind}`, role }, h("div", {}, ...lines), close);
  return notices.appendChild(notice);
}

export function notify(text: string): void {
  const notice = show("news", h("p", {}, ...prose(text)));
  const others = [...notices.querySelectorAll(".news")].slice(0, -1);
  const repeated = others.find((other) => other.textContent === notice.textContent);
  (repeated ?? others.at(-MAX_NEWS))?.remove();
  setTimeout(() => notice.remove(), NEWS_MILLISECONDS + LETTER_MILLISECONDS * text.length);
}

export function describe(error: unknown): Child[] {
  const help = error instanceof CoreError && error.help;
  return [
    h("p", {}, ...sentence(error instanceof Error ? error.message : String(error))),
    help && h("p", { class: "muted" }, ...sentence(help)),
  ];
}

export function showError(error: unknown): void {
  if (error instanceof CoreError && error.kind === "stopped") return;
  if (!(error instanceof CoreError)) console.error(error);
  clearError();
  show("error", ...describe(error));
}

/** Call it as the person acts, never after a wait, in which another error may have come. */
export function clearError(): void {
  notices.querySelector(".error")?.remove();
}
