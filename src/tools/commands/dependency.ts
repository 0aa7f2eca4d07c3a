import * as z from 'zod';
import { declareDependency } from '../../engines/process/dependencies.js';
import { defineKind } from '../kind.js';

const lines = z.strictObject({
  darwin: z.string().optional().describe('For macOS.'),
  linux: z.string().optional().describe('For Linux.'),
  windows: z.string().optional().describe('For Windows.'),
});

const config = z.strictObject({
  check: z
    .union([z.string().min(1), z.boolean().transform(String)])
    .describe('A shell line that exits with 0 when the program is there.'),
  install: z.union([lines, z.string()]).optional().describe('The line to show when the check fails. It is never run.'),
});

export const dependency = defineKind({
  summary: 'A program that the agent needs. `toolrig check` looks for it.',
  config,
  create({ check, install }, { declared, settings, resolve }) {
    declareDependency(settings, { name: declared.name ?? check, check, install, folder: resolve('.') });
    return [];
  },
});
