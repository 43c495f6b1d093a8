// A modal dialog.

import { button } from "./controls.ts";
import { type Child, h } from "./dom.ts";

/** Opens it. It is gone once it is closed. */
export function dialog(title: string, ...children: Child[]): HTMLDialogElement {
  const close = button("Close", () => element.close(), { icon: "close", kind: "quiet", iconOnly: true });
  const element: HTMLDialogElement = h(
    "dialog",
    { class: "card", "aria-label": title, onclose: () => element.remove() },
    h("header", {}, h("h2", {}, title), close),
    ...children,
  );
  document.body.append(element);
  element.showModal();
  return element;
}
