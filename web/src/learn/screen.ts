import { catalogue } from "../core/catalogue.ts";
import { Core } from "../core/client.ts";
import type { Screen } from "../shell/screen.ts";
import { card } from "../ui/controls.ts";

export function learnScreen(): Screen {
  const element = card("Environments");
  async function enter(): Promise<void> {
    element.append((await catalogue(new Core())).environments.map(({ name }) => name).join(", "));
  }
  return { element, enter, leave() {} };
}
