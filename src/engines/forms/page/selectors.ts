import { WIDGET } from './widgets.js';

export const RADIO = 'input[type=radio],[role=radio]';
export const CHECKBOX = 'input[type=checkbox],[role=checkbox],[role=switch]';
export const NATIVE = 'input:not([type=hidden],[type=submit],[type=button],[type=reset],[type=image]),textarea,select';
export const FIELD = `${NATIVE},[contenteditable],[role=slider],[role=listbox],${RADIO},${CHECKBOX},${WIDGET}`;
