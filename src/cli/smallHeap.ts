import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const YOUNG_BYTES = 16 * 2 ** 20;
const LOOK_EVERY_MS = 100;

const letYoungGrow = (mayGrow: boolean): void => setFlagsFromString(`--semi-space-growth-factor=${mayGrow ? 2 : 1}`);

function steerYoungGeneration(): void {
  const size = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space')?.space_size ?? 0;
  letYoungGrow(size < YOUNG_BYTES);
  if (size <= YOUNG_BYTES * 2) return;
  // Only this kind of collection makes it shrink.
  setFlagsFromString('--expose-gc');
  runInNewContext("gc({ type: 'major', execution: 'sync', flavor: 'last-resort' })");
}

/**
 * For work that streams rows. On a computer with much memory V8 lets garbage pile up, to 128 MB in its young generation
 * alone, and a plugin cannot choose the options that Node starts with.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=30');
  // The HTTP parser is WebAssembly. Optimising it takes 15 MB and gains nothing on so few requests.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  steerYoungGeneration();
  setInterval(steerYoungGeneration, LOOK_EVERY_MS).unref();
}
