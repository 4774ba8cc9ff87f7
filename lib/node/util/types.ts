import { isBox, type Kind, kindOf, typedArrayName } from '../../base/inspect/kinds';

const is =
  (kind: Kind, other = kind) =>
  (value: unknown) => {
    const found = kindOf(value);
    return found === kind || found === other;
  };
const isTyped = (name: string) => (value: unknown) => typedArrayName(value) === name;

export const isArgumentsObject = is('Arguments');
export const isArrayBuffer = is('ArrayBuffer');
export const isAsyncFunction = is('AsyncFunction', 'AsyncGeneratorFunction');
export const isBigIntObject = is('BigInt');
export const isBooleanObject = is('Boolean');
export const isDate = is('Date');
export const isGeneratorFunction = is('GeneratorFunction', 'AsyncGeneratorFunction');
export const isGeneratorObject = is('Generator', 'AsyncGenerator');
export const isMap = is('Map');
export const isMapIterator = is('Map Iterator');
export const isModuleNamespaceObject = is('Module');
export const isNativeError = is('Error');
export const isNumberObject = is('Number');
export const isPromise = is('Promise');
export const isProxy = is('Proxy');
export const isRegExp = is('RegExp');
export const isSet = is('Set');
export const isSetIterator = is('Set Iterator');
export const isSharedArrayBuffer = is('SharedArrayBuffer');
export const isStringObject = is('String');
export const isSymbolObject = is('Symbol');
export const isWeakMap = is('WeakMap');
export const isWeakSet = is('WeakSet');
export const isAnyArrayBuffer = is('ArrayBuffer', 'SharedArrayBuffer');
export const isBoxedPrimitive = (value: unknown) => isBox(kindOf(value));
export const isArrayBufferView = ArrayBuffer.isView;
export const isDataView = is('DataView');
export const isTypedArray = is('TypedArray');
export const isUint8Array = isTyped('Uint8Array');
export const isUint8ClampedArray = isTyped('Uint8ClampedArray');
export const isUint16Array = isTyped('Uint16Array');
export const isUint32Array = isTyped('Uint32Array');
export const isInt8Array = isTyped('Int8Array');
export const isInt16Array = isTyped('Int16Array');
export const isInt32Array = isTyped('Int32Array');
export const isFloat16Array = isTyped('Float16Array');
export const isFloat32Array = isTyped('Float32Array');
export const isFloat64Array = isTyped('Float64Array');
export const isBigInt64Array = isTyped('BigInt64Array');
export const isBigUint64Array = isTyped('BigUint64Array');

export function isKeyObject(value: unknown): boolean {
  const { KeyObject }: typeof import('../crypto/keys') = require('../crypto/keys');
  return value instanceof KeyObject;
}

export function isCryptoKey(value: unknown): boolean {
  const { CryptoKey }: typeof import('../../web/crypto/crypto-key') = require('../../web/crypto/crypto-key');
  return value instanceof CryptoKey;
}

/** Only a native add-on can make one, and rondo loads none. */
export const isExternal = (_value: unknown) => false;
