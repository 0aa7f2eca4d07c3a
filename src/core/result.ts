/**
 * Something for people to look at. Three types also reach an MCP client as content:
 * `image` and `audio` (`mime_type`, base64 `data`) and `file` (`name`, `mime_type`, `size`, and `path`, `uri`, `text` or `data`).
 * A `table` has `columns: [{key, title}]` and `rows`, a list of objects.
 */
export interface VisualBlock {
  type: string;
  [key: string]: unknown;
}

export interface ToolFailure {
  code: string;
  message: string;
  /** What to do next. */
  hint: string;
}

export interface ToolResult {
  success: boolean;
  /** The text for the model: complete by itself and never empty. */
  content: string;
  /** The structured value, for programs and later calls. */
  data?: unknown;
  visual?: VisualBlock[];
  metadata?: Record<string, unknown>;
  error?: ToolFailure;
}
