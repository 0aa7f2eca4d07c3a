import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { ToolError } from '../../core/errors.js';
import type { ResourceSource } from '../../core/resources.js';
import { suggest } from '../../core/suggest.js';
import { type Arguments, objectSchema, type ToolContext, type ToolOutput } from '../../core/tool.js';
import { type Artifact, Artifacts } from '../../engines/files/artifacts.js';
import { mimeTypeOf } from '../../engines/files/file-block.js';
import type { Runtime } from '../../engines/runtime.js';
import { defineKind } from '../kind.js';
import { readWindow, WINDOW_ARGUMENTS } from './window.js';

const config = z.strictObject({
  quota_mb: z.number().positive().default(100).describe('The most that one user keeps with this agent.'),
});

const SCHEME = 'artifact:///';
const NAME_PART = /^(?![.\s]*$)[^\p{Cc}\p{Cf}\p{Cs}\\<>:"|?*]+$/u;
const MAX_NAME_BYTES = 200;
const EFFECTS = { save: 'write', list: 'read', read: 'read', delete: 'destructive' } as const;

type Operation = keyof typeof EFFECTS;

const uriOf = (name: string): string => SCHEME + name.split('/').map(encodeURIComponent).join('/');

const shown = (artifact: Artifact): Artifact & { uri: string } => ({ ...artifact, uri: uriOf(artifact.name) });

function nameOf({ name }: Arguments): string {
  if (
    typeof name === 'string' &&
    Buffer.byteLength(name) <= MAX_NAME_BYTES &&
    name.split('/').every((part) => NAME_PART.test(part))
  )
    return name;
  const message = name === undefined ? 'name is required.' : `${JSON.stringify(name)} cannot be an artifact's name.`;
  throw new ToolError('invalid_arguments', message, 'Use a plain file name, such as report.md.');
}

function resourcesOf(runtime: Runtime): ResourceSource {
  const artifactsOf = (user: string): Artifacts => new Artifacts(runtime, user, runtime.settings.name);
  return {
    list: async ({ user }) =>
      (await artifactsOf(user).list()).map(({ name, mime_type, size }) => ({
        uri: uriOf(name),
        name,
        mimeType: mime_type,
        size,
      })),
    async read(uri, { user }) {
      if (!uri.startsWith(SCHEME)) return undefined;
      const listed = (await artifactsOf(user).list()).find(({ name }) => uriOf(name) === uri);
      const { mime_type: mimeType, bytes } = (listed && (await artifactsOf(user).read(listed.name))) ?? {};
      return (
        bytes && (isUtf8(bytes) ? { mimeType, text: bytes.toString() } : { mimeType, blob: bytes.toString('base64') })
      );
    },
  };
}

async function missing(artifacts: Artifacts, name: string): Promise<ToolError> {
  const names = (await artifacts.list()).map((artifact) => artifact.name);
  return new ToolError(
    'not_found',
    `There is no artifact ${name}.`,
    names.length > 0 ? suggest(name, names) : 'None is saved.',
  );
}

async function read(artifacts: Artifacts, args: Arguments): Promise<ToolOutput> {
  const found = await artifacts.read(nameOf(args));
  if (!found) throw await missing(artifacts, nameOf(args));
  const { bytes, ...artifact } = found;
  const visual = [{ type: 'file', ...shown(artifact) }];
  if (!isUtf8(bytes))
    return {
      content: `${artifact.name} is not text: ${artifact.mime_type}, ${artifact.size} bytes.`,
      data: shown(artifact),
      visual,
    };
  const { content, data } = await readWindow([bytes], args);
  return { content, data: { ...shown(artifact), ...(data as object) }, visual };
}

export const artifactsTool = defineKind({
  summary: 'Saves files for the user, and serves them as MCP resources.',
  config,
  create({ quota_mb }, { runtime }) {
    const save = async (artifacts: Artifacts, args: Arguments, { session }: ToolContext): Promise<ToolOutput> => {
      const name = nameOf(args);
      const mimeType = mimeTypeOf(name, args.path ? undefined : 'text/plain');
      const bytes = await (await import('./artifact-bytes.js')).bytesOf(args, mimeType, runtime, session);
      const { artifact, path, replaced } = await artifacts.save(name, mimeType, bytes, quota_mb * 1024 * 1024);
      const data = { ...shown(artifact), path };
      return {
        content: `${replaced ? 'Replaced' : 'Saved'} ${name} (${artifact.size} bytes).`,
        data,
        visual: [{ type: 'file', ...data }],
      };
    };
    const operations: Record<Operation, typeof save> = {
      save,
      read,
      async list(artifacts) {
        const all = (await artifacts.list()).map(shown);
        const lines = all.map(({ name, size, saved_at }) => `${name} (${size} bytes, ${saved_at.slice(0, 10)})`);
        return { content: lines.length > 0 ? lines : 'No artifacts are saved.', data: { artifacts: all } };
      },
      async delete(artifacts, args) {
        const name = nameOf(args);
        if (!(await artifacts.delete(name))) throw await missing(artifacts, name);
        return { content: `Deleted ${name}.`, data: { name } };
      },
    };
    return {
      name: 'artifacts',
      description:
        'Keeps files for the user, such as reports and exports. save takes a name and one of content, rows and path.',
      inputSchema: objectSchema(
        {
          operation: { type: 'string', enum: Object.keys(EFFECTS) },
          name: { type: 'string', description: 'A file name, such as report.md.' },
          content: { type: 'string', minLength: 0 },
          rows: { type: 'array', items: { type: 'object' }, description: 'Saved as CSV or JSON, by the name.' },
          path: { type: 'string', description: 'A scratch file.' },
          ...WINDOW_ARGUMENTS,
        },
        ['operation'],
      ),
      argumentAliases: { operation: ['action', 'op'], name: ['filename', 'file_name'], content: ['text'] },
      effect: 'destructive',
      effectOf: ({ operation }) => EFFECTS[operation as Operation],
      openWorld: false,
      resources: resourcesOf(runtime),
      run: (args, context) =>
        operations[args.operation as Operation](new Artifacts(runtime, context.user, context.agent), args, context),
    };
  },
});
