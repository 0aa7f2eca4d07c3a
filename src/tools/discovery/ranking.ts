import { explain } from '../../core/errors.js';
import type { JsonSchema, Tool, ToolContext } from '../../core/tool.js';
import { best } from '../../engines/rank/bm25.js';
import { hybridScores } from '../../engines/rank/hybrid.js';
import { type ShortText, ShortTextIndex } from '../../engines/rank/short-text-index.js';
import type { Engine, Runtime } from '../../engines/runtime.js';

export interface Match {
  tool: Tool;
  score: number;
}

export interface Ranking {
  /** Best first. */
  matches: Match[];
  /** Says so where the embedding model failed, and only words were matched. */
  note: string;
}

/** Callers with different rights see different tools, and each set has an index of its own. */
const KEPT_INDEXES = 8;

const wordsAmong = ({ enum: choices = [] }: JsonSchema): unknown[] =>
  choices.filter((value) => typeof value === 'string');

function textOf({ name, title = '', description, inputSchema }: Tool): ShortText {
  const parameters = Object.entries(inputSchema.properties ?? {});
  const detail = parameters.flatMap(([key, schema]) => [key, schema.description ?? '', ...wordsAmong(schema)]);
  // A request's whole body may be one argument, whose members then tell what the tool can change.
  const members = parameters
    .flatMap(([, { properties = {} }]) => Object.entries(properties))
    .flatMap(([key, schema]) => [key, ...wordsAmong(schema)]);
  return { name, description: `${title} ${description}\n${members.join(' ')}`, detail: detail.join(' ') };
}

class ToolRanker {
  private indexes: { tools: readonly Tool[]; index: ShortTextIndex }[] = [];

  constructor(private readonly runtime: Runtime) {}

  /** The caller's tools that fit a query, without the one that asks. A query that is a tool's name puts that tool first. */
  async rank(query: string, limit: number, asker: string, context: ToolContext): Promise<Ranking> {
    const tools = context.tools();
    let scores = this.indexOf(tools).scores(query);
    let note = '';
    if (this.runtime.settings.embeddings) {
      try {
        scores = hybridScores(scores, await this.similarities(query, tools, context));
      } catch (error) {
        context.signal.throwIfAborted();
        note = `Ranked by words alone, as the embedding model failed: ${explain(error)}`;
      }
    }
    const wanted = query.trim().toLowerCase();
    const top = scores.reduce((most, score) => Math.max(most, score), 0);
    for (const [index, { name }] of tools.entries()) {
      if (name.length === wanted.length && name.toLowerCase() === wanted) scores[index] = top + 1;
      else if (name === asker) scores[index] = 0;
    }
    return { note, matches: best(scores, limit).map(({ index, score }) => ({ tool: tools[index] as Tool, score })) };
  }

  private async similarities(query: string, tools: readonly Tool[], context: ToolContext): Promise<number[]> {
    const { embeddings } = await import('../../engines/embeddings/embeddings.js');
    const texts = tools.map(({ name, description }) => `${name}: ${description}`);
    return this.runtime.use(embeddings).similarities(query, texts, context);
  }

  private indexOf(tools: readonly Tool[]): ShortTextIndex {
    const known = this.indexes.find(
      (kept) =>
        kept.tools === tools ||
        (kept.tools.length === tools.length && kept.tools.every((tool, at) => tool === tools[at])),
    );
    if (known) return known.index;
    const index = new ShortTextIndex(tools.map(textOf));
    this.indexes = [{ tools, index }, ...this.indexes].slice(0, KEPT_INDEXES);
    return index;
  }
}

export const toolRanker: Engine<ToolRanker> = (runtime) => new ToolRanker(runtime);
