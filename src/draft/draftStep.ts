import { isValue } from '../mapping/matchKey.js';
import type { Field, ObjectDescribe } from '../salesforce/describe.js';
import type { CsvFile } from '../source/csvFile.js';
import type { StepDraft } from '../model/plan.js';
import { messages } from './messages.js';

const SAMPLE_ROWS = 1000;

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
  fault?: string;
};

/** A file on its way to becoming a step. */
export class DraftStep {
  public readonly inferences: Array<Omit<Inference, 'step'>> = [];

  public constructor(
    public readonly step: StepDraft,
    public readonly object: ObjectDescribe,
    public readonly file: CsvFile,
    public readonly columns: DraftColumn[],
  ) {}

  public get name(): string {
    return this.step.name ?? this.step.object;
  }

  /** Takes `settings` into the step, and keeps the message that says why. */
  public infer(settings: Partial<StepDraft>, key: string, ...tokens: string[]): void {
    const columns = { ...this.step.columns, ...settings.columns };
    Object.assign(this.step, settings, Object.keys(columns).length > 0 && { columns });
    this.inferences.push({ text: messages.getMessage(key, tokens), needsLook: key.startsWith('look.') });
  }
}

export async function sampleColumns(file: CsvFile): Promise<DraftColumn[]> {
  const rows: string[][] = [];
  const enough = new Error();
  await file
    .read((cells) => {
      if (rows.push(cells) === SAMPLE_ROWS) throw enough;
    })
    .catch((error: unknown) => {
      if (error !== enough) throw error;
    });
  return file.header.map((name, place) => ({ name, place, values: rows.map((cells) => cells[place].trim()) }));
}

export const isFilled = ({ values }: DraftColumn): boolean => values.every(isValue);

/** Only letters and digits, without the suffix of a custom name. */
export const bare = (name: string): string => name.toLowerCase().replace(/__[cr]\b|[^\p{L}\p{N}]/gu, '');
