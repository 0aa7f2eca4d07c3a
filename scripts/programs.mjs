// The system programs that tests use, and the Debian packages that hold them.
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const PROGRAMS = {
  script: 'bsdutils',
  prlimit: 'util-linux',
  zip: 'zip',
  chromium: 'chromium',
  'chromium-headless-shell': 'chromium-headless-shell',
  postgres: 'postgresql',
  mariadbd: 'mariadb-server',
  nginx: 'nginx-light',
  ffmpeg: 'ffmpeg',
  'espeak-ng': 'espeak-ng',
};

const POSTGRES = '/usr/lib/postgresql';

/** The program's path, or undefined. Debian keeps servers off a user's PATH. */
export function findProgram(name) {
  const postgres = existsSync(POSTGRES) ? readdirSync(POSTGRES).map((version) => join(POSTGRES, version, 'bin')) : [];
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', ...postgres];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}
