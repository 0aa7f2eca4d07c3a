import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FRESH, steadyJson, steadyUrl } from '../../src/engines/forms/nonces.js';

describe('what an approval need not match', () => {
  it('is a nonce or the present time, and no id, other time or long number', () => {
    const kept = '"request_id":"9f8e7d6c5b4a","due":1893456000,"account":9007199254740993123';
    expect(steadyJson(`{"nonce":"9f8e7d6c5b4a","at":${Date.now()},${kept}}`)).toBe(
      `{"nonce":"${FRESH}","at":"${FRESH}",${kept}}`,
    );
    expect(steadyUrl('/pay?to=9f8e7d6c&csrf=9f8e7d6c')).toBe(`/pay?to=9f8e7d6c&csrf=${FRESH}`);
  });

  it('is nothing that is only quoted inside a text', () => {
    const property = fc.property(fc.string(), fc.string(), (before, after) => {
      const json = JSON.stringify({ note: `${before}"nonce":"9f8e7d6c5b4a"${after}` });
      expect(steadyJson(json)).toBe(json);
    });
    fc.assert(property, { seed: 1 });
  });
});
