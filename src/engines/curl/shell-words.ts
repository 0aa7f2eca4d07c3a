import { ConfigError } from '../../core/errors.js';

/** A shell variable stays in a word as its name between two of these. */
export const VARIABLE_MARK = '\uE000';

const VARIABLE = String.raw`\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))`;
const IN_DOUBLE_QUOTES = new RegExp(String.raw`\\([$\x60"\\\n])|${VARIABLE}|\$[({]|\x60`, 'g');
const ANSI_ESCAPE =
  /\\(?:((?:x[\da-fA-F]{2}\\)*x[\da-fA-F]{1,2})|u([\da-fA-F]{1,4})|U([\da-fA-F]{1,8})|([0-7]{1,3})|(.))/gs;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', v: '\v', a: '\x07', e: '\x1b' };

const needsShell = (): ConfigError =>
  new ConfigError('The command has a part that only a shell can work out, such as $(...). Put its value in its place.');

const marked = (name: string): string => VARIABLE_MARK + name + VARIABLE_MARK;

function ansiText(text: string): string {
  return text.replace(ANSI_ESCAPE, (whole, bytes, short, long, octal, char) => {
    if (bytes)
      return Buffer.from(bytes.split('\\').map((byte: string) => Number.parseInt(byte.slice(1), 16))).toString();
    if (char) return CONTROLS[char] ?? (/['"\\?]/.test(char) ? char : whole);
    return String.fromCodePoint(
      Math.min(octal ? Number.parseInt(octal, 8) : Number.parseInt(short ?? long, 16), 0x10ffff),
    );
  });
}

function doubleQuotedText(text: string): string {
  return text.replace(IN_DOUBLE_QUOTES, (_whole, escaped, braced, bare) => {
    if (escaped) return escaped === '\n' ? '' : escaped;
    if (!braced && !bare) throw needsShell();
    return marked(braced ?? bare);
  });
}

/** Each kind of piece that a word is made of, and its text. */
const PIECES: [RegExp, (match: RegExpExecArray) => string][] = [
  [/'([^']*)'/y, (match) => match[1] as string],
  [/\$'([^'\\]*(?:\\.[^'\\]*)*)'/sy, (match) => ansiText(match[1] as string)],
  [/"([^"\\]*(?:\\.[^"\\]*)*)"/sy, (match) => doubleQuotedText(match[1] as string)],
  [/\\(.)/sy, (match) => match[1] as string],
  [new RegExp(VARIABLE, 'y'), (match) => marked((match[1] ?? match[2]) as string)],
  // An unquoted "&" ends a command for a shell, but in a pasted address it is meant as part of it.
  [/[^\s'"\\$`|;<>&]+|&|\$(?![({'])/y, (match) => match[0]],
];

function posixWords(command: string): string[] {
  const words: string[] = [];
  const between = /(?:\s|\\[ \t]*\n|(?<=^|\s)#.*)+/y;
  let isInWord = false;
  for (let at = 0; at < command.length; ) {
    between.lastIndex = at;
    const gap = between.exec(command)?.[0];
    if (gap) {
      at += gap.length;
      isInWord &&= gap === '\\\n';
      continue;
    }
    // What follows a pipe or a redirection is no part of the request.
    if (/^(?:[|;>&]|\d>)/.test(command.slice(at, at + 2)) && (!isInWord || !/[&\d]/.test(command[at] as string))) break;
    const { text, length } = pieceAt(command, at);
    words.push((isInWord ? words.pop() : '') + text);
    isInWord = true;
    at += length;
  }
  return words;
}

function pieceAt(command: string, at: number): { text: string; length: number } {
  for (const [pattern, textOf] of PIECES) {
    pattern.lastIndex = at;
    const match = pattern.exec(command);
    if (match) return { text: textOf(match), length: match[0].length };
  }
  throw /^\$?['"]/.test(command.slice(at, at + 2))
    ? new ConfigError('A quote in the command is not closed. Copy all of it.')
    : needsShell();
}

/** As browsers copy a request for cmd.exe: `^` escapes for the shell, and `\` then escapes for curl. */
function cmdWords(command: string): string[] {
  const unescaped = command.replace(/\^\n(\n?)|\^(.)/g, (_whole, newline, char) => char ?? newline);
  const words = unescaped.match(/(?:"(?:[^"\\]|\\.)*"|[^\s"])+/gs) ?? [];
  return words.map((word) => word.replace(/\\(["\\])|"/g, '$1'));
}

/** The words of a command line, as a shell would hand them to the program. Nothing is run or expanded. */
export function shellWords(command: string): string[] {
  const text = command.replace(/^\uFEFF?\s*(?:[$>] )?/, '').replace(/\r\n?/g, '\n');
  return /^curl(?:\.exe)?\s[^']*?(?:\^"|\s\^\n)/.test(text) ? cmdWords(text) : posixWords(text);
}
