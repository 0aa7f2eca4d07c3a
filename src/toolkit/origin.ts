import { isAbsolute, relative } from 'node:path';
import type { KeyPath } from '../core/errors.js';
import { lazy } from '../core/lazy.js';
import { lineFinder } from '../engines/yaml.js';

/** A mistake or a doubt in the config, with where it stands. */
export interface Problem {
  file?: string;
  line?: number;
  key?: string;
  message: string;
}

export function formatProblem({ file, line, key, message }: Problem): string {
  const nearby = file && relative(process.cwd(), file);
  const shown = nearby && !nearby.startsWith('..') && !isAbsolute(nearby) ? nearby : file;
  return [shown && (line ? `${shown}:${line}` : shown), key, message].filter(Boolean).join(': ');
}

/** A place in the config: a document of a file, or an object given in code, and a path within it. */
export class Origin {
  constructor(
    /** Relative paths start here. */
    readonly folder: string,
    readonly file?: string,
    private readonly lineOf?: (path: KeyPath) => number,
    private readonly path: KeyPath = [],
  ) {}

  static ofDocuments(folder: string, file: string, text: string): (document: number) => Origin {
    const finder = lazy(() => lineFinder(text));
    return (document) => new Origin(folder, file, (path) => finder()(document, path));
  }

  at(...keys: KeyPath): Origin {
    return new Origin(this.folder, this.file, this.lineOf, [...this.path, ...keys]);
  }

  problem(message: string, hint = ''): Problem {
    const key = this.path
      .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index > 0 ? '.' : ''}${step}`))
      .join('');
    return {
      file: this.file,
      line: this.lineOf?.(this.path),
      key: key || undefined,
      message: `${message} ${hint}`.trim(),
    };
  }
}
