import type { EditForm } from '../edit-dialog.tsx';

export interface ViewerProps {
  readonly name: string;
  readonly type: string;
  /** A string's bytes or a collection's elements, and 0 for a module's type. */
  readonly length: number;
  /** Changes when the value must be read again. */
  readonly revision: number;
  /** How often it is read again besides, if it is small enough for that. */
  readonly followMs: number | undefined;
  /** Opens a form. Undefined if nothing may be changed. */
  readonly edit: ((form: EditForm) => void) | undefined;
}

/** A larger string or document is shown a part at a time, and cannot be edited whole. */
export const MAX_EDITED_BYTES = 1024 * 1024;
