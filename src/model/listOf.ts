/** For a list that is made for each row. Unlike a literal's, V8 never takes these for long-lived; `Array.of` is slow. */
export const listOf = <T>(...items: T[]): T[] => items;
