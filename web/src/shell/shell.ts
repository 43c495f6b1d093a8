// The bar of tabs, and the screen that the link names.

import { inputError } from "../core/client.ts";
import { button } from "../ui/controls.ts";
import { h, setAttributes } from "../ui/dom.ts";
import { type IconName, icon } from "../ui/icons.ts";
import { copyLink, current, latestHref, remember } from "./link.ts";
import { clearError, notices, showError } from "./notice.ts";
import type { Screen } from "./screen.ts";
import { themeButton } from "./theme.ts";

export interface Route {
  title: string;
  icon: IconName;
  make(): Screen;
}

/** Whether the focused control has a use of its own for this key. */
function isForControl(event: KeyboardEvent): boolean {
  const target = event.target instanceof Element ? event.target : document.body;
  if (target.closest("dialog, textarea, select, input:not([type=range], [type=checkbox])")) return true;
  if (target.matches("[type=range]")) return /^(Arrow|Page|Home|End)/.test(event.key);
  if (target.matches("a")) return event.key === "Enter";
  return target.matches("button, summary, input") && [" ", "Enter"].includes(event.key);
}

/** `open` takes a dropped zip, and any file that the screen has no use for. */
export function startShell(
  routes: Record<string, Route>,
  open: (file: File) => unknown,
  ...tools: HTMLElement[]
): void {
  const screens = new Map<string, Screen>();
  const main = h("main");
  const tabs = Object.entries(routes).map(([name, route]) => {
    const onclick = (): void => setAttributes(tab, { href: latestHref(name) });
    const tab = h(
      "a",
      { href: latestHref(name), "data-route": name, onclick },
      icon(route.icon),
      route.title,
    );
    return tab;
  });
  let shown: Screen | undefined;

  async function enter(): Promise<void> {
    clearError();
    let { route: name, params } = current();
    if (!Object.hasOwn(routes, name)) {
      const known = Object.keys(routes).join(", ");
      showError(inputError(`this link names no screen: \`${name}\``, `the screens are ${known}`));
      [name, params] = ["learn", new URLSearchParams()];
      history.replaceState(null, "", "#learn");
    }
    const route = routes[name] as Route;
    const screen = screens.get(name) ?? route.make();
    screens.set(name, screen);
    if (screen !== shown) {
      shown?.leave();
      shown = screen;
      main.replaceChildren(screen.element);
      scrollTo(0, 0);
    }
    document.title = `${route.title} · icelab`;
    for (const tab of tabs) setAttributes(tab, { "aria-current": tab.dataset.route === name && "page" });
    remember(name, params);
    await screen.enter(params);
  }

  const share = button("Copy link", copyLink, { icon: "link", kind: "quiet" });
  const bar = h(
    "header",
    { class: "bar" },
    h("h1", {}, h("img", { src: "icon.svg", alt: "" }), h("span", {}, "icelab")),
    h("nav", {}, ...tabs),
    h("div", { class: "tools" }, ...tools, share, themeButton()),
  );
  document.body.append(bar, main, notices);
  addEventListener("hashchange", enter);
  addEventListener("keydown", (event) => {
    if (!event.defaultPrevented && !isForControl(event) && shown?.key?.(event)) event.preventDefault();
  });
  // A browser would leave the page for a file that is dropped on it.
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    const [file] = event.dataTransfer?.files ?? [];
    if (!file) return;
    event.preventDefault();
    if (event.dataTransfer?.items[0]?.webkitGetAsEntry()?.isDirectory) {
      showError(inputError("a folder cannot be dropped", "choose it under Open a run, or drop a zip of it"));
    } else if (shown?.open && !/\.zip$/i.test(file.name)) shown.open(file);
    else open(file);
  });
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    showError(event.reason);
  });
  enter();
}
