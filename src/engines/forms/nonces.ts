// Parts of a request that a page makes anew for each attempt, and that say nothing of what it asks for.

export const FRESH = '[new each time]';

// Not a plain `request_id`, which may name the very thing that is being approved.
const NONCE_NAME =
  /nonce|[cx]srf|authenticity.?token|requestverificationtoken|^_token$|idempotenc|captcha|turnstile|(?:client.?request|trace|correlation|mutation).?id$/i;
const NONCE = /^(?=.*\d)[\w+/=.:%-]{8,}$/;
const CLOCK_SLACK_MS = 5000;

function isNow(value: string): boolean {
  const isUnixTime = /^\d{10}(?:\d{3})?$/.test(value);
  if (!isUnixTime && !/^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value)) return false;
  const time = isUnixTime ? Number(value.padEnd(13, '0')) : Date.parse(value);
  return Math.abs(time - Date.now()) < CLOCK_SLACK_MS;
}

/** A random value under any other name could be an account or a recipient, and so stays part of what is approved. */
export const unlessFresh = (name: string, value: string): string =>
  isNow(value) || (NONCE_NAME.test(name) && NONCE.test(value)) ? FRESH : value;

/** Works on the text, since parsing would round long numbers and make two requests look alike. */
export const steadyJson = (json: string): string =>
  json.replace(/"([^"\\]+)"\s*:\s*(?:"([^"\\]*)"|(\d+(?![.\de])))/gi, (member, name, text, digits) =>
    unlessFresh(name, text ?? digits) === FRESH ? `"${name}":"${FRESH}"` : member,
  );

export const steadyUrl = (url: string): string =>
  url.replace(/(?<=[?&])([^=&#]+)=([^&#]*)/g, (_pair, name, value) => `${name}=${unlessFresh(name, value)}`);
