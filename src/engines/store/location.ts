import { join, resolve } from 'node:path';
import { ConfigError } from '../../core/errors.js';
import type { Database } from './database.js';

/** Where a store is. */
export interface StoreLocation {
  /** Whether other machines may use it too. */
  isShared: boolean;
  /** For messages: it holds no password. */
  name: string;
  connect(): Promise<Database>;
}

/** @param url `postgres://...` or `sqlite:PATH`. Default: `store.db` in the home folder. */
export function locateStore(home: string, url: string | undefined): StoreLocation {
  if (url === undefined || url.startsWith('sqlite:')) {
    const path = url ? resolve(url.replace(/^sqlite:(?:\/\/)?/, '')) : join(home, 'store.db');
    return { isShared: false, name: path, connect: async () => (await import('./sqlite.js')).openSqlite(path) };
  }
  if (!/^postgres(?:ql)?:\/\//.test(url) || !URL.canParse(url)) {
    throw new ConfigError(
      'The store must be postgres://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded, or sqlite:PATH.',
    );
  }
  if (!process.env.TOOLRIG_KEY) {
    throw new ConfigError(
      'A PostgreSQL store needs TOOLRIG_KEY, the same on every replica, to encrypt tokens and facts. Set it to a long random text.',
    );
  }
  const { host, pathname } = new URL(url);
  return {
    isShared: true,
    name: `postgres://${host}${pathname}`,
    connect: async () => (await import('./postgres.js')).openPostgres(url),
  };
}
