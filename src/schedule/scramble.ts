/** Stands in for chance, so that one load is always scheduled in one way. It has 24 bits. */
export function scramble(number: number, draw: number): number {
  const mixed = Math.imul(number ^ Math.imul(draw, 0x9e3779b1), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 8;
}
