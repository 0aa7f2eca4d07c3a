import type { ComponentType } from 'preact';
import type { Status } from '../protocol.js';

export interface ViewProps {
  status: Status;
  /** What follows the view's own part of the address: `x` in `#/tools/x`. */
  detail: string;
  /** False while it stays mounted behind another view. */
  isShown: boolean;
  refreshStatus(): void;
}

export interface View {
  id: string;
  title: string;
  Component: ComponentType<ViewProps>;
  /** A count beside the title. */
  badge?(status: Status): number;
  /** Stays mounted behind other views, so that what is typed or running in it goes on. */
  persists?: boolean;
}
