// When the package fails to load its own .wasm file, it rejects a promise that nobody can reach, which ends a Node
// process. So the file is loaded here, and the package is only handed an instance.
import type { LibarchiveWasm } from 'libarchive-wasm';
import { disk } from '#disk';
import { absolutePath } from '../../io/disk/file-system.js';
import { isRemote } from '../../lib/paths/location.js';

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

async function compile(place: string): Promise<WebAssembly.Module> {
  if (!isRemote(place)) return WebAssembly.compile(disk.fs.readFileSync(absolutePath(place)));
  const response = await fetch(place);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** A new instance of the library. */
export async function loadWasm(wasmUrl: string | undefined): Promise<LibarchiveWasm> {
  const start = (await import('./peer.js')).libarchiveWasm as Start;
  if (!modules.has(wasmUrl)) modules.set(wasmUrl, await compile(wasmUrl ?? (await usualPlace(start))));
  return new Promise((resolve, reject) => {
    const instantiateWasm = (
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance) => void,
    ): void => void WebAssembly.instantiate(modules.get(wasmUrl)!, imports).then(receive).catch(reject);
    // It would print each failure besides throwing it.
    start({ instantiateWasm, printErr: () => {} }).then(resolve, reject);
  });
}
