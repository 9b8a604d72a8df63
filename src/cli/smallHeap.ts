import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const MEGABYTE = 2 ** 20;
const YOUNG_BYTES = 16 * MEGABYTE;
/** Below this, giving memory back is not worth a pause. */
const HARMLESS_BYTES = 260 * MEGABYTE;
const TOLERATED_GROWTH = 1.08;
const LOOK_EVERY_MS = 100;

/**
 * For work that streams rows. On a computer with much memory V8 lets garbage pile up, to 128 MB in its young generation
 * alone, and a plugin cannot choose the options that Node starts with.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=30 --expose-gc');
  // The HTTP parser is WebAssembly. Optimising it takes 15 MB and gains nothing on so few requests.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  const collect = runInNewContext('gc') as (options: object) => void;

  let tolerated = HARMLESS_BYTES;
  const steer = (): void => {
    const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space')?.space_size ?? 0;
    setFlagsFromString(`--semi-space-growth-factor=${young < YOUNG_BYTES ? 2 : 1}`);
    if (young <= YOUNG_BYTES * 2 && process.memoryUsage.rss() <= tolerated) return;
    // Only this kind of collection gives pages back to the system.
    collect({ type: 'major', execution: 'sync', flavor: 'last-resort' });
    tolerated = Math.max(process.memoryUsage.rss() * TOLERATED_GROWTH, HARMLESS_BYTES);
  };
  steer();
  setInterval(steer, LOOK_EVERY_MS).unref();
}
