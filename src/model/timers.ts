/** About 24 days. A longer timer would go off at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
