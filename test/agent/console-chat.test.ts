import { chromium } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { cleanUp } from '../support/cleanup.js';
import { configFile } from '../support/files.js';
import { findProgram, lacks } from '../support/programs.js';
import { startHttp } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { calling, startModel } from './scripted-model.js';

async function openChat(config: string) {
  const { url, token } = await startHttp(['-c', config]);
  const browser = await chromium.launch({ executablePath: findProgram('chromium-headless-shell') });
  cleanUp(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${new URL(url).origin}/#token=${token}`);
  await page.getByRole('link', { name: 'Chat' }).click();
  return page;
}

describe.skipIf(lacks('chromium-headless-shell'))("the console's chat", () => {
  test("shows blocks and a sub-agent's question, outlasts a reload, and keeps a model's markup as text", async () => {
    const elsewhere = await startUpstream();
    const rows = [
      { region: 'North', revenue: 30 },
      { region: 'South', revenue: 20 },
    ];
    const server = await startModel(
      { text: 'Void attempt', cut: 'end' },
      { text: 'Here is the chart.', ...calling(['show', { data: rows, as: 'bar', title: 'Revenue' }]) },
      calling(['delegate', { agent: 'clerk', task: 'Ask for the format' }]),
      calling(['ask_user', { question: 'Which format?', options: ['PDF', 'Markdown'] }]),
      'They want PDF.',
      `**North** leads & wins &lt;b&gt;.\n\n- <img src="${elsewhere.origin}/a">\n- ![pixel](${elsewhere.origin}/b)\n- [run](javascript:void(0))\n\n` +
        '| Region | Revenue |\n|---|--:|\n| North | 30 |',
    );
    const agent = `${server.yaml}tools: [{ kind: visualize_tool, name: show }]\ndelegate_agents: { clerk: clerk.yaml }`;
    const page = await openChat(configFile(agent, { 'clerk.yaml': 'tools: [ask_user]' }));
    const log = page.getByRole('log');
    await page.getByText('Its calls, charts and questions').waitFor();
    await page.getByLabel('Message').fill('Chart revenue by region');
    await page.keyboard.press('Enter');
    await log.getByLabel('PDF').waitFor();
    expect(await log.innerText()).not.toContain('Void attempt');

    await page.reload();
    await log.getByRole('heading', { name: 'Revenue' }).waitFor();
    await log.getByLabel('PDF').check();
    await log.locator('.ask button[type=submit]').click();
    await page.getByText('The last run used').waitFor();
    expect(await log.locator('strong').innerText()).toBe('North');
    expect(await log.innerText()).toMatch(/leads & wins <b>.*<img src=.*javascript:/s);
    expect([
      await log.locator('.markdown img').count(),
      await log.locator('.markdown a').count(),
      elsewhere.requests,
    ]).toEqual([0, 1, []]);
    expect(server.results(4)).toEqual(['The user answered: PDF']);
  });

  test('says why a call failed without being unfolded', async () => {
    const server = await startModel(calling(['gmail_search', {}]), 'Connect first.');
    const page = await openChat(configFile(`${server.yaml}tools: [gmail]`));
    await page.getByText('Its calls, charts and questions').waitFor();
    await page.locator('textarea:focus').fill('Any mail?');
    await page.keyboard.press('Enter');
    await page.getByText('The last run used').waitFor();
    expect(await page.locator('.call summary').innerText()).toContain('Gmail is not connected');
  });

  test('shows the lines to add when there is no model', async () => {
    const page = await openChat(configFile('tools: [ask_user]'));
    expect(await page.getByText('This agent has no model').innerText()).toContain('provider: openai-compatible');
  });
});
