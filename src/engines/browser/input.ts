// Real mouse and key input. None of it waits for the page: wrap it in `act`.
import { stat } from 'node:fs/promises';
import { clip, collapseSpaces, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { confine } from '../files/paths.js';
import { ignore } from './cdp.js';
import type { Frame } from './frame.js';
import { keyEvents } from './keys.js';
import type { Field, Obstacle, Point } from './page-types.js';
import { type PageElement, staleRef } from './refs.js';
import { compareText } from './same-text.js';
import type { Tab } from './tab.js';

/** A field as it was, and what it should hold now. */
export type Filled = Field & { expected: string };

const MAX_AIMS = 3;
/** Longer text is inserted at once, as if pasted, with only its last character pressed. */
const MAX_PRESSED_CHARS = 40;
const MAX_LISTED_OPTIONS = 40;

const PROBLEMS = {
  hidden: ['is not visible', 'Open the menu or section that holds it first.'],
  disabled: ['is disabled', 'Do first what the page needs to enable it.'],
  readonly: ['is read-only', 'It was left as it is.'],
  'not-editable': ['takes no text', 'Click it instead, or type into a textbox.'],
  covered: ['is covered by another element', 'Nothing was done. Close or answer that first.'],
} as const;

/** Throws if the page script met an obstacle. `frame` is where, if that is not the element's own. */
export function unlessObstacle<T extends object>(
  found: T | Obstacle,
  element: PageElement,
  frame: Frame = element.frame,
): Exclude<T, Obstacle> {
  if (!('problem' in found)) return found as Exclude<T, Obstacle>;
  const ref = element.frame.refOf(element.id);
  const { problem, cover } = found;
  if (problem === 'gone') throw staleRef(ref);
  const controls =
    cover?.controls.map(({ id, role, text }) => `${frame.refOf(id)} ${role} ${JSON.stringify(clip(text, 60))}`) ?? [];
  const detail = cover && outside([`Covered by ${cover.description}`, ...controls].join('\n'));
  throw new ToolError('not_actionable', `${ref} ${PROBLEMS[problem][0]}.`, PROBLEMS[problem][1], { detail });
}

/** The frames around an element's own, innermost first, each with the `iframe` that leads on. */
function ownersOf({ frame }: PageElement): PageElement[] {
  return frame.owner ? [frame.owner, ...ownersOf(frame.owner)] : [];
}

/** A point of the element's frame as a point of the tab. */
export async function inTab(element: PageElement, inFrame: Point, mustReach: boolean): Promise<Point> {
  const owners = ownersOf(element);
  // A scroll crosses to another process, and comes back into hit tests, with the next frames.
  for (const { frame } of owners) await frame.page('nextFrame').then(() => frame.page('nextFrame'));
  let point = inFrame;
  for (const { frame, id } of owners)
    point = unlessObstacle(await frame.page('throughFrame', id, point, mustReach), element, frame);
  return point;
}

export async function hover(element: PageElement): Promise<void> {
  const { x, y } = await inTab(
    element,
    unlessObstacle(await element.frame.page('aim', element.id, 'hover'), element),
    true,
  );
  await element.frame.tab.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x, y });
}

function optionsError(message: string, hint: string, options: readonly string[]): ToolError {
  const more =
    options.length > MAX_LISTED_OPTIONS
      ? ` (and ${options.length - MAX_LISTED_OPTIONS} more: snapshot with its ref)`
      : '';
  return new ToolError('not_actionable', message, hint, {
    detail: outside(`Options: ${options.slice(0, MAX_LISTED_OPTIONS).join(' | ')}${more}`),
  });
}

/** Scrolls to the element and clicks it. Throws, with nothing clicked, if it is gone, disabled or covered. */
export async function click(element: PageElement): Promise<void> {
  const { frame, id } = element;
  const { tab } = frame;
  for (let attempt = 0; attempt < MAX_AIMS; attempt++) {
    const aim = unlessObstacle(await frame.page('aim', id, 'click'), element);
    if (aim.options)
      throw optionsError(
        `${frame.refOf(id)} is a list to choose from.`,
        "Use type, with an option's text.",
        aim.options,
      );
    const { x, y } = await inTab(element, aim, true);
    const guarded = [element, ...ownersOf(element).map((owner) => ({ ...owner, id: 0 }))];
    await Promise.all(guarded.map((each) => each.frame.page('guardClick', each.id)));
    const press = { x, y, button: 'left', clickCount: 1 } as const;
    let verdicts: Promise<(string | undefined)[]>;
    try {
      // Sent together, since a move alone waits for the next frame.
      await Promise.all([
        tab.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x, y }),
        tab.send('Input.dispatchMouseEvent', { type: 'mousePressed', buttons: 1, ...press }),
        tab.send('Input.dispatchMouseEvent', { type: 'mouseReleased', ...press }),
      ]);
    } finally {
      verdicts = Promise.all(guarded.map((each) => each.frame.page('endGuard').catch(ignore)));
    }
    if (!(await tab.unlessLeaving(verdicts))?.includes('missed')) return;
  }
  throw new ToolError(
    'not_actionable',
    `${frame.refOf(id)} moves away or is covered when the pointer comes.`,
    'Nothing was clicked. Take a snapshot.',
  );
}

/** Presses a key, or a combination such as `Control+a`, in whatever has the focus. */
export async function press(tab: Tab, combination: string): Promise<void> {
  await Promise.all(keyEvents(combination).map((event) => tab.send('Input.dispatchKeyEvent', event)));
}

/** Types into whatever has the focus, over its selection. */
export async function typeKeys(tab: Tab, text: string): Promise<void> {
  const isPressable = (part: string): boolean => /^[^\p{Cc}\p{M}\p{Cf}\u{10000}-\u{10ffff}]*$/u.test(part);
  // After inserted lines, an editor's caret need not be at their end.
  const last = isPressable([...text].at(-1) ?? '') && !text.includes('\n') ? text.slice(-1) : '';
  const pressed = text.length <= MAX_PRESSED_CHARS && isPressable(text) ? text : last;
  if (pressed !== text) await tab.send('Input.insertText', { text: text.slice(0, text.length - pressed.length) });
  for (const char of pressed) await press(tab, char);
}

/** Gives files to a file field. Each must lie in one of the upload folders. */
export async function attachFiles({ frame, id }: PageElement, paths: readonly string[]): Promise<void> {
  const folders = frame.tab.context.runtime.settings.browser.upload_dirs;
  const hint = 'Only files in a folder that the operator names with --upload-dir may be given to a page.';
  const files = await Promise.all(paths.map((path) => confine(path, folders, hint)));
  for (const [index, file] of files.entries()) {
    if (!(await stat(file).catch(ignore))?.isFile())
      throw new ToolError('not_found', `There is no file ${JSON.stringify(paths[index])}.`, 'Check the path.');
  }
  const objectId = await frame.objectIdOf(id);
  if (!objectId) throw staleRef(frame.refOf(id));
  await frame.send('DOM.setFileInputFiles', { files, objectId });
}

/** Replaces what a field holds, in the way of its kind. */
export async function fill(element: PageElement, text: string): Promise<Filled> {
  const { frame, id } = element;
  const { tab } = frame;
  const field = unlessObstacle(await frame.page('enterField', id), element);
  if (field.isSecret) tab.call?.session.secrets.add(text);
  if (field.entry === 'select') {
    const choice = await frame.page('choose', id, text);
    if ('chosen' in choice) return { ...field, expected: choice.chosen };
    throw optionsError(
      `${frame.refOf(id)} has no such option, or several.`,
      'Give the text of one as it is listed.',
      choice.options,
    );
  }
  if (field.entry === 'file') {
    const paths = text.split('\n').filter(Boolean);
    await attachFiles(element, paths);
    return { ...field, expected: paths.map((path) => path.split(/[\\/]/).at(-1)).join(', ') };
  }
  if (field.entry === 'keys') await (text === '' ? press(tab, 'Backspace') : typeKeys(tab, text));
  else if (!(await frame.page('setValue', id, text))) {
    const hint =
      'It was left as it is. Write a date as 2030-12-31, a time as 14:30, a colour as #ff8800, and a number within its range.';
    throw new ToolError('not_actionable', `${frame.refOf(id)} does not take that value.`, hint);
  }
  return { ...field, expected: text };
}

/** Throws unless the field holds what was put in. Resolves to a remark where that is only nearly so, or cannot be known. */
export async function readBack(
  { frame, id }: PageElement,
  { expected, entry, type, isSecret }: Filled,
): Promise<string> {
  const value = await frame.tab.unlessLeaving(frame.page('fieldValue', id)).catch(ignore);
  if (typeof value !== 'string') return ' (the field then went away, so its value is not checked)';
  // Pages often clear a file field once they have taken its files.
  if (collapseSpaces(value) === collapseSpaces(expected) || entry === 'file') return '';
  if (!isSecret && compareText(expected, value, type)) return ' (the page reformatted it)';
  const detail = isSecret ? undefined : outside(`It holds: ${JSON.stringify(clip(value, 300))}`);
  const message = `${frame.refOf(id)} does not hold what was entered: the page changed or refused it.`;
  throw new ToolError('value_mismatch', message, 'Check the format and length that it wants.', { detail });
}
