import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '../../core/errors.js';
import { packagePath } from '../../engines/package.js';
import { isFolder } from '../../toolkit/config-files.js';
import { EXIT, type ExitStatus, print, tell } from '../output.js';

export async function init(folder = '.'): Promise<ExitStatus> {
  if (existsSync(folder) && !isFolder(folder))
    throw new ConfigError(`${folder} is a file. Name a folder: toolrig init FOLDER`);
  const starter = packagePath('examples', 'starter');
  const files = readdirSync(starter, { recursive: true, encoding: 'utf8' }).filter(
    (path) => !isFolder(join(starter, path)),
  );
  const taken = files.map((path) => join(folder, path)).find(existsSync);
  if (taken) throw new ConfigError(`${taken} exists, so nothing was written. Name another folder: toolrig init FOLDER`);
  cpSync(starter, folder, { recursive: true });
  for (const path of files) print(join(folder, path));
  const agent = join(folder, 'agent.yaml');
  const config = `--config ${agent.includes(' ') ? `"${agent}"` : agent}`;
  tell(
    `\nTry a tool:        toolrig call find_planet name=mars ${config}\nConnect a client:  toolrig install claude-code ${config}`,
  );
  return EXIT.success;
}
