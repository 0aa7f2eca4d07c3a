import type { Engine } from '../runtime.js';
import type { MapBlock } from './blocks.js';

type TileSource = Pick<MapBlock, 'subdomains'> & { tile_url: string };

export function tileUrl({ tile_url, subdomains = 'abc' }: TileSource, z: number, x: number, y: number): string {
  const values: Record<string, unknown> = {
    s: subdomains[(x + y) % subdomains.length],
    z,
    x,
    y,
    r: '',
    '-y': 2 ** z - 1 - y,
  };
  return tile_url.replace(/\{(-y|[szxyr])\}/g, (_, name: string) => String(values[name]));
}

export function tileOrigins(source: TileSource): string[] {
  return [...(source.subdomains ?? 'abc')].map((_, index) => new URL(tileUrl(source, 0, index, 0)).origin);
}

/** The origins of the tile servers that the operator's config names. Those of any other block pass the address policy. */
export const configuredTileOrigins: Engine<Set<string>> = () => new Set();
