/** The errors of `net` and `http`. It is loaded when the first one happens. */
import { type CodedError, codedError, show } from '../../base/errors';

export {
  AbortError,
  outOfRange,
  errnoError,
  invalidArgType,
  invalidArgValue,
  missingArgs,
  unsupported,
  unknownEncoding,
} from '../../base/errors';

type Kind = [type: ErrorConstructor, message: (...details: unknown[]) => string];

const KINDS = {
  ERR_HTTP_BODY_NOT_ALLOWED: [Error, () => 'Adding content for this request method or response status is not allowed.'],
  ERR_HTTP_CONTENT_LENGTH_MISMATCH: [
    Error,
    (sent, promised) =>
      `Response body's content-length of ${sent} byte(s) does not match the content-length of ${promised} byte(s) set in header`,
  ],
  ERR_HTTP_HEADERS_SENT: [Error, (verb) => `Cannot ${verb} headers after they are sent to the client`],
  ERR_HTTP_INVALID_STATUS_CODE: [
    RangeError,
    (status) => `Invalid status code: ${typeof status === 'string' ? status : show(status)}`,
  ],
  ERR_HTTP_REQUEST_TIMEOUT: [Error, () => 'Request timeout'],
  ERR_HTTP_SOCKET_ASSIGNED: [Error, () => 'ServerResponse has an already assigned socket'],
  ERR_HTTP_SOCKET_ENCODING: [Error, () => 'Changing the socket encoding is not allowed per RFC7230 Section 3.'],
  ERR_INVALID_ADDRESS_FAMILY: [RangeError, (family, host, port) => `Invalid address family: ${family} ${host}:${port}`],
  ERR_INVALID_CHAR: [TypeError, (what) => `Invalid character in ${what}`],
  ERR_INVALID_FD_TYPE: [TypeError, () => 'Unsupported fd type: FILE'],
  ERR_INVALID_HANDLE_TYPE: [TypeError, () => 'This handle type cannot be sent'],
  ERR_INVALID_HTTP_TOKEN: [TypeError, (what, text) => `${what} must be a valid HTTP token ["${text}"]`],
  ERR_INVALID_IP_ADDRESS: [TypeError, (address) => `Invalid IP address: ${address}`],
  ERR_INVALID_PROTOCOL: [TypeError, (given, expected) => `Protocol "${given}" not supported. Expected "${expected}"`],
  ERR_IP_BLOCKED: [Error, (address) => `IP(${address}) is blocked by net.BlockList`],
  ERR_METHOD_NOT_IMPLEMENTED: [Error, (name) => `The ${name} method is not implemented`],
  ERR_SERVER_ALREADY_LISTEN: [Error, () => 'Listen method has been called more than once without closing.'],
  ERR_SERVER_NOT_RUNNING: [Error, () => 'Server is not running.'],
  ERR_SOCKET_BAD_PORT: [RangeError, (name, received) => `${name} should be >= 0 and < 65536. Received ${received}.`],
  ERR_SOCKET_CLOSED: [Error, () => 'Socket is closed'],
  ERR_SOCKET_CLOSED_BEFORE_CONNECTION: [Error, () => 'Socket closed before the connection was established'],
  ERR_STREAM_ALREADY_FINISHED: [Error, () => 'Cannot call end after a stream was finished'],
  ERR_STREAM_CANNOT_PIPE: [Error, () => 'Cannot pipe, not readable'],
  ERR_STREAM_DESTROYED: [Error, (verb = 'write') => `Cannot call ${verb} after a stream was destroyed`],
  ERR_STREAM_NULL_VALUES: [TypeError, () => 'May not write null values to stream'],
  ERR_STREAM_WRITE_AFTER_END: [Error, () => 'write after end'],
  ERR_UNESCAPED_CHARACTERS: [TypeError, () => 'Request path contains unescaped characters'],
} satisfies Record<string, Kind>;

export function fault(code: keyof typeof KINDS, ...details: unknown[]): CodedError {
  const [Type, message]: Kind = KINDS[code];
  return codedError(Type, code, message(...details));
}

/** An error with a code that its name does not show. */
export const plain = (code: string, message: string): CodedError => Object.assign(new Error(message), { code });

export const reset = (message: string) => plain('ECONNRESET', message);

export function parseError(parser: HttpParser): CodedError {
  const [code, reason, rawPacket, bytesParsed] = parser.error();
  const message = code === 'HPE_INVALID_EOF_STATE' ? 'Parse Error' : `Parse Error: ${reason}`;
  return Object.assign(new Error(message), { bytesParsed, code, reason, rawPacket });
}
