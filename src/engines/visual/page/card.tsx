import { Fragment, type VNode } from 'preact';
import { toText } from '../../../core/json.js';
import type { ComponentBlock } from '../blocks.js';
import { ARROWS, cardOf } from '../cards.js';
import { AnswerForm } from './schema-form.js';

export type AnswerHandler = (block: ComponentBlock, json: string) => Promise<void>;

export function CardView({ block, onAnswer }: { block: ComponentBlock; onAnswer?: AnswerHandler }): VNode {
  const { kicker, title, figure, change, facts, body, link } = cardOf(block);
  const isOpen = block.schema && !block.answers && onAnswer;
  const sound = block.component === 'audio_player' && link;
  return (
    <div class="card">
      <p class="kicker">{kicker}</p>
      {title && <h3>{title}</h3>}
      {figure && (
        <p class="figure">
          {figure}
          {change && <span class={`change ${change.trend}`}>{`${ARROWS[change.trend]} ${change.text}`}</span>}
        </p>
      )}
      {!isOpen && facts.length > 0 && (
        <dl>
          {facts.map(([label, text]) => (
            <Fragment key={label}>
              <dt>{label}</dt>
              <dd>{text}</dd>
            </Fragment>
          ))}
        </dl>
      )}
      {body && <p class="body">{body}</p>}
      {isOpen && block.schema && (
        <AnswerForm
          schema={block.schema}
          submitLabel={toText(block.props.submit_label) || undefined}
          onSubmit={(json) => onAnswer(block, json)}
        />
      )}
      {sound && <Sound source={sound} />}
      {link && (
        <a href={link} target="_blank" rel="noreferrer">
          {link}
        </a>
      )}
    </div>
  );
}

/** An address that a model chose is not contacted until the person presses play. */
export function Sound({ source }: { source: string }): VNode {
  // biome-ignore lint/a11y/useMediaCaption: a tool's sound comes with no captions
  return <audio controls preload={source.startsWith('data:') ? 'metadata' : 'none'} src={source} />;
}
