// IndexedDB, with promises. Browsers close connections when they please, so each transaction has its own.
import { kept } from "../dom.js";

export const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request[request instanceof IDBTransaction ? "onabort" : "onerror"] = () => reject(request.error);
  });

/**
 * Gives `transact(mode, use)`, which runs `use(...stores)` as one transaction after those asked for before it, and gives
 * its result once that is safely stored. `create(database)` makes the stores, on first use.
 */
export function database(name, stores, create) {
  let turn = Promise.resolve();
  return (mode, use) => {
    const run = async () => {
      const request = indexedDB.open(kept("localStorage", name).key, 1);
      request.onupgradeneeded = () => create(request.result);
      const transaction = (await done(request)).transaction(stores, mode);
      request.result.close(); // It waits for the transaction.
      return (await Promise.all([use(...stores.map((store) => transaction.objectStore(store))), done(transaction)]))[0];
    };
    return (turn = turn.then(run, run));
  };
}
