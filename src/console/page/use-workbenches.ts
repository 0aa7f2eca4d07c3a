import { useState } from 'preact/hooks';
import type { SentRequest } from '../../core/sent-request.js';
import type { Drafts } from '../../engines/visual/page/fields.js';
import type { CallEvent, CallReply } from '../protocol.js';
import { api } from './api.js';

export interface Run {
  requests: SentRequest[];
  /** The ids of what the call has asked. */
  asked: string[];
  progress?: string;
  /** Set while it runs. */
  cancel?(): void;
  reply?: CallReply;
  /** Why no result came. */
  problem?: string;
}

interface BenchState {
  drafts: Drafts;
  /** The arguments, while they are edited as JSON and not in the form. */
  json?: string;
  run?: Run;
}

/** What is typed for one tool, and its last run. */
export interface Bench extends BenchState {
  edit(change: Partial<BenchState>): void;
  start(argumentsJson: string): Promise<void>;
  refreshPending(): void;
}

function withEvent(run: Run, event: CallEvent): Run {
  if ('request' in event) return { ...run, requests: [...run.requests, event.request] };
  return 'ask' in event
    ? { ...run, asked: [...run.asked, event.ask.id] }
    : { ...run, progress: event.progress.message };
}

/** The benches of all tools, which outlast a change of tool and a reload of the config. */
export function useWorkbenches(refreshPending: () => void): (tool: string) => Bench {
  const [benches, setBenches] = useState(new Map<string, BenchState>());
  return (tool) => {
    const edit = (change: Partial<BenchState>): void =>
      setBenches((all) => new Map(all).set(tool, { drafts: {}, ...all.get(tool), ...change }));
    const start = async (argumentsJson: string): Promise<void> => {
      const cancelled = new AbortController();
      let run: Run = { requests: [], asked: [], cancel: () => cancelled.abort() };
      const onEvent = (event: CallEvent): void => {
        run = withEvent(run, event);
        edit({ run });
        if ('ask' in event) refreshPending();
      };
      edit({ run });
      const body = `{"tool":${JSON.stringify(tool)},"arguments":${argumentsJson}}`;
      const outcome = await api<CallReply, CallEvent>('call', { body, signal: cancelled.signal, onEvent }).then(
        (reply) => ({ reply }),
        (error: Error) => ({
          problem: cancelled.signal.aborted ? 'Cancelled. What the tool had already done stays done.' : error.message,
        }),
      );
      edit({ run: { ...run, ...outcome, cancel: undefined } });
    };
    return { drafts: {}, ...benches.get(tool), edit, start, refreshPending };
  };
}
