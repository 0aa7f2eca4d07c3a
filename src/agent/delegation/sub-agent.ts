import { WAITING_FOR_PERSON } from '../../core/asking.js';
import { clip, outside, withoutFences } from '../../core/content.js';
import { digest } from '../../core/digest.js';
import { ConfigError, ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { missingDependencies } from '../../engines/process/dependencies.js';
import type { Runtime } from '../../engines/runtime.js';
import type { Toolkit, ToolkitOptions } from '../../toolkit/toolkit.js';
import { Lineage } from '../lineage.js';
import { startRun } from '../start.js';
import type { Emit, RunResult } from '../types.js';
import { reportTool } from './report.js';
import { inheritedApproval, sharedNetwork } from './rights.js';

/** An entry of `delegate_agents`. */
export interface SubAgent {
  name: string;
  file: string;
  description?: string;
  /** The keys that its file sets. Those it leaves out are the parent's. */
  ownKeys: string[];
}

export type LoadToolkit = (file: string, options: ToolkitOptions) => Promise<Toolkit>;

interface Assignment {
  load: LoadToolkit;
  agent: SubAgent;
  task: string;
  maxDepth: number;
}

const INSTRUCTIONS = 'Another agent gave you this task. When it is done, or cannot be done, call report_to_parent.';
const MAX_SESSION_CHARS = 200;

function openChild({ file, ownKeys }: SubAgent, parent: Runtime, load: LoadToolkit): Promise<Toolkit> {
  const { network } = parent.settings;
  return load(file, {
    parent,
    home: parent.home,
    onWarning: parent.warn,
    tools: [{ ...reportTool, givesWay: true }],
    restrict: (own) => ({ network: ownKeys.includes('network') ? sharedNetwork(network, own.network) : network }),
  });
}

/** A session of its own keeps a sub-agent's state, files and approvals apart from its parent's. */
function sessionOf({ name }: SubAgent, { session }: ToolContext): string {
  const id = `${session.id}/${name}`;
  return id.length <= MAX_SESSION_CHARS ? id : digest(id);
}

function outputOf({ name }: SubAgent, { status, output, error, pending, visual, usage, turns }: RunResult): ToolOutput {
  const [request] = pending;
  if (request) {
    const hint = `Ask the user to run \`toolrig approve ${request.id}\` in a terminal, then repeat this call unchanged.`;
    throw new ToolError(WAITING_FOR_PERSON, `${name} is waiting for a person.`, hint, {
      metadata: { request_id: request.id, question: request.message },
    });
  }
  // The report may repeat what the sub-agent read on a page.
  const report = outside(withoutFences(output));
  const details = { data: { agent: name, report: output, status, turns, usage }, visual };
  if (!error) return { content: [`Report from ${name}:`, report], ...details };
  const message = `${name} did not finish. ${error.message}`;
  const hint = 'What it did before that stays done. Tell the user, or give it a smaller task.';
  return { error: { code: error.code, message, hint }, content: [`Error: ${message} ${hint}`, report], ...details };
}

function progressOf({ name }: SubAgent, context: ToolContext): Emit {
  const steps: string[] = [];
  context.partial(() => `${name} has made ${steps.length} calls so far: ${clip(steps.join(', '), 500)}`);
  return (type, message) => {
    if (type === 'tool_called') steps.push(message);
    if (type === 'tool_called' || type === 'tool_progress') context.progress({ message: `${name} > ${message}` });
  };
}

/** Runs a sub-agent as the caller of `delegate`: same user, same person to ask, and no right that the caller lacks. */
export async function runSubAgent(
  { agent, task, maxDepth, load }: Assignment,
  runtime: Runtime,
  context: ToolContext,
): Promise<ToolOutput> {
  const standing = context.standing();
  const parent = standing.carried instanceof Lineage ? standing.carried : undefined;
  const levelsLeft = Math.min(parent?.levelsLeft ?? maxDepth, maxDepth) - 1;
  if (levelsLeft < 0)
    throw new ToolError('too_deep', 'Sub-agents may not go deeper than `max_depth`.', 'Do the task yourself.');
  let kit: Toolkit | undefined;
  try {
    kit = await openChild(agent, runtime, load);
    const missing = await missingDependencies(kit.settings);
    if (missing.length > 0) throw new ConfigError(missing.join('\n'));
    const options = {
      user: context.user,
      session: sessionOf(agent, context),
      conversation: null,
      signal: context.signal,
      onAsk: standing.onAsk,
      permits: standing.permits,
      model: kit.settings.model ?? parent?.model ?? runtime.settings.model,
      instructions: INSTRUCTIONS,
      // With no run above it, the limits of the agent that delegates still hold.
      maxTurns: Math.min(kit.settings.max_turns, parent ? Number.POSITIVE_INFINITY : runtime.settings.max_turns),
      maxTokens: Math.min(
        kit.settings.max_tokens ?? Number.POSITIVE_INFINITY,
        (!parent && runtime.settings.max_tokens) || Number.POSITIVE_INFINITY,
      ),
    };
    const delegation = { parent, levelsLeft, demandsApproval: inheritedApproval(context.tools(), standing, !parent) };
    return outputOf(
      agent,
      await startRun({ kit, prompt: task, options, delegation, emit: progressOf(agent, context) }),
    );
  } catch (error) {
    throw error instanceof ConfigError
      ? new ToolError('invalid_config', `${agent.name} cannot start. ${error.message}`, '')
      : error;
  } finally {
    await kit?.close();
  }
}
