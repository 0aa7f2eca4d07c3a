import { clip, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { toUrl } from '../../engines/browser/navigation.js';
import { toMarkdown } from '../../engines/reader/markdown.js';
import { Reader, type Reading } from '../../engines/reader/reader.js';
import type { Runtime } from '../../engines/runtime.js';
import type { OpenUrlArguments, OpenUrlConfig } from './open-url.js';
import { endOfPart, flagsOf, notRead } from './wording.js';

function partOf(
  reading: Reading,
  hasLinks: boolean,
  { url, max_chars, offset }: Required<OpenUrlArguments>,
): ToolOutput {
  const { source, document } = reading;
  const markdown = toMarkdown(document.main, hasLinks ? document.base : undefined);
  if (offset >= markdown.length) {
    const message = `offset ${offset} is past the end of the text, which has ${markdown.length} characters.`;
    throw new ToolError('invalid_arguments', message, 'Give a smaller one.');
  }
  const end = endOfPart(markdown, offset, max_chars);
  const part = markdown.slice(offset, end);
  const next = end < markdown.length ? end : null;
  const warnings = flagsOf(reading);
  const needsTitle = offset === 0 && source.title !== '' && !part.startsWith('# ');
  return {
    content: [
      ...warnings,
      outside(needsTitle ? `Title: ${clip(source.title, 150)}\n` : ''),
      outside(part),
      next === null ? '' : `[${markdown.length - end} more characters. To read on, call again with offset: ${next}]`,
    ],
    data: {
      url: source.url,
      title: source.title,
      text: document.text,
      markdown: part,
      next_offset: next,
      pages: source.pages,
    },
    metadata: {
      url,
      final_url: source.url,
      fetch_method: source.method,
      status_code: source.status,
      title: source.title,
      max_chars,
      warnings,
      format: source.format,
      total_chars: markdown.length,
      truncated: next !== null,
    },
  };
}

export async function openPage(
  runtime: Runtime,
  config: OpenUrlConfig,
  args: Required<OpenUrlArguments>,
  context: ToolContext,
): Promise<ToolOutput> {
  const reader = new Reader(runtime, context);
  let reading: Reading;
  try {
    const url = toUrl(args.url);
    // Later parts come from the first reading, so that they fit together even if the page has changed since.
    const earlier = args.offset > 0 ? await reader.evidence.recall(url.href) : undefined;
    reading =
      earlier ??
      (await reader.read(url, {
        render: config.render,
        timeoutMs: config.timeout * 1000,
        userAgent: config.user_agent,
      }));
  } catch (error) {
    const failure = notRead(error);
    const metadata = {
      url: args.url,
      status_code: failure.metadata?.status,
      max_chars: args.max_chars,
      warnings: [],
      error: failure.error?.message,
    };
    return { ...failure, metadata };
  }
  return partOf(reading, config.links, args);
}
