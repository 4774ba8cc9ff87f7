// The package's own types need a browser's.
declare module 'fake-indexeddb' {
  export const IDBTransaction: { prototype: { _execRequestAsync(this: object, operation: object): object } };
  export const indexedDB: object;
  export const IDBCursor: object, IDBCursorWithValue: object, IDBDatabase: object, IDBFactory: object, IDBIndex: object;
  export const IDBKeyRange: object, IDBObjectStore: object, IDBOpenDBRequest: object, IDBRecord: object;
  export const IDBRequest: object, IDBVersionChangeEvent: object;
}
