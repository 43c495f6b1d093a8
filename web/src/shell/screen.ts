/** What a tab shows. It is made at the first visit, and kept. */
export interface Screen {
  element: HTMLElement;
  /** At each visit, and when the link changes from outside. What it throws is shown. */
  enter(params: URLSearchParams): void | Promise<void>;
  leave(): void;
  /** A key that no control wants. True if it was used. */
  key?(event: KeyboardEvent): boolean;
  /** Takes a file that was dropped on the page. */
  open?(file: File): Promise<void>;
}
