import type { Protocol } from 'devtools-protocol';
import { ToolError } from '../../core/errors.js';
import { suggest } from '../../core/suggest.js';

type KeyEvent = Protocol.Input.DispatchKeyEventRequest;

const MODIFIERS: Record<string, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };

const KEY_CODES: Record<string, number> = {
  ...{
    Backspace: 8,
    Tab: 9,
    Enter: 13,
    Shift: 16,
    Control: 17,
    Alt: 18,
    Escape: 27,
    Space: 32,
    PageUp: 33,
    PageDown: 34,
  },
  ...{
    End: 35,
    Home: 36,
    ArrowLeft: 37,
    ArrowUp: 38,
    ArrowRight: 39,
    ArrowDown: 40,
    Insert: 45,
    Delete: 46,
    Meta: 91,
    ContextMenu: 93,
  },
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

const ALIASES: Record<string, string> = {
  ...Object.fromEntries(Object.keys(KEY_CODES).map((name) => [name.toLowerCase(), name])),
  ...{
    ctrl: 'Control',
    cmd: 'Meta',
    command: 'Meta',
    option: 'Alt',
    esc: 'Escape',
    return: 'Enter',
    del: 'Delete',
    ' ': 'Space',
  },
  ...{ up: 'ArrowUp', down: 'ArrowDown', left: 'ArrowLeft', right: 'ArrowRight' },
};

/** The keys of a US keyboard that are neither letters nor digits: their two characters, and their key code. */
const PUNCTUATION: Record<string, [string, number]> = {
  ...{
    Semicolon: [';:', 186],
    Equal: ['=+', 187],
    Comma: [',<', 188],
    Minus: ['-_', 189],
    Period: ['.>', 190],
    Slash: ['/?', 191],
  },
  ...{
    Backquote: ['`~', 192],
    BracketLeft: ['[{', 219],
    Backslash: ['\\|', 220],
    BracketRight: [']}', 221],
    Quote: ['\'"', 222],
  },
};

/** On macOS these shortcuts belong to the menu bar, which key events do not reach. */
const EDIT_COMMANDS: Record<string, string> = { a: 'selectAll', c: 'copy', x: 'cut', v: 'paste', z: 'undo' };

function describeKey(name: string): Omit<KeyEvent, 'type'> {
  const known = KEY_CODES[name];
  if (known !== undefined) {
    const text = { Enter: '\r', Space: ' ' }[name];
    return {
      key: name === 'Space' ? ' ' : name,
      code: name in MODIFIERS ? `${name}Left` : name,
      windowsVirtualKeyCode: known,
      text,
    };
  }
  const upper = name.toUpperCase();
  if (/^[a-z\d]$/i.test(name))
    return {
      key: name,
      text: name,
      code: `${/\d/.test(name) ? 'Digit' : 'Key'}${upper}`,
      windowsVirtualKeyCode: upper.charCodeAt(0),
    };
  const [code, [, windowsVirtualKeyCode] = []] =
    Object.entries(PUNCTUATION).find(([, [chars]]) => chars.includes(name)) ?? [];
  return { key: name, text: name, code, windowsVirtualKeyCode };
}

function keyNamed(given: string): string {
  const name = Object.hasOwn(ALIASES, given.toLowerCase())
    ? ALIASES[given.toLowerCase()]
    : [...given].length === 1 && given;
  if (name) return name;
  throw new ToolError(
    'invalid_arguments',
    `There is no key ${JSON.stringify(given.slice(0, 40))}.`,
    `${suggest(given, Object.keys(KEY_CODES))} For text, use type.`,
  );
}

/** The events of one press, such as `Enter`, `x` or `Control+a`. */
export function keyEvents(combination: string): KeyEvent[] {
  const names = (combination.length > 1 ? combination.trim().split(/\s*\+\s*(?!$)/) : [combination]).map(keyNamed);
  const downs: KeyEvent[] = [];
  const ups: KeyEvent[] = [];
  let modifiers = 0;
  for (const name of names) {
    const isCommand = (modifiers & 7) !== 0;
    const { text, ...key } = describeKey(
      name.length > 1 ? name : modifiers & 8 ? name.toUpperCase() : isCommand ? name.toLowerCase() : name,
    );
    ups.unshift({ ...key, type: 'keyUp', modifiers });
    modifiers |= MODIFIERS[name] ?? 0;
    const command = process.platform === 'darwin' && isCommand ? EDIT_COMMANDS[name.toLowerCase()] : undefined;
    downs.push(
      text && !isCommand
        ? { ...key, type: 'keyDown', modifiers, text }
        : { ...key, type: 'rawKeyDown', modifiers, commands: command ? [command] : [] },
    );
  }
  return [...downs, ...ups];
}
