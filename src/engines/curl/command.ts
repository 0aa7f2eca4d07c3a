import { ConfigError } from '../../core/errors.js';
import { encodeComponent } from '../template/filters.js';
import { VARIABLE_MARK } from './shell-words.js';

/** The request that a curl command makes. */
export interface CurlRequest {
  url: string;
  method?: string;
  headers: [name: string, value: string][];
  /** Joined by `&`. */
  data: string[];
  /** A file that is sent as the body. */
  file?: string;
  parts: { name: string; value: string; isFile: boolean }[];
  /** `user:password`. */
  user?: string;
  sendsDataInQuery?: boolean;
  /** Options that matter and have no counterpart. */
  dropped: string[];
}

type Apply = (request: CurlRequest, value: string) => unknown;

const header =
  (name: string, prefix = ''): Apply =>
  (request, value) =>
    request.headers.push([name, prefix + value]);

const addData: Apply = (request, value) =>
  value.startsWith('@') ? Object.assign(request, { file: value.slice(1) }) : request.data.push(value);

function urlEncoded(value: string): string {
  if (/^[^=]*@/.test(value))
    throw new ConfigError('A value that curl reads from a file cannot be imported. Put its text in its place.');
  const at = value.indexOf('=');
  const encoded = value
    .slice(at + 1)
    .split(VARIABLE_MARK)
    .map(encodeComponent)
    .join(VARIABLE_MARK);
  return at > 0 ? `${value.slice(0, at)}=${encoded}` : encoded;
}

function addPart(request: CurlRequest, part: string, isLiteral = false): void {
  const [, name = part, value = ''] = /^([^=]*)=(.*)$/s.exec(part) ?? [];
  const isFile = !isLiteral && value.startsWith('@');
  const plain = value
    .replace(/;(?:type|filename)=.*$/s, '')
    .replace(/^@/, '')
    .replace(/^"(.*)"$/s, '$1');
  request.parts.push({ name, value: isLiteral ? value : plain, isFile });
}

function setUrl(request: CurlRequest, url: string): void {
  if (request.url)
    throw new ConfigError(
      'The command names more than one address. Import one request at a time, and put quotes around it.',
    );
  request.url = url;
}

/** Options that take a value, by their spellings. */
const WITH_VALUE: Record<string, Apply> = {
  '-X --request': (request, method) => Object.assign(request, { method: method.toUpperCase() }),
  '--url': setUrl,
  '-H --header'(request, line) {
    const [, name = '', value = ''] = /^([^:;]*)[:;]?(.*)$/s.exec(line) ?? [];
    if (value.trim()) request.headers.push([name.trim(), value.trim()]);
  },
  '-A --user-agent': header('User-Agent'),
  '-e --referer': header('Referer'),
  '-b --cookie': (request, value) =>
    /[=\uE000]/.test(value) ? header('Cookie')(request, value) : request.dropped.push('--cookie FILE'),
  '--oauth2-bearer': header('Authorization', 'Bearer '),
  '-u --user': (request, user) => Object.assign(request, { user }),
  '-d --data --data-ascii --data-binary': addData,
  '--data-raw': (request, value) => request.data.push(value),
  '--data-urlencode': (request, value) => request.data.push(urlEncoded(value)),
  '--json'(request, value) {
    request.headers.unshift(['Content-Type', 'application/json'], ['Accept', 'application/json']);
    addData(request, value);
  },
  '-F --form': (request, part) => addPart(request, part),
  '--form-string': (request, part) => addPart(request, part, true),
  '-T --upload-file': (request, file) => Object.assign(request, { file, method: request.method ?? 'PUT' }),
  '-o --output -w --write-out -m --max-time --connect-timeout --retry --retry-delay --max-redirs -c --cookie-jar -D --dump-header':
    () => undefined,
  '-x --proxy -E --cert --key --cacert --resolve': (request) =>
    request.dropped.push('a proxy, certificate or resolver option'),
};

const WITHOUT_VALUE: Record<string, Apply> = {
  '-G --get': (request) => Object.assign(request, { sendsDataInQuery: true }),
  '-I --head': (request) => Object.assign(request, { method: 'HEAD' }),
  '-k --insecure': (request) => request.dropped.push('--insecure'),
  '-s --silent -S --show-error -L --location -i --include -v --verbose -f --fail --fail-with-body -g --globoff': () =>
    undefined,
  '--compressed -N --no-buffer -O --remote-name -4 -6 --http1.1 --http2 --basic --no-progress-meter --path-as-is': () =>
    undefined,
};

const lookUp = (table: Record<string, Apply>, option: string): Apply | undefined =>
  Object.entries(table).find(([spellings]) => spellings.split(' ').includes(option))?.[1];

export function readCurl(command: readonly string[]): CurlRequest {
  const words = command.slice(/(?:^|[\\/])curl(?:\.exe)?$/i.test(command[0] ?? '') ? 1 : 0);
  const request: CurlRequest = { url: '', headers: [], data: [], parts: [], dropped: [] };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (!word.startsWith('-')) {
      setUrl(request, word);
      continue;
    }
    // Short options run together, as in -sSL and -XPOST.
    const [, option = word, attached] = (word.startsWith('--') ? /^([^=]+)=(.*)$/s : /^(-.)(.+)$/s).exec(word) ?? [];
    const [takesValue, takesNone] = [lookUp(WITH_VALUE, option), lookUp(WITHOUT_VALUE, option)];
    if (takesValue) {
      const value = attached ?? words.shift();
      if (value === undefined) throw new ConfigError(`${option} needs a value. Copy the whole command.`);
      takesValue(request, value);
    } else if (takesNone) {
      takesNone(request, '');
      if (attached) words.unshift(`-${attached}`);
    } else throw new ConfigError(`curl's option ${option} cannot be imported. Remove it, and try again.`);
  }
  if (!request.url) throw new ConfigError('The command has no address. Give one that starts with `curl`.');
  return request;
}
