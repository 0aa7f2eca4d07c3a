import { basename, resolve } from 'node:path';
import * as z from 'zod';

export const browserSettings = z.strictObject({
  headed: z.boolean().default(false).describe('Shows the window, so that a person can watch, sign in or pass a check.'),
  lean: z.boolean().default(false).describe('Skips images, fonts and media.'),
  verbose: z.boolean().default(false).describe('Adds timings and requests to the results of actions.'),
  accept_dialogs: z
    .boolean()
    .default(false)
    .describe('Answers OK to every confirm and prompt dialog, without asking the model.'),
  profile_dir: z.string().optional().describe('A folder that keeps cookies and logins between runs.'),
  cdp_url: z
    .url({ protocol: /^(?:https?|wss?)$/ })
    .optional()
    .describe('The debugging address of a browser that is already running, which is used with its logins.'),
  profile_user: z
    .string()
    .optional()
    .describe(
      'The one user who gets the logins of `profile_dir` or `cdp_url`. Default: the first to browse, but nobody where `access` names callers.',
    ),
  chrome_path: z
    .string()
    .optional()
    .describe('The browser to launch. Default: `TOOLRIG_CHROME`, else one found on this machine.'),
  upload_dirs: z.array(z.string()).default([]).describe('The only folders whose files may be given to a page.'),
});

export type BrowserSettings = z.output<typeof browserSettings>;

/** A bare program name is left for the search path. */
const resolveProgram = (path: string, folder: string): string =>
  basename(path) === path ? path : resolve(folder, path);

/** Paths are relative to the file that names them. */
export function withAbsolutePaths(settings: BrowserSettings, folder: string): BrowserSettings {
  const { profile_dir, chrome_path, upload_dirs } = settings;
  return {
    ...settings,
    profile_dir: profile_dir && resolve(folder, profile_dir),
    chrome_path: chrome_path && resolveProgram(chrome_path, folder),
    upload_dirs: upload_dirs.map((path) => resolve(folder, path)),
  };
}
