import type { LanguageModelV3CallOptions, LanguageModelV3StreamPart, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import type { ModelTurn } from '../conversation.js';
import type { Emit } from '../types.js';
import type { Model } from './connect.js';

type Finish = Extract<LanguageModelV3StreamPart, { type: 'finish' }>;
type Part = ModelTurn['parts'][number];

export interface Reply extends Pick<Finish, 'usage' | 'finishReason'> {
  turn: ModelTurn;
}

export interface ModelRequest extends Pick<LanguageModelV3CallOptions, 'prompt' | 'tools'> {
  iteration: number;
}

/** The server answered, but as a web page or another API would. */
export class NoStream extends Error {}

function keepMetadata(part: Part, metadata: SharedV3ProviderMetadata = {}): void {
  for (const [provider, values] of Object.entries(metadata))
    part.providerOptions = { ...part.providerOptions, [provider]: { ...part.providerOptions?.[provider], ...values } };
}

/** Puts a stream's chunks together into a turn. */
class ReplyBuilder {
  private readonly parts = new Map<string, Part>();
  private readonly turn: ModelTurn = { role: 'assistant', parts: [], calls: [] };
  private finish: Finish | undefined;

  constructor(
    private readonly iteration: number,
    private readonly emit: Emit,
  ) {}

  get isEmpty(): boolean {
    return this.turn.parts.length === 0 && this.turn.calls.length === 0;
  }

  add(chunk: LanguageModelV3StreamPart): void {
    const { iteration, emit } = this;
    switch (chunk.type) {
      case 'text-start':
      case 'reasoning-start':
        this.parts.delete(`${chunk.type.split('-')[0]} ${chunk.id}`);
        this.partOf(chunk);
        if (chunk.type === 'reasoning-start') emit('reasoning_started', 'Reasoning', { iteration });
        break;
      case 'text-delta':
      case 'reasoning-delta':
        this.partOf(chunk).text += chunk.delta;
        if (chunk.type === 'text-delta' && chunk.delta)
          emit('text_delta', chunk.delta, { iteration, text: chunk.delta });
        break;
      case 'text-end':
        this.partOf(chunk);
        break;
      case 'reasoning-end':
        emit('reasoning_completed', 'Reasoning completed', { iteration, content: this.partOf(chunk).text });
        break;
      case 'tool-call':
        this.turn.calls.push({
          id: chunk.toolCallId,
          name: chunk.toolName,
          input: chunk.input,
          providerOptions: chunk.providerMetadata,
        });
        break;
      case 'finish':
        this.finish = chunk;
        break;
      case 'error':
        throw chunk.error;
    }
  }

  /** Throws unless the server said why it stopped: the calls of a cut stream may be incomplete, and must not run. */
  build(): Reply {
    const { finish, turn } = this;
    const { unified = 'other', raw = undefined } = finish?.finishReason ?? {};
    if (!finish || unified === 'error' || (unified === 'other' && raw === undefined))
      throw new Error(`the reply broke off${raw ? ` (${raw})` : ''}`);
    turn.parts = turn.parts.filter((part) => part.type === 'reasoning' || part.text.trim() !== '');
    return { turn, usage: finish.usage, finishReason: finish.finishReason };
  }

  private partOf(chunk: { type: string; id: string; providerMetadata?: SharedV3ProviderMetadata }): Part {
    const type = chunk.type.startsWith('text') ? 'text' : 'reasoning';
    let part = this.parts.get(`${type} ${chunk.id}`);
    if (!part) {
      part = { type, text: '' } as Part;
      this.parts.set(`${type} ${chunk.id}`, part);
      this.turn.parts.push(part);
    }
    keepMetadata(part, chunk.providerMetadata);
    return part;
  }
}

/** One request. It reads the provider's own stream, where arguments are still text and no number has been rounded. */
export async function streamReply(
  model: Model,
  { iteration, ...request }: ModelRequest,
  emit: Emit,
  signal: AbortSignal,
): Promise<Reply> {
  const attempt = new AbortController();
  const stop = (): void => attempt.abort(signal.reason);
  signal.addEventListener('abort', stop);
  const silence = setTimeout(
    () => attempt.abort(new Error(`it sent nothing for ${model.silenceMs / 1000} s`)),
    model.silenceMs,
  );
  const builder = new ReplyBuilder(iteration, emit);
  let mediaType: string | undefined;
  try {
    const { stream, response } = await model.sdk.doStream({
      ...model.callOptions,
      ...request,
      abortSignal: attempt.signal,
    });
    mediaType = response?.headers?.['content-type']?.split(';')[0];
    for await (const chunk of stream) {
      silence.refresh();
      builder.add(chunk);
    }
    return builder.build();
  } catch (error) {
    if (attempt.signal.aborted) throw attempt.signal.reason;
    const isNoStream = builder.isEmpty && (mediaType === 'text/html' || mediaType === 'application/json');
    throw isNoStream ? new NoStream(`it answered with ${mediaType}, not with a stream`) : error;
  } finally {
    clearTimeout(silence);
    signal.removeEventListener('abort', stop);
  }
}
