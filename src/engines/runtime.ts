import { Secrets } from '../core/secrets.js';
import type { Store } from '../core/store.js';
import type { Settings } from './settings.js';
import { openStore } from './store/store.js';
import { Vault } from './vault.js';

/** Makes the one instance of an engine that a toolkit's tools share. It outlives config reloads. */
export type Engine<T extends object> = (runtime: Runtime) => T;

interface Closable {
  close?(): void | Promise<void>;
}

export interface RuntimeOptions {
  home: string;
  storeUrl?: string;
  warn(message: string): void;
  /** Whether the toolkit follows its config and tells of changes, so that tools may join it late. */
  isLive?: boolean;
  /** A runtime whose store and secrets this one shares, and which closes them. */
  parent?: Runtime;
}

/** What all tools and engines of one toolkit share. */
export class Runtime {
  readonly home: string;
  readonly secrets: Secrets;
  readonly store: Store;
  readonly vault: Vault;
  /** Tells the operator, on stderr by default. */
  readonly warn: (message: string) => void;
  /** Has the config loaded again, for an engine that learns that the tools made from it are out of date. */
  requestReload = (): void => {
    this.missedReload = true;
  };
  /** Whether one was requested before there was a toolkit to do it. */
  missedReload = false;
  private readonly engines = new Map<Engine<object>, Closable>();

  /** @param settings Replaced on a reload, so engines read it at each use. */
  constructor(
    public settings: Settings,
    private readonly options: RuntimeOptions,
  ) {
    this.home = options.home;
    this.secrets = options.parent?.secrets ?? new Secrets();
    this.warn = (message) => options.warn(this.secrets.redactForAll(message));
    this.vault = options.parent?.vault ?? new Vault(options.home);
    this.store =
      options.parent?.store ??
      openStore({
        home: options.home,
        url: options.storeUrl,
        warn: this.warn,
        retention: () => this.settings.retention,
      });
  }

  /** The runtime of the agent that delegates to this one. */
  get parent(): Runtime | undefined {
    return this.options.parent;
  }

  get isLive(): boolean {
    return this.options.isLive ?? false;
  }

  /** The engine's instance, made on first use. Its `close`, if it has one, is called when the toolkit closes. */
  use<T extends object>(engine: Engine<T>): T {
    let instance = this.engines.get(engine);
    if (!instance) {
      instance = engine(this);
      this.engines.set(engine, instance);
    }
    return instance as T;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.engines.values()].map(async (engine) => engine.close?.()));
    this.engines.clear();
    if (!this.options.parent) await this.store.close();
  }
}
