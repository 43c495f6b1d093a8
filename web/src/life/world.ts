// A world in a worker, and its earlier states, which are kept here as RLE.

import { Core } from "../core/client.ts";
import type { Bytes } from "../core/messages.ts";
import { notify } from "../shell/notice.ts";
import type { Area, Frame } from "./field.ts";

const MAX_UNDOS = 100;
const FILE = "world.rle";

export class World {
  readonly #core = new Core();
  readonly #area: () => Area;
  readonly #onFrame: (frame: Frame, area: Area) => void;
  /** The latest last. */
  #states: string[] = [];

  constructor(area: () => Area, onFrame: (frame: Frame, area: Area) => void) {
    this.#area = area;
    this.#onFrame = onFrame;
    this.#core.onRestart = (): unknown => this.rle && this.read(this.rle);
  }

  /** As it was at the last `record`. */
  get rle(): string | undefined {
    return this.#states.at(-1);
  }

  get canUndo(): boolean {
    return this.#states.length > 1;
  }

  async tell(command: string, fields: object = {}): Promise<Frame> {
    const area = this.#area();
    const frame = await this.#core.call<Frame>("life", command, { ...fields, area });
    this.#onFrame(frame, area);
    if (frame.notes.length > 0) notify(frame.notes.join(" "));
    return frame;
  }

  async open(path: string, bytes: Bytes): Promise<Frame> {
    await this.#core.write(path, bytes);
    return this.tell("open", { path });
  }

  read(text: string, name = FILE): Promise<Frame> {
    return this.open(name, new TextEncoder().encode(text));
  }

  /** In the format that the name asks for. */
  async file(path: string): Promise<Bytes> {
    const [, bytes] = await Promise.all([this.tell("save", { path }), this.#core.read(path)]);
    return bytes;
  }

  /** Makes the world as it stands a state that `undo` comes back to. */
  async record(): Promise<void> {
    this.remember(new TextDecoder().decode(await this.file(FILE)));
  }

  remember(rle: string): void {
    if (rle !== this.rle) this.#states = [...this.#states.slice(-MAX_UNDOS), rle];
  }

  async undo(): Promise<void> {
    if (this.canUndo) this.#states.pop();
    if (this.rle) await this.read(this.rle);
  }
}
