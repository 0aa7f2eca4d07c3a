export interface ResourceListing {
  uri: string;
  name: string;
  mimeType?: string;
  description?: string;
  /** In bytes. */
  size?: number;
  _meta?: Record<string, unknown>;
}

/** `blob` is base64. */
export type ResourceContents = Pick<ResourceListing, 'mimeType' | '_meta'> & ({ text: string } | { blob: string });

/** Who asks for a resource. It never comes from the URI. */
export interface Viewer {
  user: string;
  session: string;
}

/** Documents that MCP clients can list and read beside a tool. Several tools may carry one source. */
export interface ResourceSource {
  list(viewer: Viewer): ResourceListing[] | Promise<ResourceListing[]>;
  /** `undefined` if this source has no such resource for the viewer. */
  read(uri: string, viewer: Viewer): ResourceContents | undefined | Promise<ResourceContents | undefined>;
}
