import type { VNode } from 'preact';
import type { FileBlock } from '../blocks.js';
import { Sound } from './card.js';

/** Saves content as a file. It is never opened as a page, since a page of ours would run its scripts. */
export function download(name: string, { data, text = '' }: Pick<FileBlock, 'data' | 'text'>): void {
  const content = data === undefined ? text : Uint8Array.from(atob(data), (char) => char.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function formatBytes(size: number): string {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${(size / 1000).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

export function FileView({ block }: { block: FileBlock }): VNode {
  const { name, mime_type: type = '', size, path, data, text } = block;
  const source = data && `data:${type};base64,${data}`;
  const hasContent = data !== undefined || text !== undefined;
  return (
    <div class="file">
      {source && type.startsWith('image/') && <img src={source} alt={name ?? 'The picture that the tool returned'} />}
      {source && type.startsWith('audio/') && <Sound source={source} />}
      {text && <pre>{text}</pre>}
      <p class="footnote">
        {name && <strong>{name}</strong>}
        <span>{[type, size !== undefined && formatBytes(size), !hasContent && path].filter(Boolean).join(' · ')}</span>
        {hasContent && (
          <button type="button" onClick={() => download(name ?? type.replace('/', '.'), block)}>
            Download
          </button>
        )}
      </p>
    </div>
  );
}
