import './chat.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plural } from '../../engines/visual/blocks.js';
import type { ChatCall, ChatItem } from '../chat-protocol.js';
import { AskCard } from './ask-card.js';
import { Markdown } from './markdown.js';
import { SavableBlocks } from './result.js';
import { type Chat, useChat } from './use-chat.js';
import type { ViewProps } from './view.js';

/** Within this many pixels of the end, the log follows what is added. */
const FOLLOW_PX = 80;

function CallItem({ call, isWorking }: { call: ChatCall; isWorking: boolean }): VNode {
  const { tool, state, progress, content, visual } = call;
  const [tone, word] = {
    done: ['good', 'Done'],
    failed: ['bad', 'Failed'],
    open: ['', isWorking ? 'Running' : 'Unfinished'],
  }[state];
  const gist = { done: undefined, failed: content?.split('\n', 1)[0], open: progress }[state];
  return (
    <>
      <details class="call">
        <summary>
          <span class={`tag ${tone}`}>{word}</span>
          <code>{tool}</code>
          <span class="muted">{gist || call.arguments}</span>
        </summary>
        <h2>Arguments</h2>
        <pre>{call.arguments}</pre>
        {content && <h2>What the model got</h2>}
        {content && <pre>{content}</pre>}
      </details>
      {visual && <SavableBlocks blocks={visual} name={tool} />}
    </>
  );
}

function Item({ item, isWorking }: { item: ChatItem; isWorking: boolean }): VNode {
  // Only the item that grows is drawn again while text streams.
  return useMemo(() => {
    if (item.kind === 'call') return <CallItem call={item} isWorking={isWorking} />;
    return item.kind === 'answer' ? (
      <Markdown text={item.text} />
    ) : (
      <p class={item.kind === 'user' ? 'said' : 'aside'}>{item.text}</p>
    );
  }, [item, isWorking]);
}

function Composer({ chat }: { chat: Chat }): VNode {
  const [draft, setDraft] = useState('');
  const canSend = Boolean(draft.trim() && chat.isLoaded && !chat.stop && !chat.problem);
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!canSend) return;
    setDraft('');
    void chat.send(draft.trim());
  };
  return (
    <form class="composer" onSubmit={submit}>
      <textarea
        aria-label="Message"
        placeholder="Write a message. Shift+Enter starts a new line."
        rows={1}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && submit(event)}
      />
      {chat.stop ? (
        <button key="stop" type="button" onClick={chat.stop}>
          Stop
        </button>
      ) : (
        <button key="send" type="submit" class="primary" disabled={!canSend}>
          Send
        </button>
      )}
      <p class="meta muted">
        <span role="status">
          {chat.stop ? 'Working…' : chat.tokens ? `The last run used ${plural(chat.tokens, 'token')}.` : ''}
        </span>
        <button
          type="button"
          class="quiet"
          disabled={Boolean(chat.stop) || chat.items.length === 0}
          onClick={chat.startOver}
        >
          New chat
        </button>
      </p>
    </form>
  );
}

export function ChatView({ status, refreshStatus }: ViewProps): VNode {
  const chat = useChat(status.revision, refreshStatus);
  const questions = status.pending.filter(({ id }) => chat.asked.includes(id));
  const log = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [chat.items, chat.error, questions.length]);
  const onScroll = ({
    currentTarget: { scrollHeight, scrollTop, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => {
    follows.current = scrollHeight - scrollTop - clientHeight < FOLLOW_PX;
  };
  const onAnswered = (): void => {
    refreshStatus();
    if (!chat.stop) void chat.send();
  };
  return (
    <div class="chat">
      <div class="transcript" ref={log} onScroll={onScroll}>
        <div class="sheet narrow" role="log" aria-label="Conversation">
          {chat.isLoaded && chat.items.length === 0 && !chat.problem && (
            <p class="empty">Ask {status.agent} something. Its calls, charts and questions appear here.</p>
          )}
          {chat.items.map((item, index) => (
            <Item key={index} item={item} isWorking={Boolean(chat.stop)} />
          ))}
          {questions.map((request) => (
            <AskCard key={request.id} request={request} onAnswered={onAnswered} />
          ))}
          {chat.problem && <pre class="notice">{chat.problem}</pre>}
          {chat.error && (
            <p class="notice bad" role="alert">
              {chat.error}
            </p>
          )}
          {chat.canResume && questions.length === 0 && (
            <div class="actions">
              <button type="button" onClick={() => chat.send()}>
                Resume
              </button>
            </div>
          )}
        </div>
      </div>
      <Composer chat={chat} />
    </div>
  );
}
