// The controls that every screen shares.

import { type Child, h, setAttributes, setText } from "./dom.ts";
import { type IconName, icon } from "./icons.ts";

export interface ButtonOptions {
  icon?: IconName;
  kind?: "primary" | "quiet";
  iconOnly?: boolean;
  title?: string;
}

export function button(
  label: string,
  onClick: () => unknown,
  options: ButtonOptions = {},
): HTMLButtonElement {
  const element = h("button", { type: "button", onclick: () => onClick() });
  relabel(element, label, options);
  return element;
}

export function relabel(element: HTMLButtonElement, label: string, options: ButtonOptions = {}): void {
  setAttributes(element, {
    class: ["button", options.kind, options.iconOnly && "icon-only"].filter(Boolean).join(" "),
    title: options.title ?? (options.iconOnly ? label : undefined),
    "aria-label": label,
  });
  element.replaceChildren(
    options.icon ? icon(options.icon) : "",
    options.iconOnly ? "" : h("span", {}, label),
  );
}

export interface Choice {
  value: string;
  label: string;
  /** The heading that it stands under in a list. */
  group?: string;
  title?: string;
}

function asChoice(choice: Choice | string): Choice {
  return typeof choice === "string" ? { value: choice, label: choice } : choice;
}

export interface Select {
  element: HTMLElement;
  input: HTMLSelectElement;
  fill(choices: (Choice | string)[], value?: string): void;
}

export function select(
  label: string,
  choices: (Choice | string)[],
  onChange: (value: string) => unknown,
): Select {
  const input: HTMLSelectElement = h("select", {
    "aria-label": label,
    onchange: () => onChange(input.value),
    // In a closed list each arrow key would choose, and so begin a run or open a map on the way.
    onkeydown: (event: KeyboardEvent) => {
      if (!event.key.startsWith("Arrow") || event.altKey || !input.showPicker) return;
      // It throws in another host's frame, where the key then does as usual.
      try {
        input.showPicker();
        event.preventDefault();
      } catch {}
    },
  });
  function fill(choices: (Choice | string)[], value?: string): void {
    input.replaceChildren();
    const groups = new Map<string, HTMLElement>();
    for (const { value, label, group, title } of choices.map(asChoice)) {
      if (group && !groups.has(group)) groups.set(group, input.appendChild(h("optgroup", { label: group })));
      (groups.get(group ?? "") ?? input).append(h("option", { value, title }, label));
    }
    if (value !== undefined) input.value = value;
  }
  fill(choices);
  return { element: field(label, input), input, fill };
}

export function field(label: string, input: HTMLElement): HTMLElement {
  return h("label", { class: "field" }, h("span", {}, label), input);
}

export interface Segmented {
  element: HTMLElement;
  set(value: string): void;
}

/** A row of buttons, of which one is down. */
export function segmented(
  label: string,
  choices: (Choice | string)[],
  onChange: (value: string) => unknown,
): Segmented {
  const buttons = choices.map(asChoice).map(({ value, label, title }) => {
    const onclick = (): void => {
      set(value);
      onChange(value);
    };
    return h("button", { type: "button", value, title, onclick }, label);
  });
  function set(value: string): void {
    for (const button of buttons) setAttributes(button, { "aria-pressed": button.value === value });
  }
  set(buttons[0]?.value ?? "");
  return { element: h("div", { class: "segmented", role: "group", "aria-label": label }, ...buttons), set };
}

export interface SliderOptions {
  min: number;
  max: number;
  step: number;
  value: number;
  /** What to show for a position. */
  format?: (value: number) => string;
}

export interface Slider {
  element: HTMLElement;
  input: HTMLInputElement;
  /** `text` is shown in place of the position's own. */
  set(value: number, text?: string): void;
}

export function slider(label: string, options: SliderOptions, onInput: (value: number) => unknown): Slider {
  const { min, max, step, format = String } = options;
  const shown = h("span", { class: "value", "aria-hidden": true });
  const oninput = (): void => {
    set(input.valueAsNumber);
    onInput(input.valueAsNumber);
  };
  const input = h("input", { type: "range", min, max, step, "aria-label": label, oninput });
  function set(value: number, text: string = format(value)): void {
    input.valueAsNumber = value;
    input.style.setProperty("--share", String((input.valueAsNumber - min) / (max - min)));
    input.setAttribute("aria-valuetext", text);
    setText(shown, text);
  }
  set(options.value);
  return { element: h("label", { class: "field slider" }, h("span", {}, label), shown, input), input, set };
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return h(
    "section",
    { class: "card", "aria-label": title || undefined },
    title && h("h2", {}, title),
    ...children,
  );
}

/** A screen's layout: its stage, and the cards beside it. */
export function workbench(stage: HTMLElement, side: HTMLElement[], name?: string): HTMLElement {
  return h(
    "div",
    { class: name ? `workbench ${name}` : "workbench" },
    h("div", { class: "stage" }, stage),
    h("div", { class: "side" }, ...side),
  );
}
