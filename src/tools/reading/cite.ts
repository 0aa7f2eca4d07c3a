import { clip, outside, type Segment } from '../../core/content.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { toUrl } from '../../engines/browser/navigation.js';
import { type Citation, Evidence } from '../../engines/reader/evidence.js';
import { isTooShort, MIN_QUOTE_CHARS } from '../../engines/reader/quotes.js';
import type { Runtime } from '../../engines/runtime.js';
import { nameOf } from './wording.js';

const MAX_QUOTE_CHARS = 5000;

function refusal(verdict: string, message: string, hint: string, closest?: string): ToolOutput {
  return {
    error: { code: verdict.toLowerCase().replace(' ', '_'), message: `${verdict}: ${message}`, hint },
    content: [`${verdict}: ${message} ${hint}`, outside(closest ? `Closest text: "${closest}"` : '')],
    data: { verdict, closest },
  };
}

/** What stands around a quote can change what it means, so it is always shown with it. */
function quoted({ quote, page, link, sentence, under }: Citation): string {
  const lines = [
    `"${quote}"${page ? ` (page ${page})` : ''}`,
    link,
    sentence && `In: ${sentence}`,
    under && `Under: ${under}`,
  ];
  return lines.filter(Boolean).join('\n');
}

export async function cite(
  runtime: Runtime,
  { url, quote }: { url: string; quote: string },
  context: ToolContext,
): Promise<ToolOutput> {
  if (quote.length > MAX_QUOTE_CHARS)
    return refusal('TOO LONG', `a quote has at most ${MAX_QUOTE_CHARS} characters.`, 'Cite it in parts.');
  if (isTooShort(quote))
    return refusal('TOO SHORT', `a quote needs ${MIN_QUOTE_CHARS} characters.`, 'Quote a whole phrase.');
  const result = await new Evidence(runtime, context).cite(toUrl(url).href, quote);
  if (result.verdict === 'NOT READ')
    return refusal(
      result.verdict,
      result.gap?.reason ?? 'this page was not read in this session.',
      'Read it first, or drop the claim.',
    );
  if (result.verdict === 'NOT VERIFIED')
    return refusal(result.verdict, `${result.fault}.`, 'Quote the exact words, or drop the claim.', result.closest);
  if (result.verdict === 'HIDDEN')
    return refusal(
      'NOT VERIFIED',
      'the page has these words, but hides them.',
      'If a script or a click shows them, open the page in the browser and read it there. Else drop the claim.',
    );
  const { citation } = result;
  const { isStale, ...data } = citation;
  const verdict = citation.sentence ? 'VERIFIED as part of a sentence: use it only as the whole means it.' : 'VERIFIED';
  return { content: [verdict, outside(quoted(citation))], data: { verdict: 'VERIFIED', ...data } };
}

function section(title: string, lines: readonly string[]): Segment[] {
  return lines.length > 0 ? [`${title} (${lines.length}):`, outside(lines.map((line) => `- ${line}`).join('\n'))] : [];
}

export async function evidence(runtime: Runtime, _args: unknown, context: ToolContext): Promise<ToolOutput> {
  const { sources, citations, gaps } = await new Evidence(runtime, context).all();
  const verified = citations.filter(({ isStale }) => !isStale);
  const stale = citations.filter(({ isStale }) => isStale);
  const uncited = sources
    .filter(({ url }) => !citations.some((citation) => citation.url === url))
    .map(({ url, title }) => ({ url, title }));
  const content = [
    ...section('Verified citations', verified.map(quoted)),
    ...section(
      'Stale citations, no longer on their page: do not use',
      stale.map(({ quote, url }) => `"${quote}" ${url}`),
    ),
    ...section('Read but not cited', uncited.map(nameOf)),
    ...section(
      'Gaps, not to be used as sources',
      gaps.map(({ url, reason }) => `${clip(url, 300)}: ${reason}`),
    ),
  ];
  return {
    content: content.length > 0 ? content : 'Nothing has been read in this session.',
    data: { verified, stale, uncited, gaps },
  };
}
