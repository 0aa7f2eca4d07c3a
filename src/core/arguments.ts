import type { ErrorObject, ValidateFunction } from 'ajv';
import { coerce, withDoubles, withLinkedReferences, withRoundedDecimals, withTypedConstants } from './coerce.js';
import { clip } from './content.js';
import { messageOf, ToolError } from './errors.js';
import { checkDepth, ExactNumber, isRecord, stringifyJson } from './json.js';
import { lazy } from './lazy.js';
import { suggest } from './suggest.js';
import { withRegexLimit } from './time-limit.js';
import type { ArgumentAliases, Arguments, JsonSchema, Tool } from './tool.js';

const MAX_REPORTED = 5;
const MAX_CHOICES_SHOWN = 6;

type Reading = Pick<Tool, 'ignoredArguments' | 'argumentAliases' | 'exactDecimals'>;

const loadAjv = lazy(async () => (await import('ajv/dist/2020.js')).default.default);

/** Unicode mode refuses much that people write and other languages take, such as `\d\-\d` and `[\w-.]`. */
function regExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

/** Throws if the schema is not valid JSON Schema. */
async function compileSchema(schema: JsonSchema, useDefaults = true): Promise<ValidateFunction> {
  const Ajv = await loadAjv();
  // One small instance a schema is freed with its tool. Leaving out the meta-schema saves most of the first call's time.
  const ajv = new Ajv({
    strict: false,
    strictNumbers: true,
    allErrors: true,
    useDefaults,
    code: { regExp: Object.assign(regExp, { code: 'regExp' }) },
    meta: false,
    validateSchema: false,
    validateFormats: false,
    logger: false,
  });
  return ajv.compile(withDoubles(schema) as object);
}

function describeError(error: ErrorObject, { properties }: JsonSchema): string {
  const path = error.instancePath.slice(1).replaceAll('/', '.');
  const within = (key: unknown): string => (path ? `${path}.${key}` : String(key));
  if (error.keyword === 'required') return `${within(error.params.missingProperty)} is required`;
  if (error.keyword === 'additionalProperties') return `${within(error.params.additionalProperty)} is not accepted`;
  if (error.keyword !== 'enum') return `${path || 'the arguments'} ${error.message}`;
  const meaning = properties?.[path]?.description?.replace(/\.$/, '');
  return `${path} must be one of ${clip(stringifyJson(error.params.allowedValues), 400)}${meaning ? ` (${clip(meaning, 200)})` : ''}`;
}

function typeText(schema: JsonSchema): string {
  if (!isRecord(schema)) return 'any';
  const { type, items } = schema;
  const choices = 'const' in schema ? [schema.const] : schema.enum;
  const branches = schema.anyOf ?? schema.oneOf;
  if (choices) {
    const shown = choices.slice(0, MAX_CHOICES_SHOWN).map(stringifyJson).join('|');
    return choices.length > MAX_CHOICES_SHOWN ? `${shown}|…` : shown;
  }
  if (type === 'array' && typeof items?.type === 'string') return `${items.type}[]`;
  if (!type && Array.isArray(branches)) return [...new Set(branches.map(typeText))].join('|');
  return [type ?? 'any'].flat().join('|');
}

function signature({ properties = {}, required = [] }: JsonSchema): string {
  const describe = ([name, schema]: [string, JsonSchema]): string =>
    `${name}${required.includes(name) ? '' : '?'}: ${typeText(schema)}`;
  return `Call again with {${clip(Object.entries(properties).map(describe).join(', '), 600)}}.`;
}

const invalid = (message: string, hint: string): ToolError => new ToolError('invalid_arguments', message, hint);

/** A misspelt filter that was ignored would give a wrong answer, so names outside `properties` are refused unless the schema opens them. */
function dropOrRefuseUnknown(args: Arguments, schema: JsonSchema): void {
  const { properties = {}, additionalProperties, patternProperties, allOf, $ref } = schema;
  if (additionalProperties || patternProperties || allOf || $ref) return;
  for (const name of Object.keys(args)) {
    if (Object.hasOwn(properties, name)) continue;
    const known = Object.keys(properties);
    if (known.length === 0) return;
    if (args[name] === null || args[name] === '') delete args[name];
    else throw invalid(`Unknown argument "${clip(name, 80)}".`, suggest(name, known));
  }
}

/** An alias that the schema declares keeps its own meaning, and one given beside its real name is left to be refused. */
function respelled(value: unknown, { properties, items }: JsonSchema, aliases: ArgumentAliases): unknown {
  if (Array.isArray(value) && items?.properties) return value.map((item) => respelled(item, items, aliases));
  if (!isRecord(value) || !properties) return value;
  const free = new Set(
    Object.keys(properties).filter((name) => Object.hasOwn(aliases, name) && !Object.hasOwn(value, name)),
  );
  const members = Object.entries(value).map(([key, item]) => {
    const name = Object.hasOwn(properties, key) ? key : ([...free].find((real) => aliases[real]?.includes(key)) ?? key);
    free.delete(name);
    return [name, respelled(item, properties[name] ?? {}, aliases)];
  });
  return Object.fromEntries(members);
}

function refuseRoundedIntegers(args: Arguments, { properties }: JsonSchema): void {
  for (const [name, value] of Object.entries(args)) {
    if (properties?.[name]?.type !== 'integer') continue;
    if (value instanceof ExactNumber) throw invalid(`${name} must be an integer.`, 'Send its digits alone.');
    if (Number.isInteger(value) && !Number.isSafeInteger(value))
      throw invalid(`${name} is too large to be exact as a number.`, 'Send its digits as a string.');
  }
}

/** Coerces and validates the arguments of one schema. */
export class ArgumentReader {
  private readonly hasPatterns: boolean;
  private readonly linked: JsonSchema;

  constructor(
    private readonly schema: JsonSchema,
    private readonly validate: ValidateFunction,
  ) {
    const text = stringifyJson(schema);
    this.hasPatterns = text.includes('"pattern');
    this.linked = text.includes('"$ref"') ? withLinkedReferences(schema) : schema;
  }

  static async compile(schema: JsonSchema): Promise<ArgumentReader> {
    try {
      const typed = withTypedConstants(schema) as JsonSchema;
      return new ArgumentReader(typed, await compileSchema(typed));
    } catch (error) {
      const message = `The tool's parameters are not valid JSON Schema: ${messageOf(error)}.`;
      throw new ToolError('invalid_config', message, 'Run `toolrig check` and mend `parameters`.');
    }
  }

  /** Another MCP server fills in its own defaults, and alone judges arguments by a schema that is not valid here. */
  static async of({ inputSchema, enforcedSchema = inputSchema, server }: Tool): Promise<ArgumentReader> {
    if (!server) return ArgumentReader.compile(enforcedSchema);
    return new ArgumentReader(
      enforcedSchema,
      await compileSchema(enforcedSchema, false).catch(() => compileSchema({})),
    );
  }

  read(given: unknown, { ignoredArguments, argumentAliases, exactDecimals }: Reading = {}): Arguments {
    try {
      checkDepth(given);
    } catch (error) {
      throw invalid(`The arguments were refused: ${messageOf(error)}.`, 'Send a flatter value.');
    }
    const args = coerce((argumentAliases ? respelled(given, this.schema, argumentAliases) : given) ?? {}, this.linked);
    if (!isRecord(args)) throw invalid('The arguments must be a JSON object.', signature(this.schema));
    for (const name of ignoredArguments ?? []) if (name in args) delete args[name];
    dropOrRefuseUnknown(args, this.schema);
    refuseRoundedIntegers(args, this.schema);

    const checked = withDoubles(args) as Arguments;
    const isValid = this.hasPatterns
      ? withRegexLimit(() => this.validate(checked), JSON.stringify(checked).length)
      : this.validate(checked);
    if (!isValid) {
      const problems = [...new Set(this.validate.errors?.map((error) => describeError(error, this.schema)))].slice(
        0,
        MAX_REPORTED,
      );
      throw invalid(`${problems.join('; ')}.`, signature(this.schema));
    }
    if (checked === args) return args;
    return withDefaultsOf(checked, exactDecimals ? args : withRoundedDecimals(args)) as Arguments;
  }
}

/** `exact`, with the defaults that the validator wrote into its stand-in `checked`. */
function withDefaultsOf(checked: unknown, exact: unknown): unknown {
  if (Array.isArray(checked) && Array.isArray(exact))
    return checked.map((item, index) => withDefaultsOf(item, exact[index]));
  if (!isRecord(checked) || !isRecord(exact)) return exact ?? checked;
  return Object.fromEntries(Object.entries(checked).map(([key, item]) => [key, withDefaultsOf(item, exact[key])]));
}
