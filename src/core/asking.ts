import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from './digest.js';
import { ToolError } from './errors.js';
import { plainJson } from './json.js';
import type { Session } from './session.js';
import { type Collection, SHARED, type Store } from './store.js';
import type { Arguments, JsonSchema } from './tool.js';

export interface Question {
  /** `approval`, or the name of the tool that asks. */
  kind: string;
  message: string;
  /** The fields to fill in: an object of strings, numbers, booleans and enums. Without it the question is yes or no. */
  schema?: JsonSchema;
  /** Details for an interface that knows this kind of question. */
  payload?: Record<string, unknown>;
  /** A page to open instead of a form. Only a handler that `opensPages` is given one. */
  url?: string;
}

export interface AskRequest extends Question {
  id: string;
  tool: string;
  arguments: Arguments;
  user: string;
  session: string;
  expiresAt: number;
}

export interface Answer {
  /** False is a person's refusal, which is not the same as no answer. */
  approved: boolean;
  values?: Record<string, unknown>;
}

/** Puts a request to a person. Text fills in a form of one field, and `undefined` means that nobody answered. The signal fires once no answer is needed. */
export type AskHandler = ((
  request: AskRequest,
  options: { signal: AbortSignal },
) => Promise<Answer | boolean | string | undefined> | Answer | boolean | string | undefined) & {
  /** Set by a handler that can send the person to a request's `url`. It approves once they agree to go. */
  opensPages?: boolean;
};

/** Something that a person does in their browser, out of the model's sight, such as giving a credential. */
export interface Visit<T> {
  message: string;
  /** Called only if the caller can open it. */
  url(): Promise<string>;
  /** Waits for the person to finish. `accepted` resolves when they answer the request to open the page. */
  outcome(signal: AbortSignal, accepted: Promise<unknown>): Promise<T>;
}

/** The error code of a call that waits for a person. */
export const WAITING_FOR_PERSON = 'approval_required';

/** Arguments and answers may hold a person's details, so the store gets them only through this. */
export interface Sealer {
  seal(value: unknown): string;
  open<T>(sealed: string): T;
  fingerprint(...parts: string[]): string;
}

interface StoredRequest {
  user: string;
  /** The whole keyed hash of caller, tool, arguments and question, of which the id is only the start. */
  binding: string;
  sealedRequest: string;
  sealedAnswer?: string;
}

export interface Asker {
  session: Session;
  tool: string;
  args: Arguments;
  signal: AbortSignal;
  onAsk: AskHandler | undefined;
}

const REQUEST_TTL_MS = 24 * 60 * 60_000;
const ANSWER_TTL_MS = 15 * 60_000;
const POLL_MS = 400;
const ID_LENGTH = 12;

const answerFrom = (given: Answer | boolean | string): Answer =>
  typeof given === 'object' ? { ...given, approved: given.approved === true } : { approved: given === true };

/** Approvals and questions. They live in the store, so that a person can answer from another process. */
export class Questions {
  private readonly requests: Collection<StoredRequest>;

  constructor(
    store: Store,
    private readonly sealer: Sealer,
  ) {
    this.requests = store.collection(SHARED, 'requests');
  }

  async pending(): Promise<AskRequest[]> {
    const entries = await this.requests.list();
    const open: AskRequest[] = [];
    let failure: unknown;
    for (const { value } of entries) {
      try {
        if (!value.sealedAnswer) open.push(this.requestIn(value));
      } catch (error) {
        failure = error;
      }
    }
    // A request left from an earlier key must not block the others, and a wrong key must not look like an empty list.
    if (failure && open.length === 0) throw failure;
    return open.sort((a, b) => a.expiresAt - b.expiresAt);
  }

  /** Records a person's answer to the request they were shown. False if that request is no longer open. */
  async answer(shown: AskRequest, answer: Answer): Promise<boolean> {
    let isRecorded = false;
    const record = (stored: StoredRequest | undefined): StoredRequest | undefined => {
      if (!stored || stored.sealedAnswer || digest(this.requestIn(stored)) !== digest(shown)) return stored;
      isRecorded = true;
      return { ...stored, sealedAnswer: this.sealer.seal(answer) };
    };
    await this.requests.update(shown.id, record, { ttlMs: ANSWER_TTL_MS });
    return isRecorded;
  }

  /** Closes a request whose call will not be repeated. */
  async withdraw(id: string): Promise<void> {
    await this.requests.delete(id);
  }

  async ask(question: Question, asker: Asker): Promise<Answer> {
    const { session, tool, args, onAsk } = asker;
    const binding = this.sealer.fingerprint(digest(session.user, session.id, tool, args, question));
    const id = binding.slice(0, ID_LENGTH);
    const earlier = await this.takeAnswer(id, binding);
    if (earlier) return earlier;

    const shown = session.secrets.redactDeep({ ...question, arguments: plainJson(args) as Arguments });
    const fresh = {
      ...shown,
      id,
      tool,
      user: session.user,
      session: session.id,
      expiresAt: Date.now() + REQUEST_TTL_MS,
    };
    const open = (stored: StoredRequest | undefined): StoredRequest =>
      stored?.binding === binding ? stored : { user: session.user, binding, sealedRequest: this.sealer.seal(fresh) };
    const kept = await this.requests.update(id, open, { ttlMs: REQUEST_TTL_MS });
    const request = kept ? this.requestIn(kept) : fresh;

    const answer = onAsk && (await this.firstAnswer(request, binding, onAsk, asker.signal));
    if (answer) return answer;
    throw new ToolError(
      WAITING_FOR_PERSON,
      `${tool} is waiting for a person's ${question.schema ? 'answer' : 'approval'}.`,
      `Ask the user to run \`toolrig approve ${id}\` in a terminal, then repeat this call unchanged.`,
      { metadata: { request_id: id, question: request.message } },
    );
  }

  /** The visit's outcome, or `undefined` if the person cannot or will not go. Its address is for them alone, so it is not stored. */
  async visit<T>(visit: Visit<T>, { session, tool, onAsk, signal: callSignal }: Asker): Promise<T | undefined> {
    if (!onAsk?.opensPages) return undefined;
    const url = await visit.url();
    const request: AskRequest = {
      kind: 'visit',
      message: visit.message,
      url,
      id: digest(url).slice(0, ID_LENGTH),
      tool,
      arguments: {},
      user: session.user,
      session: session.id,
      expiresAt: Date.now() + ANSWER_TTL_MS,
    };
    const settled = new AbortController();
    const signal = AbortSignal.any([callSignal, settled.signal]);
    const answered = Promise.resolve(onAsk(request, { signal })).catch(() => undefined);
    const outcome = visit.outcome(signal, answered);
    const unlessRefused = answered.then((given) => (given && answerFrom(given).approved ? outcome : undefined));
    try {
      return await Promise.race([outcome, unlessRefused]);
    } finally {
      settled.abort();
    }
  }

  private requestIn({ sealedRequest }: StoredRequest): AskRequest {
    return this.sealer.open(sealedRequest);
  }

  /** The handler's answer, or one given elsewhere meanwhile. */
  private async firstAnswer(
    request: AskRequest,
    binding: string,
    onAsk: AskHandler,
    callSignal: AbortSignal,
  ): Promise<Answer | undefined> {
    const settled = new AbortController();
    const signal = AbortSignal.any([callSignal, settled.signal]);
    const fromHandler = async (): Promise<Answer | undefined> => {
      const given = await onAsk(request, { signal });
      if (given === undefined || given === null) return undefined;
      await this.requests.delete(request.id);
      const [field, ...others] = Object.keys(request.schema?.properties ?? {});
      if (typeof given === 'string' && field && others.length === 0)
        return { approved: true, values: { [field]: given } };
      return answerFrom(given);
    };
    const fromElsewhere = async (): Promise<Answer | undefined> => {
      while (Date.now() < request.expiresAt) {
        await sleep(POLL_MS, undefined, { signal });
        const answer = await this.takeAnswer(request.id, binding);
        if (answer) return answer;
      }
      return undefined;
    };
    try {
      return await Promise.race([fromHandler(), fromElsewhere()]);
    } finally {
      settled.abort();
    }
  }

  /** Removes the answer as it reads it, so that one approval lets one call through. */
  private async takeAnswer(id: string, binding: string): Promise<Answer | undefined> {
    let answer: Answer | undefined;
    await this.requests.update(id, (stored) => {
      const sealed = stored?.binding === binding ? stored.sealedAnswer : undefined;
      answer = sealed === undefined ? undefined : this.sealer.open(sealed);
      return answer ? undefined : stored;
    });
    return answer;
  }
}
