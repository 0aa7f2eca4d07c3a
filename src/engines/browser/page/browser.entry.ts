import type { BrowserPageApi } from '../page-types.js';
import { choose, enterField, fieldOf, fieldValue, setValue } from './edit.js';
import { hiddenMatches } from './hidden-matches.js';
import { adopt, possibleHosts } from './hosts.js';
import { visibleHtml } from './html.js';
import { isChecked } from './names.js';
import { aim, box, endGuard, guardClick, throughFrame } from './pointer.js';
import { elementOf, expose, idOf } from './registry.js';
import { scan } from './scan.js';
import { deepQuery, FRAME_TAGS, focusedElement } from './tree.js';
import { drawMarks, marks, scroll, scrollPosition } from './viewport.js';
import { isVisible } from './visibility.js';
import { beginWatch, busyWith, endWatch, nextFrame } from './watch.js';

function select(selector: string): ReturnType<BrowserPageApi['select']> {
  try {
    const matches = deepQuery(selector);
    const visible = matches.find(isVisible);
    const found = visible ?? matches[0];
    return found ? { id: idOf(found), isVisible: visible !== undefined } : null;
  } catch {
    return false;
  }
}

expose<BrowserPageApi>('browser', {
  scan: ({ id, isBrief = false }) =>
    scan(id ? (elementOf(id) ?? null) : (document.body ?? document.documentElement), isBrief),
  hiddenMatches,
  visibleFrames: () =>
    deepQuery(FRAME_TAGS.join())
      .filter((frame) => frame.clientWidth >= 4 && frame.clientHeight >= 4 && isVisible(frame))
      .map(idOf),
  possibleHosts,
  adopt,
  element: elementOf,
  identify: (element) => idOf(element as Element),
  document: () => document,
  select,
  focused: () => idOf(focusedElement() ?? document.documentElement),
  aim,
  throughFrame,
  guardClick,
  endGuard,
  enterField,
  fieldValue,
  setValue,
  choose,
  isChecked: (id) => isChecked(fieldOf(id) ?? document.documentElement),
  scroll,
  scrollPosition,
  box,
  marks,
  drawMarks,
  // A dialog that opens during a click leaves its guard standing, which must not swallow a later one.
  beginWatch() {
    endGuard();
    beginWatch();
  },
  busyWith,
  endWatch() {
    endGuard();
    return endWatch();
  },
  nextFrame,
  visibleHtml: (id) => visibleHtml(id ? elementOf(id) : undefined),
  contentType: () => document.contentType,
});
