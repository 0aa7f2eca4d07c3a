import { ToolError } from '../../core/errors.js';
import { findProgram } from '../process/find.js';

const packaged = (name: string): string => `apt-get install ${name}, or brew install ${name}`;

const INSTALL_LINES = {
  ffmpeg: packaged('ffmpeg'),
  'espeak-ng': packaged('espeak-ng'),
  piper: 'pip install piper-tts',
};

/** The path of a program that sound needs. Throws an error that says how to install it. */
export function soundProgram(name: keyof typeof INSTALL_LINES, command: string = name): string {
  const path = findProgram(command);
  if (path) return path;
  throw new ToolError(
    'missing_program',
    `Sound needs ${command}, which was not found.`,
    `To install it: ${INSTALL_LINES[name]}.`,
  );
}
