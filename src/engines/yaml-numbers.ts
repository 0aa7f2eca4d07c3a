import { defineScalarTag, floatCoreTag, intCoreTag } from 'js-yaml';
import { ExactNumber, isRecord, mapLeaves } from '../core/json.js';

/** An id keeps all its digits, and a postal code its leading zero. */
export const exactInteger = defineScalarTag<unknown>(intCoreTag.tagName, {
  ...intCoreTag,
  resolve(source, isExplicit, tagName) {
    if (/^0\d+$/.test(source)) return source;
    return /^-?\d{16,}$/.test(source) && !Number.isSafeInteger(Number(source))
      ? BigInt(source)
      : intCoreTag.resolve(source, isExplicit, tagName);
  },
});

/** A decimal that a number would not print again, such as the API version 5.130. */
const ENDS_IN_ZERO = /^-?\d+\.\d*0$/;
/** Maps whose values are sent as text. */
const TEXT_MAPS = new Set(['headers', 'query', 'form', 'path']);
/** Within these, a key of such a name is someone's own. */
const TYPED_TREES = new Set(['properties', 'json', 'output', 'args']);
/** Spares most files the walk. It passes over 127.0.0.1. */
export const MAY_HOLD_EXACT_DECIMAL = /(?<![\d.])\d+\.\d*0(?![\d.])/;

export const exactDecimal = defineScalarTag<unknown>(floatCoreTag.tagName, {
  ...floatCoreTag,
  resolve: (source, isExplicit, tagName) =>
    ENDS_IN_ZERO.test(source) ? new ExactNumber(source) : floatCoreTag.resolve(source, isExplicit, tagName),
});

/** Keeps such a decimal as written where it will be sent as text, and makes it a number elsewhere. */
export function withSettledDecimals(node: unknown, key = '', isText = false): unknown {
  if (node instanceof ExactNumber) return isText ? node.text : Number(node.text);
  if (TYPED_TREES.has(key)) return mapLeaves(node, (leaf) => (leaf instanceof ExactNumber ? Number(leaf.text) : leaf));
  if (Array.isArray(node)) return node.map((item) => withSettledDecimals(item, '', TEXT_MAPS.has(key)));
  if (!isRecord(node)) return node;
  return Object.fromEntries(
    Object.entries(node).map(([name, item]) => [name, withSettledDecimals(item, name, TEXT_MAPS.has(key))]),
  );
}
