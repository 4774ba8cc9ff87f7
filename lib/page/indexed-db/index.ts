/** https://w3c.github.io/IndexedDB/. The databases are in memory, and start empty in each run. */
import * as library from 'fake-indexeddb';
import { domException } from '../../web/webidl';
import { isActive } from './events';

// The package would take a request in any task until it has committed, and so hide an `await` in a transaction.
const { prototype } = library.IDBTransaction;
const { _execRequestAsync: request } = prototype;
prototype._execRequestAsync = function (operation) {
  if (!isActive(this)) throw domException('The transaction is not active.', 'TransactionInactiveError');
  // It leaves this out of a request to an index.
  return Object.assign(request.call(this, operation), { transaction: this });
};

/** @global window enumerable */
export const indexedDB = library.indexedDB;
/** @global window */
export const IDBCursor = library.IDBCursor;
/** @global window */
export const IDBCursorWithValue = library.IDBCursorWithValue;
/** @global window */
export const IDBDatabase = library.IDBDatabase;
/** @global window */
export const IDBFactory = library.IDBFactory;
/** @global window */
export const IDBIndex = library.IDBIndex;
/** @global window */
export const IDBKeyRange = library.IDBKeyRange;
/** @global window */
export const IDBObjectStore = library.IDBObjectStore;
/** @global window */
export const IDBOpenDBRequest = library.IDBOpenDBRequest;
/** @global window */
export const IDBRecord = library.IDBRecord;
/** @global window */
export const IDBRequest = library.IDBRequest;
/** @global window */
export const IDBTransaction = library.IDBTransaction;
/** @global window */
export const IDBVersionChangeEvent = library.IDBVersionChangeEvent;
