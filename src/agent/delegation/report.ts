import * as z from 'zod';
import { ToolError } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import { defineTool, objectSchema } from '../../core/tool.js';
import { defineKind } from '../../tools/kind.js';
import { Lineage, REPORT_TOOL } from '../lineage.js';

/** Every sub-agent has it, whether or not its file names it. */
export const reportTool = defineTool({
  name: REPORT_TOOL,
  description:
    'Ends your work and sends your report to the agent that gave you the task. It sees nothing else of what you did.',
  inputSchema: {
    ...objectSchema({
      report: { type: 'string', description: 'Complete by itself.' },
      success: { type: 'boolean', description: 'False if you could not do the task.' },
    }),
    // A report under another name is still worth more than a turn spent on correcting it.
    additionalProperties: true,
  },
  effect: 'read',
  openWorld: false,
  run({ success, ...parts }, context) {
    const { carried } = context.standing();
    if (!(carried instanceof Lineage) || carried.levelsLeft === undefined)
      throw new ToolError('no_parent', 'No agent delegated this task.', 'Answer the user directly.');
    const lines = Object.entries(parts).map(([name, part], _index, all) =>
      all.length > 1 && name !== 'report' ? `${name}: ${toText(part)}` : toText(part),
    );
    const content = lines.join('\n').trim();
    if (!content) throw new ToolError('invalid_arguments', 'The report is empty.', 'Call again with {report: string}.');
    const error = {
      code: 'task_failed',
      message: 'It reports that it could not do the task.',
      hint: 'Read its report.',
    };
    return { content, metadata: { is_report: true }, ...(success === false && { error }) };
  },
});

export const reportToParent = defineKind({
  summary: "Ends a sub-agent's work with a report for the agent that delegated to it.",
  config: z.strictObject({}),
  create: () => [reportTool],
});
