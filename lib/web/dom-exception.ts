/** https://webidl.spec.whatwg.org/#idl-DOMException */
import { defineInterface } from './webidl';

/** By legacy code, from 1: the name of the error, if it still has one, and of the constant. */
const LEGACY = `IndexSize:INDEX_SIZE :DOMSTRING_SIZE HierarchyRequest:HIERARCHY_REQUEST WrongDocument:WRONG_DOCUMENT
  InvalidCharacter:INVALID_CHARACTER :NO_DATA_ALLOWED NoModificationAllowed:NO_MODIFICATION_ALLOWED NotFound:NOT_FOUND
  NotSupported:NOT_SUPPORTED InUseAttribute:INUSE_ATTRIBUTE InvalidState:INVALID_STATE Syntax:SYNTAX
  InvalidModification:INVALID_MODIFICATION Namespace:NAMESPACE InvalidAccess:INVALID_ACCESS :VALIDATION
  TypeMismatch:TYPE_MISMATCH Security:SECURITY Network:NETWORK Abort:ABORT URLMismatch:URL_MISMATCH
  QuotaExceeded:QUOTA_EXCEEDED Timeout:TIMEOUT InvalidNodeType:INVALID_NODE_TYPE DataClone:DATA_CLONE`;

const codes = new Map<string, number>();
const constants: Record<string, number> = {};
LEGACY.split(/\s+/).forEach((entry, index) => {
  const [name, constant] = entry.split(':');
  if (name) codes.set(`${name}Error`, index + 1);
  constants[`${constant}_ERR`] = index + 1;
});

/** @global node window worker */
export class DOMException extends Error {
  #name: string;
  #message: string;

  constructor(message: unknown = '', options: string | { name?: string; cause?: unknown } = 'Error') {
    const isObject = typeof options === 'object' && options !== null;
    super(undefined, isObject ? options : undefined);
    this.#message = `${message}`;
    this.#name = `${isObject ? (options.name ?? 'Error') : options}`;
  }

  get name(): string {
    return this.#name;
  }

  get message(): string {
    return this.#message;
  }

  get code(): number {
    return codes.get(this.#name) ?? 0;
  }
}
defineInterface(DOMException, constants);

export const createDOMException = (message: string, name: string): DOMException => new DOMException(message, name);
