import { enterField } from '../../browser/page/edit.js';
import { isDisabled, optionText } from '../../browser/page/names.js';
import { coveredBy, layerOf, pointOn } from '../../browser/page/pointer.js';
import { elementOf, expose, idOf } from '../../browser/page/registry.js';
import { focusedElement, isWithin } from '../../browser/page/tree.js';
import type { FormsPageApi } from '../page-types.js';
import { noteDays, pickDate } from './calendar.js';
import { revealReused, setConcealed } from './concealing.js';
import { fieldWithin, readFields } from './fields.js';
import { pageMessages } from './messages.js';
import { Owners } from './owners.js';
import { announce, frameOf, innerInput, noteLists, popupOf, press } from './widgets.js';

/** An element that has left the page is replaced by a loose one, on which nothing has an effect. The read-back then tells. */
const at = (id: number): HTMLElement => elementOf(id) ?? document.createElement('select');

expose<FormsPageApi>('forms', {
  read() {
    revealReused();
    const owners = new Owners();
    const fields = readFields(owners);
    return { url: location.href, forms: owners.forms(), fields, messages: pageMessages() };
  },
  fieldWithin(id) {
    const field = fieldWithin(at(id));
    return field && idOf(field);
  },
  reach(id) {
    const element = elementOf(id);
    if (!element) return { problem: 'gone' };
    if (isDisabled(element)) return { problem: 'disabled' };
    const frame = frameOf(element);
    if (!('x' in pointOn(frame))) frame.scrollIntoView({ block: 'center', behavior: 'instant' });
    const point = pointOn(frame);
    const layer = 'cover' in point && point.cover && layerOf(point.cover);
    if (layer && !isWithin(element, layer)) return coveredBy(layer);
    (innerInput(element) ?? element).focus({ preventScroll: true });
    return { isReached: true };
  },
  paste(id, text) {
    const entered = enterField(id);
    if ('problem' in entered) return entered;
    // Some pages listen for keys, not for input.
    const init = {
      bubbles: true,
      cancelable: true,
      composed: true,
      key: [...text].at(-1),
      inputType: 'insertText',
      data: text,
    };
    at(id).dispatchEvent(new KeyboardEvent('keydown', init));
    if (at(id).dispatchEvent(new InputEvent('beforeinput', init)) && focusedElement() === at(id))
      document.execCommand('insertText', false, text);
    at(id).dispatchEvent(new KeyboardEvent('keyup', init));
    return {};
  },
  blur: () => (focusedElement() as HTMLElement | null)?.blur(),
  press: (id) => press(at(id)),
  selectOptions(id, options) {
    const select = at(id) as HTMLSelectElement;
    const isThere = options.every(({ id: index, text, value }) => {
      const option = select.options[index];
      return option?.value === value && optionText(option) === text;
    });
    if (!isThere) return false;
    for (const option of select.options) option.selected = options.some(({ id: index }) => index === option.index);
    announce(select);
    return true;
  },
  noteLists() {
    noteLists();
    noteDays();
  },
  popup: (id) => popupOf(at(id)),
  pickDate: (id, day, time) => pickDate(at(id), day, time),
  sliderValue: (id) => Number(at(id).getAttribute('aria-valuenow')),
  conceal(ids, isConcealed) {
    for (const id of ids) setConcealed(at(id), isConcealed);
  },
});
