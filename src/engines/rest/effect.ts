import type { Effect } from '../../core/tool.js';
import { isWrite } from '../net/http.js';

export function effectOfMethod(method: string): Effect {
  if (!isWrite({ method })) return 'read';
  return method === 'POST' ? 'write' : 'destructive';
}
