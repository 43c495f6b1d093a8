import "./style/tokens.css";
import "./style/layout.css";
import "./style/controls.css";
import { learnScreen } from "./learn/screen.ts";
import { startShell } from "./shell/shell.ts";

startShell({
  learn: { title: "Learn", icon: "learn", make: learnScreen },
});
