import './chat.css';
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plural } from '../../engines/visual/blocks.js';
import type { ChatCall, ChatItem } from '../chat-protocol.js';
import { AskCard } from './ask-card.js';
import { Markdown } from './markdown.js';
import { SavableBlocks } from './result.js';
import { type Chat, useChat } from './use-chat.js';
import type { ViewProps } from './view.js';

/** Within this many pixels of the end, the log follows what is added. */
const FOLLOW_PX = 80;

/** What a call with no result is doing. */
type OpenWord = 'Running' | 'Waiting' | 'Unfinished';

function CallItem({ call, openWord }: { call: ChatCall; openWord: OpenWord }): VNode {
  const { tool, state, progress, content, visual } = call;
  const [tone, word] = {
    done: ['good', 'Done'],
    failed: ['bad', 'Failed'],
    open: ['', openWord],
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

function Item({ item, openWord }: { item: ChatItem; openWord: OpenWord }): VNode {
  // Only the item that grows is drawn again while text streams.
  return useMemo(() => {
    if (item.kind === 'call') return <CallItem call={item} openWord={openWord} />;
    return item.kind === 'answer' ? (
      <Markdown text={item.text} />
    ) : (
      <p class={item.kind === 'user' ? 'said' : 'aside'}>{item.text}</p>
    );
  }, [item, openWord]);
}

function Composer({ chat, isAsking, isShown }: { chat: Chat; isAsking: boolean; isShown: boolean }): VNode {
  const input = useRef<HTMLTextAreaElement>(null);
  // Also once a question's card, which held the focus, has gone.
  useEffect(() => void (isShown && !isAsking && input.current?.focus()), [isShown, isAsking, chat.isLoaded]);
  const [draft, setDraft] = useState('');
  const canSend = Boolean(draft.trim() && chat.isLoaded && !chat.stop && !chat.problem);
  const rest = chat.tokens ? `The last run used ${plural(chat.tokens, 'token')}.` : 'Shift+Enter starts a new line.';
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!canSend) return;
    setDraft('');
    void chat.send(draft.trim());
  };
  return (
    <form class="composer" onSubmit={submit}>
      <textarea
        ref={input}
        aria-label="Message"
        placeholder="Write a message"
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
        <span role="status">{isAsking ? 'Waiting for your answer.' : chat.stop ? 'Working…' : rest}</span>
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

export function ChatView({ status, isShown, refreshStatus }: ViewProps): VNode {
  const chat = useChat(status.revision, refreshStatus);
  const questions = status.pending.filter(({ id }) => chat.asked.includes(id));
  const isAsking = questions.length > 0;
  const log = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const lastTop = useRef(0);
  // Sizes are watched, since a chart is drawn after its item, and the box for a message grows.
  useEffect(() => {
    const element = log.current as HTMLDivElement;
    const sizes = new ResizeObserver(() => follows.current && element.scrollTo(0, element.scrollHeight));
    for (const watched of [element, ...element.children]) sizes.observe(watched);
    return () => sizes.disconnect();
  }, []);
  const onScroll = ({
    currentTarget: { scrollHeight, scrollTop, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => {
    // Only a move up ends the following: the end may have moved away since the log last scrolled to it.
    follows.current =
      scrollHeight - scrollTop - clientHeight < FOLLOW_PX || (follows.current && scrollTop >= lastTop.current);
    lastTop.current = scrollTop;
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
            <Item key={index} item={item} openWord={isAsking ? 'Waiting' : chat.stop ? 'Running' : 'Unfinished'} />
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
          {chat.canResume && !isAsking && (
            <div class="actions">
              <button type="button" onClick={() => chat.send()}>
                Resume
              </button>
            </div>
          )}
        </div>
      </div>
      <Composer chat={chat} isAsking={isAsking} isShown={isShown} />
    </div>
  );
}
