/** FNV-1a, with a final mix so that Ids which differ in one character spread evenly. */
export function hashText(text: string, length = text.length, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let index = 0; index < length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return mixBits(hash);
}

/** Lets every bit of `hash` change every other. */
export function mixBits(hash: number): number {
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** For a second hash that is independent of the first. */
export const SECOND_SEED = 0x2545f491;
