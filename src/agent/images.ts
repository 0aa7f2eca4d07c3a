import type { ToolResult } from '../core/result.js';

export interface Image {
  /** Base64. */
  data: string;
  mediaType: string;
}

/** The pictures in a result that a model can be shown, such as a screenshot. */
export const imagesOf = ({ visual = [] }: ToolResult): Image[] =>
  visual.flatMap(({ type, data, mime_type }) =>
    type === 'image' && typeof data === 'string' ? { data, mediaType: String(mime_type) } : [],
  );
