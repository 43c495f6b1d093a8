// A set-up that is too large for a browser, with the command that would run it.

import { CoreError } from "../core/client.ts";
import { OUT_OF_MEMORY } from "../core/messages.ts";
import { sentence } from "../shell/notice.ts";
import { button } from "../ui/controls.ts";
import { dialog } from "../ui/dialog.ts";
import { h } from "../ui/dom.ts";
import { download } from "../ui/files.ts";
import { command, type Setup } from "./setup.ts";

export function isTooLarge(error: unknown): error is CoreError {
  return error instanceof CoreError && (error.kind === "MemoryLimit" || error.message === OUT_OF_MEMORY);
}

export function refuse(error: CoreError, setup: Setup): void {
  const { config } = setup;
  dialog(
    "Too large for a browser",
    h("p", {}, ...sentence(error.message.replace("this machine", "a browser"))),
    h("p", {}, "On the command line, this runs it:"),
    h("pre", {}, command(setup)),
    config !== undefined &&
      button("Download config.toml", () => download("config.toml", config), { icon: "download" }),
  );
}
