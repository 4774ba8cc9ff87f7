/** `util.parseArgs`. */
import { codedError, invalidArgType, invalidArgValue } from '../../base/errors';
import { hasOption } from '../../base/node-options';
import { validateArray, validateBoolean, validateObject, validateString } from '../../base/validate';

interface Option {
  type: 'string' | 'boolean';
  short?: string;
  multiple?: boolean;
  default?: unknown;
}

interface Config {
  args?: string[];
  options?: Record<string, Option>;
  strict?: boolean;
  allowPositionals?: boolean;
  allowNegative?: boolean;
  tokens?: boolean;
}

type Options = Map<string, Option>;
type OptionToken = {
  kind: 'option';
  name: string;
  rawName: string;
  index: number;
  value?: string;
  inlineValue?: boolean;
};
type Token =
  OptionToken | { kind: 'positional'; index: number; value: string } | { kind: 'option-terminator'; index: number };

const fail = (code: string, message: string) => codedError(TypeError, `ERR_PARSE_ARGS_${code}`, message);

function checkOption(option: Option, path: string): void {
  validateObject(option as unknown, path);
  const { type, short, multiple } = option;
  if (type !== 'string' && type !== 'boolean') throw invalidArgType(`${path}.type`, "('string|boolean')", type);
  if (Object.hasOwn(option, 'short')) validateString(short, `${path}.short`);
  if (short !== undefined && short.length !== 1)
    throw invalidArgValue(`${path}.short`, short, 'must be a single character');
  if (Object.hasOwn(option, 'multiple')) validateBoolean(multiple, `${path}.multiple`);
  if (option.default === undefined) return;
  if (multiple) validateArray(option.default, `${path}.default`);
  for (const [at, value] of (multiple ? (option.default as unknown[]) : [option.default]).entries()) {
    if (typeof value !== type) throw invalidArgType(`${path}.default${multiple ? `[${at}]` : ''}`, type, value);
  }
}

function tokenize(args: string[], options: Options): Token[] {
  const tokens: Token[] = [];
  const takesValue = (name: string) => options.get(name)?.type === 'string';
  let hasEnded = false;
  for (let next = 0; next < args.length; ) {
    const index = next++;
    const arg = args[index];
    const addOption = (name: string, rawName: string, inline?: string) => {
      const value = inline ?? (takesValue(name) && next < args.length ? args[next++] : undefined);
      tokens.push({
        kind: 'option',
        name,
        rawName,
        index,
        value,
        inlineValue: value === undefined ? undefined : inline !== undefined,
      });
    };
    if (hasEnded || arg.length < 2 || arg[0] !== '-') {
      tokens.push({ kind: 'positional', index, value: arg });
    } else if (arg === '--') {
      hasEnded = true;
      tokens.push({ kind: 'option-terminator', index });
    } else if (arg[1] === '-') {
      const end = arg.includes('=', 3) ? arg.indexOf('=') : arg.length;
      addOption(arg.slice(2, end), arg.slice(0, end), end < arg.length ? arg.slice(end + 1) : undefined);
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = [...options].find(([, { short }]) => short === arg[at])?.[0] ?? arg[at];
        addOption(name, `-${arg[at]}`, (takesValue(name) && arg.slice(at + 1)) || undefined);
        if (takesValue(name)) break;
      }
    }
  }
  return tokens;
}

function checkUse(
  { name, rawName, value, inlineValue }: OptionToken,
  option: Option | undefined,
  hasPositionals: boolean,
) {
  if (!option) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw fail('UNKNOWN_OPTION', `Unknown option '${rawName}'${hasPositionals ? hint : ''}`);
  }
  const spellings = `${option.short ? `-${option.short}, ` : ''}--${name}`;
  if (option.type === 'boolean') {
    if (value !== undefined) throw fail('INVALID_OPTION_VALUE', `Option '${spellings}' does not take an argument`);
  } else if (value === undefined) {
    throw fail('INVALID_OPTION_VALUE', `Option '${spellings} <value>' argument missing`);
  } else if (!inlineValue && value.length > 1 && value[0] === '-') {
    const example = rawName.startsWith('--') ? `'${rawName}=-XYZ'` : `'--${name}=-XYZ' or '${rawName}-XYZ'`;
    throw fail(
      'INVALID_OPTION_VALUE',
      `Option '${rawName}' argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\n` +
        `To specify an option argument starting with a dash use ${example}.`,
    );
  }
}

function programArguments(): string[] {
  const { argv }: { argv: string[] } = require('../process');
  return argv.slice(hasOption('--eval') || hasOption('--print') ? 1 : 2);
}

export function parseArgs(config: Config = {}) {
  const {
    args = programArguments(),
    strict = true,
    allowPositionals = !strict,
    allowNegative = false,
    tokens = false,
  } = config;
  validateArray(args, 'args');
  for (const [name, flag] of Object.entries({ strict, allowPositionals, tokens, allowNegative }))
    validateBoolean(flag, name);
  validateObject(config.options ?? {}, 'options');
  const options: Options = new Map(Object.entries(config.options ?? {}));
  for (const [name, option] of options) checkOption(option, `options.${name}`);

  const found = tokenize(args, options);
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];
  for (const token of found) {
    if (token.kind === 'positional') {
      if (!allowPositionals) {
        throw fail(
          'UNEXPECTED_POSITIONAL',
          `Unexpected argument '${token.value}'. This command does not take positional arguments`,
        );
      }
      positionals.push(token.value);
    } else if (token.kind === 'option') {
      const isNegative = allowNegative && token.name.startsWith('no-') && token.value === undefined;
      const negated = isNegative ? options.get(token.name.slice(3)) : undefined;
      if (strict)
        checkUse(
          token,
          options.get(token.name) ?? (negated?.type === 'boolean' ? negated : undefined),
          allowPositionals,
        );
      if (isNegative) token.name = token.name.slice(3);
      const value = token.value ?? !isNegative;
      if (token.name === '__proto__') continue;
      if (options.get(token.name)?.multiple) ((values[token.name] ??= []) as unknown[]).push(value);
      else values[token.name] = value;
    }
  }
  for (const [name, option] of options)
    if (option.default !== undefined && name !== '__proto__') values[name] ??= option.default;
  return tokens ? { values, positionals, tokens: found } : { values, positionals };
}
