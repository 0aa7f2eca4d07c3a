import type { Protocol } from 'devtools-protocol';
import { clip, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { ignore } from './cdp.js';
import type { Tab } from './tab.js';

export interface Dialog {
  type: Protocol.Page.DialogType;
  message: string;
  /** Absent while it is open. */
  answer?: 'accepted' | 'dismissed';
}

/** A confirm or a prompt that waits for the model, which answers through these refs. */
export interface OpenDialog extends Dialog {
  refs: { ok: string; cancel: string; text?: string };
  text: string;
}

export const DIALOG_OPEN = 'dialog_open';

const MAX_UNTOLD = 10;

export function dialogLines({ type, message, refs, text }: OpenDialog): string[] {
  const field = refs.text ? [`${refs.text} textbox "Answer" = ${JSON.stringify(text)}`] : [];
  return [
    `${type} dialog: ${JSON.stringify(message)}`,
    ...field,
    `${refs.ok} button "OK"`,
    `${refs.cancel} button "Cancel"`,
  ];
}

/** A dialog stops its page, so those that offer no choice are closed at once. */
export class Dialogs {
  open: OpenDialog | undefined;
  /** Closed without the model's say, and not yet reported. */
  readonly untold: Dialog[] = [];

  constructor(private readonly tab: Tab) {
    tab.session.on('Page.javascriptDialogOpening', (event) => this.opened(event));
    tab.session.on('Page.javascriptDialogClosed', () => {
      this.open = undefined;
    });
  }

  blocked(): ToolError {
    const detail = this.open && outside(dialogLines(this.open).join('\n'));
    return new ToolError(DIALOG_OPEN, 'The page shows a dialog.', 'Click its OK or Cancel.', { detail });
  }

  async answer(accept: boolean): Promise<void> {
    const promptText = this.open?.text;
    this.open = undefined;
    await this.tab.session.send('Page.handleJavaScriptDialog', { accept, promptText }).catch(ignore);
  }

  /** Cancels a dialog that the model has passed over. */
  async dismiss(): Promise<void> {
    if (!this.open) return;
    this.untold.push({ type: this.open.type, message: this.open.message, answer: 'dismissed' });
    await this.answer(false);
  }

  private opened({ type, message: whole, defaultPrompt = '' }: Protocol.Page.JavascriptDialogOpeningEvent): void {
    const { id, context, session } = this.tab;
    const message = clip(whole, 500);
    const accept = type === 'alert' || type === 'beforeunload' || context.runtime.settings.browser.accept_dialogs;
    if (accept || id === '') {
      if (this.untold.length < MAX_UNTOLD)
        this.untold.push({ type, message, answer: accept ? 'accepted' : 'dismissed' });
      session.post('Page.handleJavaScriptDialog', { accept, promptText: defaultPrompt });
      return;
    }
    const text = type === 'prompt' ? context.refs.reserve() : undefined;
    this.open = {
      type,
      message,
      text: defaultPrompt,
      refs: { text, ok: context.refs.reserve(), cancel: context.refs.reserve() },
    };
    this.tab.interrupt(this.blocked());
  }
}
