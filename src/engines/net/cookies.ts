import { CookieJar, type SerializedCookieJar } from 'tough-cookie';
import type { Runtime } from '../runtime.js';
import type { CookieStore } from './http.js';

/** The cookies of one user under one credential, encrypted in the store. */
export function storedCookies({ store, vault }: Runtime, user: string, credential: string): CookieStore {
  const jars = store.collection<string>({ user }, 'cookies');
  const open = (sealed: string | undefined): CookieJar =>
    sealed ? CookieJar.deserializeSync(vault.open<SerializedCookieJar>(sealed)) : new CookieJar();
  return {
    headerFor: async (url) => open(await jars.get(credential)).getCookieString(url.href),
    async save(url, setCookies) {
      await jars.update(credential, (sealed) => {
        const jar = open(sealed);
        for (const cookie of setCookies) jar.setCookieSync(cookie, url.href, { ignoreError: true });
        return vault.seal(jar.serializeSync());
      });
    },
  };
}
