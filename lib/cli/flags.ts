import { parseArgs } from 'node:util';
import { show } from '../base/errors';

type FlagTypes = Record<string, 'string' | 'boolean'>;
type Flags<T extends FlagTypes> = { [K in keyof T]?: T[K] extends 'string' ? string : true };

/** Reads flags. Node's own strict mode is not used, because its messages run to several lines. */
export function readFlags<T extends FlagTypes>(args: string[], types: T): Flags<T> {
  const options = Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));
  Object.assign(options.help ?? {}, { short: 'h' });
  const { values, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const seen = new Set<string>();
  for (const token of tokens) {
    if (token.kind === 'positional') {
      throw new Error(`Unexpected argument ${show(token.value)}; see --help`);
    }
    if (token.kind !== 'option') continue;
    const { name, rawName, value } = token;
    if (!Object.hasOwn(types, name)) {
      const known = Object.keys(types).map((flag) => `--${flag}`);
      throw new Error(`Unknown flag ${show(rawName)}; the flags are ${known.join(', ')}`);
    }
    if (seen.has(name)) throw new Error(`${rawName} is given twice`);
    seen.add(name);
    if (types[name] === 'boolean') {
      if (value !== undefined) throw new Error(`${rawName} takes no value; got ${show(value)}`);
    } else if (!value || value.startsWith('--')) {
      throw new Error(`${rawName} needs a value`);
    }
  }
  return values as Flags<T>;
}
