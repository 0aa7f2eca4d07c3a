import { ConfigMistake, type KeyPath } from '../../core/errors.js';
import { suggest } from '../../core/suggest.js';
import { argumentCode, literal, memberCode } from '../../engines/template/source.js';

const STRING = String.raw`"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60`;
/** Of three opening braces the first is JSON's. */
const ACTION = new RegExp(String.raw`(\s*)\{\{(?!\{)(-\s)?((?:/\*.*?\*/|${STRING}|[^"\x60{}])*?)(\s-)?\}\}`, 'gs');
const WORD = new RegExp(String.raw`${STRING}|:=|[()|,]|[^\s()|,:"\x60]+`, 'gs');
const OPERATORS = new Map(
  Object.entries({ and: 'and', or: 'or', eq: '==', ne: '!=', lt: '<', le: '<=', gt: '>', ge: '>=' }),
);
const FILTERS = new Map(
  Object.entries({ len: 'length', json: 'tojson', toJson: 'tojson', urlquery: 'urlencode', js: 'string' }),
);

interface Block {
  end: string;
  /** What `.` stands for inside it, if not for all the arguments. */
  dot?: string;
}

/** Turns Go templates into MiniJinja, whose engine then escapes each value for its place. */
export class GoTemplates {
  /** The parameters that the templates so far have named. */
  readonly used = new Set<string>();
  /** Names that a condition tests and that are no parameter. As in Go, they are empty. */
  readonly undeclared = new Map<string, KeyPath>();
  private isInCondition = false;
  private readonly blocks: Block[] = [];
  private path: KeyPath = [];

  constructor(private readonly parameters: readonly string[]) {}

  translate(source: string, path: KeyPath): string {
    this.path = path;
    let result = '';
    let at = 0;
    let trimsNext = false;
    const textUpTo = (end: number): string => {
      const text = source.slice(at, end);
      if (text.includes('{{')) throw this.mistake('A "{{" is not closed.', 'Add "}}".');
      return trimsNext ? text.trimStart() : text;
    };
    for (const match of source.matchAll(ACTION)) {
      const [whole, space = '', trimBefore, code = '', trimAfter] = match;
      const before = textUpTo(match.index);
      const keepsSpace = !trimBefore && !(trimsNext && before === '');
      result += literal(keepsSpace ? before + space : before) + this.action(code.trim());
      at = match.index + whole.length;
      trimsNext = trimAfter !== undefined;
    }
    if (this.blocks.length > 0) throw this.mistake('A block is not closed.', 'Add {{end}}.');
    return result + literal(textUpTo(source.length));
  }

  private mistake(message: string, hint: string): ConfigMistake {
    return new ConfigMistake(this.path, message, hint);
  }

  private action(code: string): string {
    if (code.startsWith('/*')) return '';
    const words: string[] = code.match(WORD) ?? [];
    const [keyword, ...rest] = words;
    if (keyword === 'if' || keyword === 'with') {
      const condition = this.condition(rest);
      this.blocks.push({ end: 'endif', dot: keyword === 'with' ? condition : this.blocks.at(-1)?.dot });
      return `{% if ${condition} %}`;
    }
    if (keyword === 'range') return this.range(rest);
    if (keyword !== 'else' && keyword !== 'end') return `{{ ${this.pipeline(words)} }}`;
    const block = this.blocks.pop();
    if (!block) throw this.mistake(`{{${keyword}}} has no {{if}} before it.`, 'Remove it, or add one.');
    if (keyword === 'end') return `{% ${block.end} %}`;
    this.blocks.push({ end: block.end, dot: this.blocks.at(-1)?.dot });
    return rest[0] === 'if' ? `{% elif ${this.condition(rest.slice(1))} %}` : '{% else %}';
  }

  private condition(words: string[]): string {
    this.isInCondition = true;
    const code = this.pipeline(words);
    this.isInCondition = false;
    return code;
  }

  private range(words: string[]): string {
    const split = words.indexOf(':=');
    const list = this.pipeline(words.slice(split + 1));
    const names = words.slice(0, Math.max(split, 0)).flatMap((word) => (word === ',' ? [] : `go_${word.slice(1)}`));
    const item = names.at(-1) ?? `go_${this.blocks.length}`;
    this.blocks.push({ end: 'endfor', dot: item });
    // Over an object, Go gives keys and values where MiniJinja gives only the keys.
    const ofObject = `if (${list}) is mapping else`;
    const key = names.length > 1 ? `{% set ${names[0]} = go__ ${ofObject} loop.index0 %}` : '';
    return `{% for go__ in ${list} %}${key}{% set ${item} = (${list})[go__] ${ofObject} go__ %}`;
  }

  /** Consumes `words` up to a closing bracket. The value of each stage is the last operand of the next. */
  private pipeline(words: string[]): string {
    let value = this.stage(words, []);
    while (words[0] === '|') {
      words.shift();
      value = this.stage(words, [value]);
    }
    return value;
  }

  private stage(words: string[], piped: string[]): string {
    const name = words[0] ?? '';
    const hasOperands = piped.length > 0 || !['|', ')', undefined].includes(words[1]);
    if (hasOperands && name !== '(') words.shift();
    const operands: string[] = [];
    while (words.length > 0 && words[0] !== '|' && words[0] !== ')') operands.push(this.operand(words));
    const [first, ...others] = [...operands, ...piped];
    if (first === undefined) throw this.mistake('An action has no value.', 'Name a parameter, as in {{if reply_to}}.');
    if (!hasOperands || name === '(') return first;
    if (name === 'not') return `(not ${first})`;
    if (name === 'eq' && others.length > 1) return `(${first} in [${others.join(', ')}])`;
    if (OPERATORS.has(name)) return `(${[first, ...others].join(` ${OPERATORS.get(name)} `)})`;
    if (FILTERS.has(name)) return `${name === 'len' ? `(${first} or '')` : first} | ${FILTERS.get(name)}`;
    throw this.mistake(
      `There is no function "${name}".`,
      suggest(name, ['not', ...OPERATORS.keys(), ...FILTERS.keys()]),
    );
  }

  private operand(words: string[]): string {
    const word = words.shift() as string;
    if (word === '(') {
      const inner = this.pipeline(words);
      if (words.shift() !== ')') throw this.mistake('A "(" is not closed.', 'Add ")".');
      return `(${inner})`;
    }
    if (word.startsWith('`')) return JSON.stringify(word.slice(1, -1));
    if (/^(?:".*"|-?\d+(?:\.\d+)?|true|false)$/s.test(word)) return word;
    const dot = this.blocks.at(-1)?.dot;
    const [start = '', ...keys] = word === '.' ? [''] : word.split('.');
    if (/^\$\w+$/.test(start)) return `go_${start.slice(1)}${keys.map(memberCode).join('')}`;
    if (start === '' && dot) return dot + keys.map(memberCode).join('');
    const [name, ...inner] = start === '' || start === '$' ? keys : [start, ...keys];
    if (name === undefined) {
      for (const parameter of this.parameters) this.used.add(parameter);
      return 'input';
    }
    if (this.isInCondition && !this.parameters.includes(name)) this.undeclared.set(name, this.path);
    if (this.undeclared.has(name)) return 'none';
    if (!this.parameters.includes(name))
      throw this.mistake(`There is no parameter "${name}".`, suggest(name, this.parameters));
    this.used.add(name);
    return argumentCode(name) + inner.map(memberCode).join('');
  }
}
