// Games saved by name, each under a key of its own, so that damage to one spares the rest.

import { notify } from "../shell/notice.ts";
import { forget, keysAfter, load, save } from "../shell/storage.ts";
import { button, card, field } from "../ui/controls.ts";
import { h, setText } from "../ui/dom.ts";
import { chooseFile, download } from "../ui/files.ts";

const PREFIX = "play.save.";

export class Saves {
  readonly element: HTMLElement;
  readonly #list = h("ul", { class: "saves" });
  readonly #name = h("input", {
    type: "text",
    maxlength: 40,
    pattern: "[\\p{L}\\p{N}_ \\-]*",
    title: "Letters, digits, spaces and hyphens",
    oninput: () => this.#refresh(),
  });
  readonly #submit = h("button", { class: "button" });
  readonly #onLoad: (saved: string) => unknown;
  #kind = "";

  constructor(current: () => Promise<string>, onLoad: (saved: string) => unknown) {
    this.#onLoad = onLoad;
    const onsubmit = async (event: SubmitEvent): Promise<void> => {
      event.preventDefault();
      const slot = this.#slot();
      if (!save(PREFIX + slot, await current())) return;
      notify(`Saved as \`${slot}\`.`);
      this.#name.value = "";
      this.#refresh();
    };
    const open = async (): Promise<void> => {
      const file = await chooseFile(".json");
      if (file) await onLoad(await file.text());
    };
    this.element = card(
      "Saved games",
      this.#list,
      h("form", { onsubmit }, field("Save this game as", this.#name), this.#submit),
      h("div", { class: "row" }, button("Open a saved file", open, { icon: "open", kind: "quiet" })),
    );
  }

  show(kind: string): void {
    this.#kind = kind;
    this.#refresh();
  }

  #slot(): string {
    return this.#name.value.trim().toLowerCase() || this.#name.placeholder;
  }

  #refresh(): void {
    const slots = keysAfter(PREFIX);
    let free = this.#kind;
    for (let number = 2; slots.includes(free); number++) free = `${this.#kind}-${number}`;
    this.#name.placeholder = free;
    setText(this.#submit, slots.includes(this.#slot()) ? "Replace" : "Save");
    this.#list.hidden = slots.length === 0;
    this.#list.replaceChildren(...slots.map((slot) => this.#row(slot)));
  }

  #row(slot: string): HTMLElement {
    const text = (): string => load(PREFIX + slot) ?? "";
    const remove = (): void => {
      if (confirm(`Delete the saved game “${slot}”?`)) forget(PREFIX + slot);
      this.#refresh();
    };
    const small = { kind: "quiet", iconOnly: true } as const;
    return h(
      "li",
      {},
      button(slot, () => this.#onLoad(text()), { icon: "play", title: `Go on with ${slot}` }),
      button(`Download ${slot}`, () => download(`game-${slot}.json`, text()), { icon: "download", ...small }),
      button(`Delete ${slot}`, remove, { icon: "close", ...small }),
    );
  }
}
