import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROUNDS } from './options.mjs';

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];

export const median = (values) => quantile(values, 0.5);

export async function timed(work) {
  const startedAt = performance.now();
  const value = await work();
  return { ms: performance.now() - startedAt, value };
}

const busyMs = () => cpus().reduce((sum, { times: { user, nice, sys } }) => sum + user + nice + sys, 0);

/** Waits, for up to 3 s, until the last subject has stopped collecting its garbage, which would slow the next. */
export async function quiet() {
  for (let tries = 0, before = -Infinity; tries < 30 && busyMs() - before > 20; tries++) {
    before = busyMs();
    await sleep(100);
  }
}

const format = (value) =>
  typeof value === 'number'
    ? value.toLocaleString('en', Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })
    : (value ?? '');

/** Prints `{row: {column: value}}` as a Markdown table. */
export function printTable(title, rows) {
  const columns = [...new Set(Object.values(rows).flatMap(Object.keys))];
  const lines = [
    ['', ...columns],
    ['---', ...columns.map(() => '---:')],
    ...Object.entries(rows).map(([name, row]) => [name, ...columns.map((column) => format(row[column]))]),
  ];
  console.log(`\n### ${title}\n\n${lines.map((line) => `| ${line.join(' | ')} |`).join('\n')}`);
}

/** Measures each of `{name: subject}` in turn, round after round, so that drift hits all alike. Prints and returns the medians. */
export async function compare(title, subjects, measure, { rounds = ROUNDS, warmups = 1 } = {}) {
  const samples = Object.fromEntries(Object.keys(subjects).map((name) => [name, []]));
  for (let round = -warmups; round < rounds; round++) {
    for (const [name, subject] of Object.entries(subjects)) {
      await quiet();
      const sample = await measure(subject, name);
      if (round >= 0) samples[name].push(sample);
    }
  }
  const mediansOf = (all) =>
    Object.fromEntries(Object.keys(all[0]).map((column) => [column, median(all.map((sample) => sample[column]))]));
  const medians = Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, mediansOf(all)]));
  printTable(`${title} (median of ${rounds})`, medians);
  return medians;
}

/** Prints a measured figure beside its target, given as `{atLeast}` or `{atMost}`. */
export function target(name, value, { atLeast, atMost }) {
  const isMet = atLeast === undefined ? value <= atMost : value >= atLeast;
  console.log(
    `- ${isMet ? 'met' : 'MISSED'}: ${name} is ${format(value)} (target: ${atLeast === undefined ? `at most ${atMost}` : `at least ${atLeast}`})`,
  );
}
