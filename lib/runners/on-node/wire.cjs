// JSON with the other values that runners' configurations hold. Both the helper and the simulation load this file.
const { parse, stringify } = JSON;

function pack(_, value) {
  if (value instanceof RegExp) return { $rondo: 'RegExp', args: [value.source, value.flags] };
  if (value instanceof Map || value instanceof Set) return { $rondo: value.constructor.name, args: [[...value]] };
  if (typeof value === 'number' && !Number.isFinite(value)) return { $rondo: 'Number', args: [`${value}`] };
  return value;
}

const CLASSES = { RegExp, Map, Set, Number };
const unpack = (_, value) => (value?.$rondo ? new CLASSES[value.$rondo](...value.args).valueOf() : value);

exports.encode = (value) => stringify(value, pack);
exports.decode = (text) => (text.includes('"$rondo"') ? parse(text, unpack) : parse(text));
