import { type Binding, CLEAR } from '../columns/binding.js';

/** The Bulk API takes a bare #N/A for null. With a space it is text, and the org trims it. */
export const CLEAR_AS_TEXT = ` ${CLEAR}`;

/** In any other column, a space before #N/A is taken for padding. */
export const isClearAsText = (cell: string, { isVerbatim, layout }: Binding): boolean =>
  cell === CLEAR_AS_TEXT && isVerbatim === true && !layout?.isLegacy;
