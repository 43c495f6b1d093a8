// Every key of the config, to read and to change.

import { describe, sentence } from "../shell/notice.ts";
import { button } from "../ui/controls.ts";
import { dialog } from "../ui/dialog.ts";
import { type Child, h } from "../ui/dom.ts";
import { type Setup, withChange } from "./setup.ts";
import type { Setting } from "./types.ts";

const HEADINGS: Record<string, string> = {
  "": "Run",
  env: "Environment",
  learner: "Learner",
  exploration: "Exploration",
  train: "Training",
  eval: "Evaluation",
};

/** The dialog stays open, with the error, for as long as `apply` fails. */
export function editSettings(
  settings: Setting[],
  setup: Setup,
  apply: (setup: Setup) => Promise<void>,
): void {
  const rows: Child[] = [];
  const inputs = settings.map(({ table, name, about, value }, index) => {
    const key = table ? `${table}.${name}` : name;
    const attributes = {
      "aria-label": key,
      placeholder: "not set",
      spellcheck: "false",
      autocapitalize: "off",
    };
    const input = value?.includes("\n")
      ? h("textarea", { ...attributes, rows: 5, wrap: "off" })
      : h("input", { ...attributes, type: "text" });
    input.value = value ?? "";
    if (table !== settings[index - 1]?.table) rows.push(h("h3", {}, HEADINGS[table] ?? table));
    rows.push(h("label", {}, h("code", {}, name), input, h("span", { class: "muted" }, ...sentence(about))));
    return { key, input, before: input.value };
  });
  const fault = h("div", { class: "fault", role: "alert" });
  async function submit(): Promise<void> {
    let changed = setup;
    for (const { key, input, before } of inputs) {
      if (input.value !== before)
        changed = withChange(changed, key, input.value.trim() ? input.value : undefined);
    }
    try {
      if (changed !== setup) await apply(changed);
      element.close();
    } catch (error) {
      fault.replaceChildren(h("div", {}, ...describe(error)));
    }
  }
  const onkeydown = (event: KeyboardEvent): unknown =>
    event.key === "Enter" && event.target instanceof HTMLInputElement && submit();
  const footer = h(
    "footer",
    { class: "row" },
    h("span", { class: "muted" }, "A change begins a new run. Empty a field to undo its change."),
    button("Apply", submit, { kind: "primary" }),
  );
  const element = dialog("All settings", h("div", { class: "settings", onkeydown }, ...rows), fault, footer);
}
