import * as z from 'zod';
import { ConfigMistake } from '../../core/errors.js';
import { stateReader } from '../../engines/state.js';
import { Scope } from '../../engines/template/scope.js';
import { Templates } from '../../engines/template/template.js';
import { hasChosenOrigin, renderUrl } from '../../engines/template/url.js';
import { defineKind } from '../kind.js';
import { type Step, stepSchema } from './steps.js';

const CHANGING_STEPS = ['click', 'type', 'check', 'eval'];
const OPEN_ARGUMENT: Step = { type: 'goto', url: '{{ input.url }}' };

export const browserTool = defineKind({
  summary: 'Fixed steps in a fresh browser context, then a script whose value is the result.',
  config: z.strictObject({
    steps: z
      .array(stepSchema)
      .default([])
      .describe(
        'In order: `goto`, `wait`, `click`, `type`, `check`, `eval`, `screenshot`, `pdf`. Without a `goto`, the argument `url` is opened first.',
      ),
    script: z
      .string()
      .optional()
      .describe(
        "JavaScript run in the page at the end, with the arguments as `input`. Default: the last `eval`'s value, else the page's text.",
      ),
  }),
  create({ steps: given, script }, { runtime, declared }) {
    const opensArgument =
      !given.some(({ type }) => type === 'goto') && declared.parameters?.properties?.url !== undefined;
    const templates = new Templates(runtime.secrets);
    let choosesHost = false;
    const compile = (step: Step, index: number): ((scope: Scope) => Step) => {
      if (step.type === 'goto') {
        const url = templates.compile(step.url, ['steps', index, 'url'], { encodesUrls: true, inPieces: true });
        choosesHost ||= hasChosenOrigin(url);
        return (scope) => {
          const { text, isOriginTrusted } = renderUrl(url.pieces(scope));
          return { ...step, url: text, isOriginTrusted };
        };
      }
      const fields = Object.entries(step).flatMap(([key, source]) =>
        ['selector', 'text', 'name'].includes(key)
          ? [[key, templates.compile(String(source), ['steps', index, key])] as const]
          : [],
      );
      return (scope) => ({
        ...step,
        ...Object.fromEntries(fields.map(([key, template]) => [key, template.text(scope)])),
      });
    };
    const renderers = [...(opensArgument ? [compile(OPEN_ARGUMENT, 0)] : []), ...given.map(compile)];
    const secret = templates.all.find(({ template }) => template.readsSecret);
    if (secret && choosesHost)
      throw new ConfigMistake(
        secret.path,
        'This secret would be given to a site that the model chooses.',
        'Write the host into the `goto` step.',
      );
    return {
      description: 'Runs fixed steps in a browser and returns the result.',
      effect: given.some(({ type }) => CHANGING_STEPS.includes(type)) ? 'write' : 'read',
      async run(args, call) {
        const scope = Scope.of(args, stateReader(runtime.store, call));
        const steps = await scope.settle(() => renderers.map((render) => render(scope)));
        return (await import('./run-steps.js')).runSteps(runtime, call, { steps, script, args });
      },
    };
  },
});
