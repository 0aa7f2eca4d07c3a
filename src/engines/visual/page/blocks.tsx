import './theme.css';
import './blocks.css';
import type { ComponentChildren, VNode } from 'preact';
import { useErrorBoundary, useMemo, useState } from 'preact/hooks';
import { messageOf } from '../../../core/errors.js';
import type { VisualBlock } from '../../../core/result.js';
import { type Block, isFile, known, tableOf } from '../blocks.js';
import { type AnswerHandler, CardView } from './card.js';
import { Chart } from './chart.js';
import { FileView } from './file.js';
import { MapView } from './map.js';
import { Table } from './table.js';

interface BlocksProps {
  blocks: readonly VisualBlock[];
  /** Without it, a form is only shown. */
  onAnswer?: AnswerHandler;
  /** More buttons for the head of a chart, a table or a map. */
  actions?(block: Block): ComponentChildren;
}

function BlockView({ block, onAnswer, actions }: Omit<BlocksProps, 'blocks'> & { block: Block }): VNode {
  const [showsData, setShowsData] = useState(false);
  const table = useMemo(() => (showsData && !isFile(block) ? tableOf(block) : undefined), [block, showsData]);
  if (isFile(block)) return <FileView block={block} />;
  if (block.type === 'component') return <CardView block={block} onAnswer={onAnswer} />;
  const own =
    block.type === 'table' ? (
      <Table block={block} />
    ) : block.type === 'chart' ? (
      <Chart block={block} />
    ) : (
      <MapView block={block} />
    );
  return (
    <>
      <header>
        {block.title && <h3>{block.title}</h3>}
        <div class="actions">
          {block.type !== 'table' && (
            <button type="button" class="quiet" aria-pressed={showsData} onClick={() => setShowsData(!showsData)}>
              Data
            </button>
          )}
          {actions?.(block)}
        </div>
      </header>
      {table ? <Table block={table} /> : own}
      {block.type !== 'map' && block.note && <p class="notice">{block.note}</p>}
    </>
  );
}

/** A tool written in code may return any block, and a malformed one must not take the page with it. */
function Guarded({ children }: { children: ComponentChildren }): VNode {
  const [error] = useErrorBoundary();
  return (
    <section class="block">
      {error ? <p class="notice bad">This block cannot be shown: {messageOf(error)}</p> : children}
    </section>
  );
}

/** The interactive renderer of the console, of the MCP App and of saved pages. */
export function Blocks({ blocks, ...more }: BlocksProps): VNode {
  // New blocks start with no search, order or page of the old ones.
  const keyed = useMemo(() => blocks.map((block) => ({ block: known(block), key: Math.random() })), [blocks]);
  return (
    <div class="blocks">
      {keyed.map(({ block, key }) => (
        <Guarded key={key}>
          <BlockView block={block} {...more} />
        </Guarded>
      ))}
    </div>
  );
}
