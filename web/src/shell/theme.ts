// Light, dark, or as the system is.

import { button, relabel } from "../ui/controls.ts";
import { load, save } from "./storage.ts";

const THEMES = ["system", "light", "dark"] as const;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function themeButton(): HTMLElement {
  let index = THEMES.indexOf(load("theme") as (typeof THEMES)[number]);
  const element = button("", () => save("theme", apply(index + 1)));
  function apply(wanted: number): string {
    index = Math.max(wanted, 0) % THEMES.length;
    const theme = THEMES[index] ?? "system";
    const isDark = theme === "system" ? systemIsDark.matches : theme === "dark";
    document.documentElement.dataset.dark = String(isDark);
    relabel(element, `Theme: ${theme}`, { icon: theme, kind: "quiet", iconOnly: true });
    return theme;
  }
  apply(index);
  systemIsDark.addEventListener("change", () => apply(index));
  return element;
}
