import { findProgram } from '../../scripts/programs.mjs';

export { findProgram };

/** For `describe.skipIf(lacks('chromium'))`. In CI a missing program fails the file instead. */
export function lacks(...programs: string[]) {
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0) return false;
  if (process.env.CI) throw new Error(`CI must not skip tests, and lacks ${missing.join(', ')}.`);
  console.warn(`Skipped for want of ${missing.join(', ')}: \`npm run setup\` prints the install line.`);
  return true;
}
