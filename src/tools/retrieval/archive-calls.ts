import { clip, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { stringifyJson, toText } from '../../core/json.js';
import type { Arguments, ToolOutput } from '../../core/tool.js';
import { type Archive, archives, type Hit } from '../../engines/archive/archive.js';
import type { Condition } from '../../engines/archive/filters.js';
import type { Runtime } from '../../engines/runtime.js';
import type { ArchiveConfig } from './archive-tool.js';
import { pageOf, placeOf } from './paging.js';

const INCOMPLETE = 'The scrape of this archive did not reach its end, so documents may be missing.';

/** Reads a tool's arguments, and words what its archive gives. */
export class ArchiveCalls {
  private readonly archive: Archive;

  constructor(
    runtime: Runtime,
    folder: string,
    private readonly config: ArchiveConfig,
  ) {
    this.archive = runtime.use(archives).at(folder);
  }

  search(args: Arguments): ToolOutput {
    const { mode, archive, sort } = this.config;
    const text = toText(args.query).trim();
    const page = pageOf(args, archive.default_limit);
    const chunksPerDocument = mode === 'search' ? undefined : archive.chunks_per_document;
    const { hits, total } = this.archive.search({
      text,
      conditions: this.conditionsOf(args),
      sort,
      chunksPerDocument,
      ...page,
    });
    const data = {
      ...(text && { query: text }),
      ...placeOf(page, hits.length, total),
      results: hits.map((hit) => this.resultOf(hit)),
    };
    // An address that is also the id is said once.
    const results = data.results.map(({ id, ...result }) => (id === result.url ? result : { id, ...result }));
    return { content: [outside(stringifyJson({ ...data, results })), this.archive.isComplete ? '' : INCOMPLETE], data };
  }

  get(args: Arguments): ToolOutput {
    // The operator may have given the one argument any name.
    const key = toText(args.id ?? args.url ?? Object.values(args)[0]).trim();
    const found = this.archive.get(key);
    if (!found)
      throw new ToolError(
        'not_found',
        `The archive has no document "${clip(key, 200)}".`,
        'Give an id or a URL from a search or a list.',
      );
    const { text, fields, ...names } = found;
    return {
      content: outside(`${stringifyJson({ ...names, ...fields })}\n${text}`),
      data: { ...names, ...fields, text },
    };
  }

  private conditionsOf(args: Arguments): Condition[] {
    return this.config.filters.flatMap((filter) => {
      const given = args[filter.param ?? ''];
      // Models send an empty text or list for an argument that they mean to leave out.
      const value = [given].flat().some((item) => toText(item).trim() !== '') ? given : filter.value;
      return value === undefined ? [] : [{ ...filter, value }];
    });
  }

  private resultOf({ id, title, url, fields, score, chunks }: Hit): Record<string, unknown> {
    const about = { id, title, url, ...(score > 0 && { score: Number(score.toPrecision(3)) }), ...fields };
    const passages = chunks.map(({ heading, text }) => ({
      ...(heading !== title && !text.includes(heading) && { heading }),
      text: text.trim(),
    }));
    if (this.config.mode === 'list') return about;
    return this.config.mode === 'search' ? { ...about, ...passages[0] } : { ...about, chunks: passages };
  }
}
