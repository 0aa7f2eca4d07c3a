import { ToolError } from '../../core/errors.js';

/** A mistake in a user's data. `readDataFile` puts the file's name before the message. */
export const badData = (message: string, hint: string): ToolError => new ToolError('bad_data', message, hint);
