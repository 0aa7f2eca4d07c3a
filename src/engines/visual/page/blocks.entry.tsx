// A saved page carries its blocks. Without them this is the MCP App, and its host sends each result.
import { App, type McpUiHostContext } from '@modelcontextprotocol/ext-apps';
import { render } from 'preact';
import type { VisualBlock } from '../../../core/result.js';
import { BLOCKS_META_KEY } from '../blocks.js';
import { Blocks } from './blocks.js';
import type { AnswerHandler } from './card.js';
import { setTheme } from './theme.js';

const root = document.getElementById('root') as HTMLElement;

async function runAsApp(): Promise<void> {
  const app = new App({ name: 'toolrig-blocks', version: '1' });
  const follow = (host: McpUiHostContext | undefined): void => host?.theme && setTheme(host.theme);
  const answer: AnswerHandler = async ({ props }, json) => {
    const text = `My answers to the form${props.title ? ` "${props.title}"` : ''}: ${json}`;
    const { isError } = await app.sendMessage({ role: 'user', content: [{ type: 'text', text }] });
    if (isError) throw new Error('The chat did not take the answers. Try again, or type them there.');
  };
  app.onhostcontextchanged = follow;
  app.ontoolresult = ({ _meta, content }) => {
    const blocks = _meta?.[BLOCKS_META_KEY] as VisualBlock[] | undefined;
    const text = content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
    render(blocks ? <Blocks blocks={blocks} onAnswer={answer} /> : <p class="notice">{text}</p>, root);
  };
  // A sandboxed frame cannot open a window by itself.
  root.addEventListener('click', (event) => {
    const link = (event.target as Element).closest<HTMLAnchorElement>('a[target]');
    if (!link) return;
    event.preventDefault();
    void app.openLink({ url: link.href });
  });
  await app.connect();
  follow(app.getHostContext());
}

const saved = document.getElementById('blocks')?.textContent;
if (saved) render(<Blocks blocks={JSON.parse(saved)} />, root);
else void runAsApp();
