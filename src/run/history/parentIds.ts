import type { RowFile } from '../../store/rowFile.js';
import type { RunStore } from '../../store/runStore.js';

type Kept = { file: RowFile; fields: string[]; first: number };

/** The Ids that a step's rows were last sent with, in the lookups that the run resolved by a query. */
export class ParentIds {
  private readonly files: Kept[] = [];
  /** For each field and row, an entry. They are numbered from 1 through all the step's files. */
  private readonly entries = new Map<string, Uint32Array>();

  public static async of(store: RunStore, step: number): Promise<ParentIds> {
    const ids = new ParentIds();
    const { length } = store.outcomes(step).byRow;
    let first = 1;
    for (const kept of store.parentIds.filter((each) => each.step === step)) {
      const { fields } = kept;
      const file = store.rowFile(kept);
      ids.files.push({ file, fields, first });
      const entries = fields.map((field) => ids.entries.get(field) ?? new Uint32Array(length));
      fields.forEach((field, at) => ids.entries.set(field, entries[at]));
      await file.scan((cells, place, row) => {
        // A lookup that waits for the second pass is blank in the first.
        for (let at = 0; at < fields.length; at++) if (cells[at + 1] !== '') entries[at][row] = first + place;
      });
      first += kept.count;
    }
    return ids;
  }

  public has(field: string, row: number): boolean {
    return Boolean(this.entries.get(field)?.[row]);
  }

  public get(field: string, row: number): string | undefined {
    const entry = this.entries.get(field)?.[row];
    if (!entry) return undefined;
    const { file, fields, first } = this.files.findLast((each) => each.first <= entry) as Kept;
    return file.at(entry - first).cells[fields.indexOf(field) + 1];
  }
}
