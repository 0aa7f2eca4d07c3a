import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import { openKit } from '../support/toolrig.js';

const openJournal = (name = 'clerk', home = folderWith()) => openKit({ name, tools: ['journal', 'recall'] }, { home });

const idsOf = ({ data }: { data?: unknown }) => (data as { notes: { id: number }[] }).notes.map(({ id }) => id);

describe('journal and recall', () => {
  test('ranks notes by their words and tags, and gives the latest without a query', async () => {
    const kit = await openJournal();
    await kit.call('journal', { text: 'The invoice for March was paid late.' });
    await kit.call('journal', { text: 'Клиент просил присылать счета по пятницам.', tags: ['billing'] });
    await kit.call('journal', { text: 'Invoices go out on Fridays.' });
    await kit.call('journal', { text: 'Lunch is at noon.' });
    expect(idsOf(await kit.call('recall', { query: 'late invoices' }))).toEqual([1, 3]);
    expect(idsOf(await kit.call('recall', { query: 'пятница' }))).toEqual([2]);
    expect((await kit.call('recall', { query: 'billing' })).content).toMatch(/^#2 \d{4}-\d\d-\d\d \[billing\]: Клиент/);
    const latest = await kit.call('recall', { limit: 2 });
    expect(idsOf(latest)).toEqual([4, 3]);
    expect(latest.content).toContain('2 more');
    expect((await kit.call('recall', { query: 'volcano' })).content).toContain('No note matches');
  });

  test('a note can correct an earlier one', async () => {
    const kit = await openJournal();
    await kit.call('journal', { text: 'Lunch is at noon.' });
    expect((await kit.call('journal', { text: 'Lunch is at two.', replaces: 7 })).error?.code).toBe('not_found');
    await kit.call('journal', { text: 'Lunch is at one.', replaces: 1 });
    expect((await kit.call('recall')).data).toMatchObject({ notes: [{ id: 2, text: 'Lunch is at one.' }] });
  });

  test('keeps parallel notes, for one user and agent across sessions', async () => {
    const home = folderWith();
    const [one, two, other] = [
      await openJournal('clerk', home),
      await openJournal('clerk', home),
      await openJournal('cook', home),
    ];
    await Promise.all(
      [one, two, one, two].map((kit, n) => kit.call('journal', { text: `note ${n}` }, { user: 'ann' })),
    );
    expect(idsOf(await two.call('recall', {}, { user: 'ann', session: 'later' }))).toEqual([4, 3, 2, 1]);
    expect(idsOf(await one.call('recall', {}, { user: 'bob' }))).toEqual([]);
    expect(idsOf(await other.call('recall', {}, { user: 'ann' }))).toEqual([]);
  });
});
