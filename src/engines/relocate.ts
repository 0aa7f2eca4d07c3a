import { ConfigMistake, type KeyPath } from '../core/errors.js';
import { mistakesIn } from './config-schema.js';

/** Runs `work` on config that was compiled from the user's, and reports its mistakes at the keys that the user wrote. */
export async function withMistakesAt<T>(place: (path: KeyPath) => KeyPath, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new AggregateError(
      mistakesIn(error).map(({ path, message, hint }) => new ConfigMistake(place(path), message, hint)),
    );
  }
}
