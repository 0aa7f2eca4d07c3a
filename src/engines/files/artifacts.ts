import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { Collection, Collections } from '../../core/store.js';
import type { Runtime } from '../runtime.js';
import { nameForId } from './paths.js';
import { writeAtomically } from './write.js';

export interface Artifact {
  name: string;
  mime_type: string;
  size: number;
  saved_at: string;
}

const MAX_ARTIFACTS = 1000;

/** The saved files of one user and agent. They live in the store, so that any server can hand them out. */
export class Artifacts {
  constructor(
    private readonly runtime: Runtime,
    private readonly user: string,
    private readonly agent: string,
  ) {}

  async list(): Promise<Artifact[]> {
    return (await this.index(this.runtime.store).list()).map(({ value }) => value);
  }

  read(name: string): Promise<(Artifact & { bytes: Buffer }) | undefined> {
    return this.atomically(async (collections) => {
      const artifact = await this.index(collections).get(name);
      return (
        artifact && { ...artifact, bytes: Buffer.from((await this.contents(collections).get(name)) ?? '', 'base64') }
      );
    });
  }

  /** Replaces an artifact of the same name. `path` is a copy on this machine, for a person to open. */
  async save(
    name: string,
    mimeType: string,
    bytes: Buffer,
    quotaBytes: number,
  ): Promise<{ artifact: Artifact; path: string; replaced: boolean }> {
    const artifact = { name, mime_type: mimeType, size: bytes.length, saved_at: new Date().toISOString() };
    const replaced = await this.atomically(async (collections) => {
      const all = await this.index(collections).list();
      const others = all.filter(({ key }) => key !== name);
      if (
        others.length >= MAX_ARTIFACTS ||
        others.reduce((sum, { value }) => sum + value.size, bytes.length) > quotaBytes
      ) {
        const message = `This would pass the quota of ${quotaBytes / 1024 / 1024} MB and ${MAX_ARTIFACTS} artifacts.`;
        throw new ToolError(
          'quota_exceeded',
          message,
          'Delete artifacts that are no longer needed, or raise `quota_mb`.',
        );
      }
      await this.contents(collections).set(name, bytes.toString('base64'));
      await this.index(collections).set(name, artifact);
      return others.length < all.length;
    });
    const path = this.copyOf(name);
    await writeAtomically(path, bytes);
    return { artifact, path, replaced };
  }

  /** Whether there was one. */
  async delete(name: string): Promise<boolean> {
    const wasThere = await this.atomically(async (collections) => {
      await this.contents(collections).delete(name);
      return this.index(collections).delete(name);
    });
    if (wasThere) await rm(join(this.copyOf(name), '..'), { recursive: true, force: true });
    return wasThere;
  }

  /** In a folder of its own, because a file system may take two names for one. */
  private copyOf(name: string): string {
    const folders = [this.user, this.agent, name].map((id) => nameForId(id));
    return join(this.runtime.home, 'artifacts', ...folders, name.split('/').at(-1) ?? name);
  }

  private atomically<R>(work: (collections: Collections) => Promise<R>): Promise<R> {
    return this.runtime.store.transaction(JSON.stringify(['artifacts', this.user, this.agent]), work);
  }

  private index(collections: Collections): Collection<Artifact> {
    return collections.collection({ user: this.user }, 'artifacts', this.agent);
  }

  private contents(collections: Collections): Collection<string> {
    return collections.collection({ user: this.user }, 'artifact-contents', this.agent);
  }
}
