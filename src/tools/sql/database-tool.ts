import type { KindHost, ToolBody } from '../kind.js';
import type { Backend } from './backend.js';
import type { DatabaseConfig } from './config.js';
import { declaredTool } from './declared-tool.js';
import { rawTool } from './raw-tool.js';

/** The arguments and wording that duckdb_tool, sql_tool and sqlite share. */
export function databaseTool(config: DatabaseConfig, backend: Backend, host: KindHost): ToolBody {
  if (config.operations && config.operation) host.warn(['operation'], 'This has no effect beside `operations`.');
  else if (config.operation === 'execute' && config.readonly)
    host.warn(['operation'], 'Every call is refused until the tool has `readonly: false`.');
  const tool = config.operations ? declaredTool(config, backend, host) : rawTool(config, backend);
  return { ...tool, exactDecimals: true };
}
