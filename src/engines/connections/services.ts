import { ConfigMistake, type KeyPath } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { suggest } from '../../core/suggest.js';
import type { Tool } from '../../core/tool.js';
import { parseConfig } from '../config-schema.js';
import { packagePath } from '../package.js';
import { withHeadersOf } from '../rest/profile.js';
import type { FetchConfig } from '../rest/schema.js';
import type { Settings } from '../settings.js';
import { parseYaml, readYamlText } from '../yaml.js';
import { type ServiceConfig, serviceSchema } from './settings.js';

/** A service on which users have accounts. */
export interface Service extends ServiceConfig {
  name: string;
  title: string;
  /** The name under which a user's connection is kept. */
  account: string;
}

const bundled = lazy(
  () => parseYaml(readYamlText(packagePath('packs', '_services.yaml')))[0] as Record<string, unknown>,
);

function laidOver(base: ServiceConfig, own: ServiceConfig = {}): ServiceConfig {
  return {
    ...base,
    ...own,
    headers: withHeadersOf(base.headers, own.headers),
    oauth2: (base.oauth2 || own.oauth2) && { ...base.oauth2, ...own.oauth2 },
  };
}

function configOf(name: string, { services = {} }: Settings): ServiceConfig {
  return laidOver(Object.hasOwn(bundled(), name) ? parseConfig(serviceSchema, bundled()[name]) : {}, services[name]);
}

export function serviceNames({ services }: Settings): string[] {
  return Object.keys({ ...bundled(), ...services });
}

/** A bundled service with the agent's keys laid over it, or one of the agent's own. */
export function serviceNamed(name: string, settings: Settings, path: KeyPath = []): Service {
  const known = serviceNames(settings);
  const own = configOf(name, settings);
  const account = own.account ?? name;
  const unknown = [name, account].find((wanted) => !known.includes(wanted));
  if (unknown !== undefined) {
    const hint = `${suggest(unknown, known)} Others can be declared under \`services\`.`;
    throw new ConfigMistake(path, `There is no service "${unknown}".`, hint);
  }
  const config = account === name ? own : laidOver(configOf(account, settings), own);
  return { ...config, name, account, title: config.title ?? name };
}

/** The accounts that these tools need, each once. */
export function servicesNeededBy(tools: readonly Tool[], settings: Settings): Service[] {
  const names = new Set(tools.flatMap(({ connection }) => connection ?? []));
  const services = [...names].map((name) => serviceNamed(name, settings));
  return services.filter((service) => services.find(({ account }) => account === service.account) === service);
}

/** A tool's `fetch` over what its service sets for every request. */
export function withService(own: FetchConfig, service: Service): FetchConfig {
  const { base_url, headers, fail_when = [], retry_when, retry_header } = service;
  return {
    retry_when,
    retry_header,
    ...own,
    base: own.base ?? base_url,
    headers: withHeadersOf(headers, own.headers),
    fail_when: [...fail_when, ...(own.fail_when ?? [])],
  };
}
