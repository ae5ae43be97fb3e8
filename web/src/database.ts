// The browser's store. `files` has each file's bytes by its path, and `folders` each real folder's handle by its path.

type Table = "files" | "folders";

let opened: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("talweg", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("files");
      request.result.createObjectStore("folders");
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Settles once the transaction is on disk. */
async function transact(table: Table, mode: IDBTransactionMode, work: (store: IDBObjectStore) => void): Promise<void> {
  opened ??= open();
  const transaction = (await opened).transaction(table, mode);
  work(transaction.objectStore(table));
  transaction.commit();
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

/** The entries whose paths start with `prefix`. */
export async function read<Value>(table: Table, prefix = ""): Promise<Map<string, Value>> {
  let paths!: IDBRequest<IDBValidKey[]>;
  let values!: IDBRequest<Value[]>;
  await transact(table, "readonly", (store) => {
    const range = IDBKeyRange.bound(prefix, `${prefix}\uffff`);
    paths = store.getAllKeys(range);
    values = store.getAll(range);
  });
  return new Map(paths.result.map((path, index) => [String(path), values.result[index]]));
}

/** Writes all of the entries or none. One with no value is removed. */
export function write(table: Table, entries: Iterable<[string, unknown]>): Promise<void> {
  return transact(table, "readwrite", (store) => {
    for (const [path, value] of entries) {
      if (value === undefined) {
        store.delete(path);
      } else {
        store.put(value, path);
      }
    }
  });
}
