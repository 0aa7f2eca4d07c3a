#!/usr/bin/env node
import { cachedCommand } from './cached-script.js';

const { main } = cachedCommand() ?? (await import('./main.js'));
await main();
