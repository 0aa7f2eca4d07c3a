import type pg from 'pg';
import { serialize } from 'pg-protocol';
import { type Column, sqlError } from '../database.js';
import { Page } from '../page.js';
import { type CellReader, isJsonType, readerOf } from './cells.js';

export interface RowShape {
  columns: Column[];
  readers: CellReader[];
}

/** Protocol messages that go out in one write, and what the server answers. The driver calls the `handle` methods. */
export class Exchange implements pg.Submittable {
  readonly page: Page;
  /** Such as `UPDATE 3`. */
  lastTag = '';
  private resolve!: (exchange: Exchange) => void;
  private reject!: (error: unknown) => void;

  /** @param shape Known from an earlier run of the statement. Without it, the messages must ask for it. */
  constructor(
    private readonly messages: readonly Buffer[],
    maxRows: number,
    public shape?: RowShape,
  ) {
    this.page = new Page(maxRows);
  }

  over(client: pg.Client): Promise<Exchange> {
    return new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
      client.query(this);
    });
  }

  submit(connection: pg.Connection): void {
    connection.stream.write(Buffer.concat([...this.messages, serialize.sync()]));
  }

  handleRowDescription({ fields }: { fields: pg.FieldDef[] }): void {
    this.shape = {
      columns: fields.map(({ name, dataTypeID }) => ({ name, isJson: isJsonType(dataTypeID) })),
      readers: fields.map(({ dataTypeID }) => readerOf(dataTypeID)),
    };
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    if (this.page.hasMore) return;
    try {
      this.page.add(fields.map((text, index) => (text === null ? null : this.shape?.readers[index]?.(text))));
    } catch (error) {
      // Thrown here, it would end the process.
      this.reject(error);
    }
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.lastTag = text;
  }

  handleCopyInResponse(connection: pg.Connection): void {
    connection.stream.write(Buffer.concat([serialize.copyFail('use INSERT instead'), serialize.sync()]));
  }

  handleError(error: unknown): void {
    this.reject(error);
  }

  handleReadyForQuery(): void {
    this.resolve(this);
  }

  handleCopyData(): void {
    this.reject(sqlError('The rows of COPY TO STDOUT cannot be shown; use SELECT'));
  }

  handlePortalSuspended(): void {}

  handleEmptyQuery(): void {}
}
