import { basename, resolve } from 'node:path';
import type { Command } from 'commander';

export interface BrowserFlags {
  headed?: boolean;
  lean?: boolean;
  verbose?: boolean;
  acceptDialogs?: boolean;
  profileDir?: string;
  cdpUrl?: string;
  chromePath?: string;
  uploadDir?: string[];
}

const absolute = (path: string): string => resolve(path);

export function withBrowserFlags(command: Command): Command {
  return command
    .option('--headed', "show the browser's window")
    .option('--lean', 'skip images, fonts and media in the browser')
    .option('--verbose', "add timings and requests to the browser's results")
    .option('--accept-dialogs', "answer OK to pages' confirm and prompt dialogs")
    .option('--profile-dir <folder>', "keep the browser's cookies and logins here", absolute)
    .option('--cdp-url <url>', 'use a browser that is already running, with its logins')
    .option(
      '--chrome-path <program>',
      'the browser to launch (default: TOOLRIG_CHROME, else one that is found)',
      (path) => (basename(path) === path ? path : resolve(path)),
    )
    .option(
      '--upload-dir <folder>',
      'let pages be given files from this folder (repeatable)',
      (path, earlier: string[] = []) => [...earlier, resolve(path)],
    );
}

/** The flags as the `browser` key of an agent file. */
export function browserOverrides(flags: BrowserFlags): Record<string, unknown> {
  return {
    headed: flags.headed,
    lean: flags.lean,
    verbose: flags.verbose,
    accept_dialogs: flags.acceptDialogs,
    profile_dir: flags.profileDir,
    cdp_url: flags.cdpUrl,
    chrome_path: flags.chromePath,
    upload_dirs: flags.uploadDir,
  };
}
