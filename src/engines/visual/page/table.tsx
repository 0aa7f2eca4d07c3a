import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { clip } from '../../../core/content.js';
import { readNumbers, toFloat } from '../../data-files/columns.js';
import { cellOf, plural, type Row, type ShownColumn, shownColumns, type TableBlock, webLink } from '../blocks.js';

interface Order {
  column: string;
  isDescending: boolean;
}

interface TableProps {
  block: TableBlock;
  /** Draws a cell in place of its text, where it returns something. */
  cell?(row: Row, key: string): ComponentChildren;
}

const PAGE_SIZE = 15;
/** A longer table is paged whatever its options say, so that the page stays responsive. */
const MAX_UNPAGED = 500;
const MAX_CELL_CHARS = 300;

const { compare } = new Intl.Collator(undefined, { numeric: true });

/** The values of a column of text such as $1,200.50 or -3 %. Where no mark is plainly decimal, all group thousands. */
function amountsOf(texts: readonly string[]): number[] {
  const numberLocale = texts.some((text) => text.includes(',')) ? 'en' : 'de';
  const amounts = readNumbers(texts, { name: '', numberLocale, place: String }, true);
  return Array.isArray(amounts) ? amounts.map((amount) => toFloat(amount ?? 0)) : [];
}

/** Empty cells come last either way. */
function sorted(rows: readonly Row[], column: ShownColumn, isDescending: boolean): Row[] {
  const sign = isDescending ? -1 : 1;
  const texts = rows.map(column.text);
  const numbers = column.isNumeric ? rows.map((row) => Number(cellOf(row, column.key))) : amountsOf(texts);
  const keyed = rows.map((row, at) => ({ row, text: texts[at] ?? '', number: numbers[at] ?? 0 }));
  const filled = keyed
    .filter(({ text }) => text !== '')
    .sort((a, b) => sign * (a.number - b.number || compare(a.text, b.text)));
  return [...filled, ...keyed.filter(({ text }) => text === '')].map(({ row }) => row);
}

function useMatching(rows: Row[], columns: ShownColumn[], query: string): Row[] {
  const texts = useMemo(() => new WeakMap<Row, string>(), [columns]);
  return useMemo(() => {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length === 0) return rows;
    return rows.filter((row) => {
      const text =
        texts.get(row) ??
        columns
          .map((column) => column.text(row))
          .join('\n')
          .toLowerCase();
      texts.set(row, text);
      return words.every((word) => text.includes(word));
    });
  }, [rows, columns, query, texts]);
}

function Cell({ text }: { text: string }): ComponentChildren {
  if (webLink(text))
    return (
      <a href={text} target="_blank" rel="noreferrer">
        {clip(text, 80)}
      </a>
    );
  if (text.length <= MAX_CELL_CHARS) return text;
  return (
    <details>
      <summary>{clip(text, 80)}</summary>
      {text}
    </details>
  );
}

export function Table({ block, cell }: TableProps): VNode {
  const {
    sortable = true,
    searchable = block.rows.length > 10,
    paged = true,
    page_size = PAGE_SIZE,
  } = block.options ?? {};
  const [order, setOrder] = useState<Order>();
  const [query, setQuery] = useState('');
  const [wantedPage, setPage] = useState(0);
  const columns = useMemo(() => shownColumns(block), [block]);
  const ordered = useMemo(() => {
    const column = columns.find(({ key }) => key === order?.column);
    return order && column ? sorted(block.rows, column, order.isDescending) : block.rows;
  }, [block, columns, order]);
  const rows = useMatching(ordered, columns, query);

  const size = paged ? Math.min(page_size, MAX_UNPAGED) : MAX_UNPAGED;
  const lastPage = Math.max(0, Math.ceil(rows.length / size) - 1);
  const page = Math.min(wantedPage, lastPage);
  const visible = rows.slice(page * size, (page + 1) * size);
  const sortBy = (column: string): void => {
    setOrder({ column, isDescending: order?.column === column && !order.isDescending });
    setPage(0);
  };
  const search = (text: string): void => {
    setQuery(text);
    setPage(0);
  };
  const directionOf = (key: string): 'ascending' | 'descending' | undefined =>
    order?.column === key ? (order.isDescending ? 'descending' : 'ascending') : undefined;
  const total =
    rows.length === block.rows.length ? plural(rows.length, 'row') : `${plural(rows.length, 'matching row')}`;

  return (
    <div class="table">
      {searchable && (
        <input
          type="search"
          placeholder="Search rows"
          aria-label="Search rows"
          value={query}
          onInput={(event) => search(event.currentTarget.value)}
        />
      )}
      <div class="scroller">
        <table>
          <thead>
            <tr>
              {columns.map(({ key, title, align }) => (
                <th key={key} scope="col" class={align} aria-sort={directionOf(key)}>
                  {sortable ? (
                    <button type="button" onClick={() => sortBy(key)}>
                      {title}
                    </button>
                  ) : (
                    title
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {visible.map((row, index) => (
              <tr key={index}>
                {columns.map(({ key, align, text }) => (
                  <td key={key} class={align}>
                    {cell?.(row, key) ?? <Cell text={text(row)} />}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div class="pager">
        <span role="status">
          {lastPage > 0 &&
            `${(page * size + 1).toLocaleString('en')}–${(page * size + visible.length).toLocaleString('en')} of `}
          {total}
        </span>
        {lastPage > 0 && (
          <>
            <button type="button" disabled={page === 0} onClick={() => setPage(page - 1)}>
              Previous
            </button>
            <button type="button" disabled={page === lastPage} onClick={() => setPage(page + 1)}>
              Next
            </button>
          </>
        )}
      </div>
    </div>
  );
}
