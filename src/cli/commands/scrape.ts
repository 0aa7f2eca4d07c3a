import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { ConfigError } from '../../core/errors.js';
import { ArchiveWriter } from '../../engines/archive/writer.js';
import { parseUrl } from '../../engines/net/http.js';
import { Crawl } from '../../engines/scrape/crawl.js';
import { DOCUMENT_FILE, scrapeFolder } from '../../engines/scrape/folder.js';
import type { Ending, Job } from '../../engines/scrape/job.js';
import { scrapeRecords } from '../../engines/scrape/records.js';
import { sitemapEntries } from '../../engines/scrape/sitemap.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';
import { ProgressBar } from '../progress-bar.js';
import { interruption } from '../signals.js';
import type { ToolkitFlags } from '../toolkit-flags.js';
import { withRenderer } from './scrape-render.js';

interface ScrapeFlags extends ToolkitFlags {
  out?: string;
  maxPages: string;
  depth?: string;
  delay: string;
  include?: string[];
  exclude?: string[];
  refresh?: boolean;
  locale?: string;
}

interface Source {
  name: string;
  read(job: Job): Promise<Ending>;
}

const MAX_TOLD_OMISSIONS = 20;
const RECORDS_FILE = /\.(?:jsonl|ndjson|json|csv|tsv)$/i;
const SITEMAP_FILE = /\.xml(?:\.gz)?$/i;
const GOING_ON = {
  complete: '',
  interrupted: 'Interrupted. Run the same command to go on.',
  page_limit: 'Stopped at --max-pages, with pages left. Run the same command to go on.',
};

function numberFrom(flag: string, text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new ConfigError(`${flag} takes a number of 0 or more, not "${text}".`);
}

function crawler(flags: ScrapeFlags, start: (crawl: Crawl) => Promise<Ending>, trustedOrigin?: string): Source['read'] {
  const options = {
    maxPages: Math.ceil(numberFrom('--max-pages', flags.maxPages)),
    depth: flags.depth === undefined ? Number.MAX_SAFE_INTEGER : numberFrom('--depth', flags.depth),
    delayMs: numberFrom('--delay', flags.delay) * 1000,
    include: flags.include ?? [],
    exclude: flags.exclude ?? [],
    refresh: flags.refresh ?? false,
  };
  return (job) =>
    withRenderer(flags, (runtime, render) => start(new Crawl(runtime, { ...options, render }, job, trustedOrigin)));
}

function sourceOf(given: string, folder: string, flags: ScrapeFlags): Source {
  if (/^https?:\/\//i.test(given)) {
    const url = parseUrl(given);
    if (url.username)
      throw new ConfigError('An address with a user name would put it in the archive. Only open pages can be scraped.');
    return { name: url.href, read: crawler(flags, (crawl) => crawl.fromAddress(url), url.origin) };
  }
  const name = resolve(given);
  const stats = statSync(name, { throwIfNoEntry: false });
  if (!stats) throw new ConfigError(`There is no file or folder ${name}. For a site, start with https://.`);
  if (stats.isDirectory()) return { name, read: (job) => scrapeFolder(name, folder, job) };
  if (RECORDS_FILE.test(name)) return { name, read: (job) => scrapeRecords(name, flags.locale, job) };
  if (DOCUMENT_FILE.test(name))
    return { name, read: (job) => scrapeFolder(dirname(name), folder, job, basename(name)) };
  const listed = SITEMAP_FILE.test(name) && sitemapEntries(readFileSync(name));
  if (listed) return { name, read: crawler(flags, (crawl) => crawl.fromList(listed)) };
  throw new ConfigError(`${name} is not a folder, a sitemap, a document or a .jsonl, .json or .csv file.`);
}

export async function scrape(given: string, target: string | undefined, flags: ScrapeFlags): Promise<ExitStatus> {
  const out = flags.out ?? target;
  if (!out) throw new ConfigError("Name the archive's folder: toolrig scrape SOURCE --out FOLDER.");
  const source = sourceOf(given, resolve(out), flags);
  const writer = new ArchiveWriter(resolve(out), source.name);
  const bar = new ProgressBar();
  const omitted = { skipped: 0, failed: 0 };
  const job: Job = {
    writer,
    signal: interruption(),
    onProgress: (done, total) => bar.show(done, total),
    onOmission(kind, what, why) {
      if (++omitted[kind] <= MAX_TOLD_OMISSIONS) bar.tell(`${kind}: ${what}: ${why}`);
    },
  };
  let ending: Ending | undefined;
  let documents: number;
  try {
    ending = await source.read(job);
  } finally {
    bar.end();
    documents = writer.close(ending === 'complete' && omitted.failed === 0);
  }

  const counts = Object.entries({ ...writer.counts, ...omitted }).flatMap(([name, count]) =>
    count > 0 ? `${count} ${name}` : [],
  );
  print(`${out}: ${documents} document${documents === 1 ? '' : 's'} (${counts.join(', ') || 'nothing new'})`);
  const [repeated] = writer.repeatedIds.keys();
  if (repeated)
    tell(
      `${writer.repeatedIds.size} ids were in use more than once. Each later document has a number added, as in "${repeated}#2".`,
    );
  if (GOING_ON[ending]) tell(GOING_ON[ending]);
  if (omitted.failed > 0) tell('Run the same command to try the failed pages again.');
  if (documents === 0) tell('The source gave no document.');
  return documents === 0 || ending === 'interrupted' ? EXIT.failed : EXIT.success;
}
