import { refusalOf } from '../analysis/refusal.js';
import type { ColumnFault } from '../mapping/columns/columnFaults.js';
import { columnIndex } from '../mapping/columns/mapping.js';
import { isValue } from '../mapping/matchKey.js';
import type { StepDraft } from '../model/plan.js';
import { quoted } from '../model/quoted.js';
import { type Field, isPolymorphic, type ObjectDescribe } from '../salesforce/describe.js';
import type { DataFile } from '../source/openFile.js';
import { shownText } from '../source/typedCell.js';
import { messages } from './messages.js';

const SAMPLE_ROWS = 1000;
export const MOST_NAMED = 20;

/** Something that the draft says although nobody stated it. `needsLook` marks data that will not load as it stands. */
export type Inference = { step: string; text: string; needsLook: boolean };

export type DraftColumn = {
  name: string;
  place: number;
  /** Those of the first rows, trimmed. */
  values: string[];
  /** The field that it fills, and what a plan calls that: the field, or a path such as Account.Name. */
  field?: Field;
  target?: string;
  /** Why it fills none. */
  fault?: ColumnFault;
};

/** A file on its way to becoming a step. */
export class DraftStep {
  public readonly inferences: Array<Omit<Inference, 'step'>> = [];

  public constructor(
    public readonly step: StepDraft,
    public readonly object: ObjectDescribe,
    public readonly file: DataFile,
    public readonly columns: DraftColumn[],
  ) {
    // What is stated may be shared with other steps, and spelled otherwise than in this file's header.
    const stated = Object.entries(step.columns ?? {});
    delete step.columns;
    for (const [name, target] of stated) this.state({ [file.header[columnIndex(file.header, name)] ?? name]: target });
  }

  public get name(): string {
    return this.step.name ?? this.step.object;
  }

  public state(columns: NonNullable<StepDraft['columns']>): void {
    // With no prototype, a column may be named __proto__.
    Object.assign((this.step.columns ??= Object.create(null) as typeof columns), columns);
  }

  /** Takes `settings` into the step, and keeps the message that says why. */
  public infer({ columns, ...settings }: Partial<StepDraft>, key: string, ...tokens: string[]): void {
    Object.assign(this.step, settings);
    if (columns) this.state(columns);
    this.inferences.push({ text: messages.getMessage(key, tokens), needsLook: key.startsWith('look.') });
  }

  /** Reads the file as far as it is sound. The check of the whole draft reports a fault in it. */
  public async read(onRow: (cells: string[]) => void): Promise<void> {
    await refusalOf(async () => this.file.read((cells) => onRow(cells.map(shownText))));
  }

  /** Leaves something for the user to settle. The plan does not run until they have. */
  public mark(key: string, ...tokens: string[]): void {
    (this.step.todo ??= []).push(messages.getMessage(key, tokens));
  }
}

export async function sampleColumns(file: DataFile): Promise<DraftColumn[]> {
  const rows: string[][] = [];
  const enough = new Error();
  await file
    .read((cells) => {
      if (rows.push(cells) === SAMPLE_ROWS) throw enough;
    })
    .catch((error: unknown) => {
      if (error !== enough) throw error;
    });
  return file.header.map((name, place) => ({
    name,
    place,
    values: rows.map((cells) => shownText(cells[place]).trim()),
  }));
}

export const isFilled = ({ values }: DraftColumn): boolean => values.every(isValue);

/** Only letters and digits, without the suffix of a custom name. */
export const bare = (name: string): string => name.toLowerCase().replace(/__[cr]\b|[^\p{L}\p{N}]/gu, '');

export const isStated = ({ step }: DraftStep, { name }: DraftColumn): boolean =>
  Object.hasOwn(step.columns ?? {}, name);

export const skipping = (names: string[]): Record<string, null> =>
  Object.fromEntries(names.map((name) => [name, null]));

/** As in Account.Name, or Lead:Who.Email where the lookup can point at several objects. */
export const lookupPath = (field: Field, parent: string, by: string): string =>
  `${isPolymorphic(field) ? `${parent}:` : ''}${field.relationshipName}.${by}`;

export function listed(names: string[]): string {
  const shown = names.slice(0, MOST_NAMED).map(quoted).join(', ');
  return names.length > MOST_NAMED ? messages.getMessage('info.andMore', [shown, names.length - MOST_NAMED]) : shown;
}
