/** A copy to keep. A cell is a view of the text that it was cut from, and would hold all of that in memory. */
export const detached = (cell: string): string => ` ${cell}`.slice(1);
