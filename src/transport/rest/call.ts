import { type Field, fieldNamed, type OrgSchema } from '../../salesforce/describe.js';
import type { BatchColumn } from '../jsonRecord.js';
import type { BatchResults, LineResult, LoadSpec } from '../transport.js';

/** Salesforce's limit. */
export const ROWS_IN_A_CALL = 200;
/** A Developer org allows five long requests at once, and any org ten long transactions, for all its users together. */
export const CALLS_AT_ONCE = 4;

/** One request to sObject Collections, as the journal keeps it. */
export type Call = Pick<LoadSpec, 'object' | 'operation' | 'externalId' | 'assignmentRuleId' | 'allowsDuplicates'> & {
  username: string;
  /** If it landed late, it could overwrite what the run has written to the same records since. */
  isWrittenAgain: boolean;
  /** As a Bulk batch spells it. */
  header: string[];
  lines: string[][];
};

/** What became of a call's lines. `orgTime` is when it had ended, by the org's clock. */
export type Answer = Omit<BatchResults, 'lines'> & { lines: LineResult[]; orgTime?: number };

/**
 * The journal's mark of a call that may have reached the org at `since`, by its clock, and again at `repeatedAt`. Nobody
 * can fetch its answer again, so that is kept too.
 */
export type Mark = { since: number; repeatedAt?: number; answer?: Answer };

export const finalAnswer = (lines: Answer['lines'], orgTime?: number): Answer => ({
  lines,
  orgTime,
  unknownError: '',
  isProvisional: false,
  mayRepeat: false,
});

/** Reads a header, in which a parent is named as `Account.Ext__c`, or as `Contact:Who.Ext__c` where it needs its object. */
export async function columnsOf(schema: OrgSchema, { object, header }: Call): Promise<BatchColumn[]> {
  const described = await schema.describe(object);
  const columnOf = async (name: string): Promise<BatchColumn> => {
    const [, type, relationship, key] = /^(?:(\w+):)?(\w+)\.(\w+)$/.exec(name) ?? [];
    if (!key) return { field: fieldNamed(described, name) as Field };
    const field = described.fields.find(({ relationshipName }) => relationshipName === relationship) as Field;
    const parent = await schema.describe(type ?? field.referenceTo[0]);
    return { field, byExternalId: { object: parent, by: fieldNamed(parent, key) as Field } };
  };
  return Promise.all(header.map(columnOf));
}
