import { head, outside, renderContent, withoutFences } from '../core/content.js';
import { mapLeaves, stringifyJson } from '../core/json.js';
import { readArguments } from './arguments.js';
import type { CallRecord, Conversation, Turn } from './conversation.js';

/** Fewer than most text has, so that the estimate errs on the safe side. */
const BYTES_PER_TOKEN = 3.5;
/** Shortening starts above the first share of the context and goes on to the second. Doing it seldom keeps providers' caches useful. */
const FULL = 0.8;
const ROOMY = 0.6;
const KEPT_CHARS = 300;
const NOTE_CHARS = 200;

export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

const callsOf = (turns: readonly Turn[]): CallRecord[] =>
  turns.flatMap((turn) => (turn.role === 'assistant' ? turn.calls : []));

function tokensOf(turn: Turn): number {
  if (turn.role === 'user') return estimateTokens(turn.text);
  const texts = [
    ...turn.parts.map(({ text }) => text),
    ...turn.calls.flatMap(({ name, input, result }) => [name, input, result?.content ?? '']),
  ];
  return texts.reduce((sum, text) => sum + estimateTokens(text), 0);
}

/** Cuts a result to its start, which stays fenced if any of it was, and returns the tokens saved. */
function shorten({ result }: CallRecord, keptChars: number): number {
  if (!result || result.content.length <= keptChars + NOTE_CHARS) return 0;
  const before = estimateTokens(result.content);
  const plain = withoutFences(result.content);
  const start = head(plain, keptChars);
  const note = `[Shortened to fit the context: ${plain.length - start.length} characters left out. If you need them, read them again in smaller parts.]`;
  result.content = renderContent([plain === result.content ? start : outside(start), note]);
  return before - estimateTokens(result.content);
}

/** Cuts the long texts among a finished call's arguments, such as a file that it wrote, and returns the tokens saved. */
function shortenArguments(call: CallRecord): number {
  const { args } = readArguments(call.input);
  if (!args || call.input.length <= KEPT_CHARS + NOTE_CHARS) return 0;
  const cut = (leaf: unknown): unknown =>
    typeof leaf === 'string' && leaf.length > KEPT_CHARS + NOTE_CHARS
      ? `${head(leaf, KEPT_CHARS)}[Shortened to fit the context. The call had the whole text.]`
      : leaf;
  const before = estimateTokens(call.input);
  call.input = stringifyJson(mapLeaves(args, cut));
  return before - estimateTokens(call.input);
}

/** Keeps a conversation within the model's context. */
export class ContextWindow {
  /** What the server counted beyond our estimate. */
  private correction = 0;
  /** The estimate for the request now being made. */
  private estimate = 0;

  constructor(public size: number) {}

  get tokens(): number {
    return this.estimate + this.correction;
  }

  /** Takes the server's own count of the last request. */
  learn(inputTokens: number): void {
    this.correction = Math.max(0, inputTokens - this.estimate);
  }

  /** The server refused the last request as too long, so its context is smaller than we took it to be. */
  shrink(): void {
    this.size = Math.min(this.size, Math.floor(this.tokens * FULL));
  }

  /**
   * Shortens old tool output first, then leaves out the oldest exchanges, then shortens old arguments, and only then cuts the newest output.
   * Returns how many results and turns it touched.
   * @param fixedTokens Those of the instructions and the tools.
   */
  fit(conversation: Conversation, fixedTokens: number): number {
    const { turns } = conversation;
    this.estimate = turns.slice(conversation.firstSent).reduce((sum, turn) => sum + tokensOf(turn), fixedTokens);
    if (this.tokens <= this.size * FULL) return 0;
    // A plan may stand after the newest output.
    const newestAt = turns.findLastIndex((turn) => turn.role === 'assistant' || !turn.isAdded);
    let touched = 0;
    const count = (saved: number): void => {
      this.estimate -= saved;
      if (saved > 0) touched++;
    };
    for (const call of callsOf(turns.slice(conversation.firstSent, newestAt)))
      if (this.tokens > this.size * ROOMY) count(shorten(call, KEPT_CHARS));

    const startsExchange = (turn: Turn, index: number): boolean =>
      index > conversation.firstSent && turn.role === 'user' && !turn.isAdded;
    for (
      let next = turns.findIndex(startsExchange);
      next > 0 && this.tokens > this.size * FULL;
      next = turns.findIndex(startsExchange)
    ) {
      for (const turn of turns.slice(conversation.firstSent, next)) this.estimate -= tokensOf(turn);
      touched += next - conversation.firstSent;
      conversation.firstSent = next;
    }

    if (this.tokens > this.size * FULL)
      for (const call of callsOf(turns.slice(conversation.firstSent, newestAt)))
        if (this.tokens > this.size * ROOMY) count(shortenArguments(call));

    const excess = this.tokens - this.size * FULL;
    const newest = callsOf(turns.slice(newestAt));
    const newestTokens = newest.reduce((sum, { result }) => sum + estimateTokens(result?.content ?? ''), 0);
    for (const call of excess > 0 ? newest : []) {
      const fitting = (call.result?.content.length ?? 0) * (1 - excess / newestTokens) - NOTE_CHARS;
      count(shorten(call, Math.max(KEPT_CHARS, Math.floor(fitting))));
    }
    return touched;
  }
}
