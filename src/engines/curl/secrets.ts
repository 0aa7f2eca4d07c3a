import { isSecretName } from '../../core/secret-names.js';
import { envCode, literal, variableName } from '../template/source.js';
import { VARIABLE_MARK } from './shell-words.js';

const ALSO_SECRET = /^(?:key|appid|sig|sid|csrf|xsrf|otp|pin)$/i;
/** A long run of mixed letters and digits, long hex, or a well-known start of a key. An id may match, which costs only a variable. */
const TOKEN_SHAPES = [
  /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w+=.:~-]{24,}$/,
  /^[\da-f]{32,}$/i,
  /^(?:[sr]k[-_]|gh[pousr]_|github_pat_|xox[a-z]-|glpat-|shpat_|AKIA|AIza|eyJ)[\w.-]{8,}$/,
];

const looksLikeToken = (text: string): boolean =>
  !/^\d{4}-\d\d-\d\dT/.test(text) && TOKEN_SHAPES.some((shape) => shape.test(text));

/** Writes a command's values as templates, with an environment variable in the place of each secret. */
export class SecretMover {
  /** What each variable must hold, in words. */
  readonly variables = new Map<string, string>();
  private readonly byValue = new Map<string, string>();

  constructor(private readonly stem: string) {}

  /** Whether a value under this name is kept out of the file. */
  isSecret(name: string, value: string): boolean {
    return (
      value !== '' &&
      (isSecretName(name) || ALSO_SECRET.test(name) || value.includes(VARIABLE_MARK) || looksLikeToken(value))
    );
  }

  /** The expression for a secret. */
  codeFor(name: string, value: string, where: string): string {
    const [, shellVariable] = /^\uE000(\w+)\uE000$/.exec(value) ?? [];
    const wanted = variableName(this.stem, name.replace(/^x-/i, ''));
    // The name is what tells the engine to redact the value.
    const stem = isSecretName(wanted) ? wanted : `${wanted}_SECRET`;
    let variable = shellVariable ?? this.byValue.get(value) ?? stem;
    for (let copy = 2; !shellVariable && !this.byValue.has(value) && this.variables.has(variable); copy++)
      variable = `${stem}_${copy}`;
    this.byValue.set(value, variable);
    if (!this.variables.has(variable)) this.variables.set(variable, shellVariable ? 'as in your shell' : where);
    return envCode(variable);
  }

  /** A named value: all of it is moved if the name says so, unless the shell supplied it already. */
  named(name: string, value: string, where: string): string {
    if (!this.isSecret(name, value)) return this.text(value, name, where);
    const isSupplied = value.includes(VARIABLE_MARK) && (!isSecretName(name) || !/[=;]/.test(value));
    return isSupplied ? this.text(value, name, where) : `{{ ${this.codeFor(name, value, where)} }}`;
  }

  /** Free text, in which only shell variables and what looks like a token are moved. */
  text(value: string, name: string, where: string): string {
    const pieces = value.split(/(\uE000\w+\uE000|[\w+.:~-]{12,})/);
    const isMoved = (piece: string): boolean => piece.startsWith(VARIABLE_MARK) || looksLikeToken(piece);
    return pieces
      .map((piece) => (isMoved(piece) ? `{{ ${this.codeFor(name, piece, where)} }}` : literal(piece)))
      .join('');
  }
}
