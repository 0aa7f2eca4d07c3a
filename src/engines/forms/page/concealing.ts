// Keeps what came from memory out of snapshots.
import { nameOf } from '../../browser/page/names.js';
import { shared } from '../../browser/page/registry.js';

/** What each concealed control asked when it was given its fact. */
const asked = new Map<Element, string>();

export function setConcealed(control: Element, isConcealed: boolean): void {
  for (const known of [shared.concealed, shared.secretFields]) known[isConcealed ? 'add' : 'delete'](control);
  if (isConcealed) asked.set(control, nameOf(control));
  else asked.delete(control);
}

/** A wizard may use the same element for its next question. */
export function revealReused(): void {
  for (const [control, name] of asked)
    if (control.isConnected && nameOf(control) !== name) setConcealed(control, false);
}
