// When the package fails to load its own .wasm file, it rejects a promise that nobody can reach, which ends a Node
// process. So the file is loaded here, and the package is only handed an instance.
import type { LibarchiveWasm } from 'libarchive-wasm';
import { readLocation } from '../../io/read-location.js';

type Start = (settings: object) => Promise<LibarchiveWasm>;

/** By `wasmUrl`. One that failed is tried again. */
const modules = new Map<string | undefined, WebAssembly.Module>();

/** Where the package would look. It tells that only by asking, and a throw stops it before any harm. */
async function usualPlace(start: Start): Promise<string> {
  let place: string | undefined;
  const locateFile = (name: string, folder: string): never => {
    place = folder + name;
    throw new Error('Only the place was wanted.');
  };
  await start({ locateFile }).catch((error) => place ?? Promise.reject(error));
  return place!;
}

/** A new instance of the library. */
export async function loadWasm(wasmUrl: string | undefined): Promise<LibarchiveWasm> {
  const start = (await import('./peer.js')).libarchiveWasm as Start;
  if (!modules.has(wasmUrl))
    modules.set(wasmUrl, await WebAssembly.compile(await readLocation(wasmUrl ?? (await usualPlace(start)))));
  return new Promise((resolve, reject) => {
    const instantiateWasm = (
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance) => void,
    ): void => void WebAssembly.instantiate(modules.get(wasmUrl)!, imports).then(receive).catch(reject);
    // It would print each failure besides throwing it.
    start({ instantiateWasm, printErr: () => {} }).then(resolve, reject);
  });
}
