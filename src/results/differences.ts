import { shortened } from '../model/text.js';
import type { Column } from '../rows/stepRows.js';
import type { StartListing } from './listing.js';

/** One value in which the org and a row differ. An empty text is a blank. */
export type Difference = { line: number; id: string; org: string; file: string };

/** The row fills a blank field, gives it another value, or empties it. */
export type FieldChange = 'set' | 'changed' | 'cleared';

export type FieldDifferences = Record<FieldChange, number> & { field: string; examples: Difference[] };

/** A difference that is about the whole record. */
type RecordChange = 'created' | 'deleted' | 'failed' | 'missing' | 'present';

/** Shown for what the org holds in a masked field, which may be the real value. */
const HIDDEN = '(hidden)';

const COLUMNS = ['sf__Line', 'sf__Id', 'sf__Change', 'sf__Field', 'sf__Org', 'sf__File'];
const MOST_EXAMPLES = 3;
const LONGEST_EXAMPLE = 200;

/** Counts a step's differences by field, and lists each of them. */
export class Differences {
  private readonly byField = new Map<string, FieldDifferences>();
  private readonly list?: (cells: string[]) => void;
  private readonly masked: Set<string>;

  /** `columns` are all that may have written to the step's records. */
  public constructor(step: string, columns: Column[], start?: StartListing) {
    this.list = start?.(step, 'diff', COLUMNS);
    this.masked = new Set(columns.flatMap(({ isMasked, field }) => (isMasked ? field.name : [])));
  }

  public of(field: string): FieldDifferences {
    let found = this.byField.get(field);
    if (!found) this.byField.set(field, (found = { field, set: 0, changed: 0, cleared: 0, examples: [] }));
    return found;
  }

  public inField(field: string, { line, id, org: stored, file }: Difference): void {
    const org = stored !== '' && this.masked.has(field) ? HIDDEN : stored;
    const change = org === '' ? 'set' : file === '' ? 'cleared' : 'changed';
    const found = this.of(field);
    // The first of each kind is always shown, so that one cleared value is not hidden by many changed ones.
    if (found[change]++ === 0 || found.examples.length < MOST_EXAMPLES)
      found.examples.push({ line, id, org: shortened(org, LONGEST_EXAMPLE), file: shortened(file, LONGEST_EXAMPLE) });
    this.list?.([String(line), id, change, field, org, file]);
  }

  public inRecord(change: RecordChange, line: number, id = '', detail = ''): void {
    this.list?.([String(line), id, change, '', '', detail]);
  }
}
