/** What `make` gives for 1 to `count`. */
export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at + 1));

export const csv = (header, count, lineOf) => [header, ...times(count, lineOf), ''].join('\n');
