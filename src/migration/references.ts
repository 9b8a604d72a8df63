import { PERSON_FIELD } from '../mapping/columns/conditionalColumns.js';
import type { Field } from '../salesforce/describe.js';
import type { Subset } from '../store/subset.js';
import type { MigrationContext } from './context.js';
import { hasPersons, type Layout } from './layout.js';
import { messages } from './messages.js';
import type { SetupRecordMatches } from './setupRecords.js';
import { MATCHED_OBJECTS } from './template.js';

/** How a lookup's value reaches the target. */
export type Reference =
  /** The target has the record. */
  | { way: 'target'; value: string; isDefault?: boolean; replaces?: { owner: string; reason: 'missing' | 'inactive' } }
  /** A step of this run makes the record, or the person account that brings it. */
  | { way: 'source' | 'person'; value: string; step: string }
  /** A record type that the target lacks. Its rows fail, and a retry finds it once it is deployed. */
  | { way: 'name'; value: string }
  | { way: 'empty'; value: '' };

export type Rewriter = (layout: Layout, field: Field, id: string) => Reference;

/** So many rows of a step have lookups that all reach the target like this one. */
export type ReferenceCount = { step: string; object: string; field: string; reference: Reference; records: number };

const EMPTY = { way: 'empty', value: '' } as const;

/** Gives each record that is copied its step. A person's contact gets that of its account, if the account is new. */
export function assignSteps(subset: Subset): void {
  subset.run("UPDATE record SET step = object || kind || iif(target IS NULL, '', '-update') WHERE isCopied");
  subset.run(`UPDATE record SET step = owner.step FROM person JOIN record owner ON owner.id = account
    WHERE record.id = contact AND owner.target IS NULL`);
}

export function rewriterFor(subset: Subset, { of, fallbackOwner }: SetupRecordMatches): Rewriter {
  return (layout, field, id) => {
    const match = of.get(id);
    const isOwner = field.name === 'OwnerId';
    if (match?.target && !(isOwner && match.isInactive))
      return { way: 'target', value: match.target, isDefault: match.isDefault };
    if (isOwner || (id.startsWith('005') && !field.nillable)) {
      const reason = match?.target ? 'inactive' : 'missing';
      return { way: 'target', value: fallbackOwner.id, replaces: { owner: match?.name ?? id, reason } };
    }
    if (match && field.name === 'RecordTypeId') {
      if (match.isPersonType && !hasPersons(layout.target)) return EMPTY;
      // A business type of the same name must not stand in.
      const name = match.isPersonType ? messages.getMessage('note.personType', [match.name]) : match.name;
      return { way: 'name', value: name };
    }

    const record = subset.find(id);
    if (record?.target) return { way: 'target', value: record.target };
    return record?.step ? { way: record.isCopied ? 'source' : 'person', value: id, step: record.step } : EMPTY;
  };
}

/** The fields that a step sends: an update has no create-only ones, and a person or a business none of the other's. */
export function isSentBy(step: string, { name, updateable }: Field): boolean {
  if (!updateable && step.endsWith('-update')) return false;
  if (step.startsWith('Account-person')) return name !== 'Name' && name !== 'ParentId';
  return !/^Account(-update)?$/.test(step) || !PERSON_FIELD.test(name);
}

/** Rewrites one lookup of each kind, and counts the rest. */
export function countReferences({ subset, layouts }: MigrationContext, rewrite: Rewriter): ReferenceCount[] {
  // GROUP BY would sort every link first.
  subset.run(
    `INSERT INTO tally SELECT
       concat_ws('/', child.step, field, parent.step, parent.isCopied, parent.target IS NULL,
         iif(parent.object IN (SELECT value FROM json_each(?)), parent.id, '')),
       child.step, child.object, field, parent.id, 1
     FROM link CROSS JOIN record child ON child.seq = link.child CROSS JOIN record parent ON parent.id = link.parent
     WHERE child.isCopied AND field <> '' ON CONFLICT DO UPDATE SET records = records + 1`,
    JSON.stringify(MATCHED_OBJECTS),
  );
  const kinds = subset.all<Omit<ReferenceCount, 'reference'> & { example: string }>(
    'SELECT step, object, field, example, records FROM tally ORDER BY kind',
  );
  return kinds.flatMap(({ example, ...kind }) => {
    const layout = layouts.known.get(kind.object) as Layout;
    const field = layout.copied[layout.read.indexOf(kind.field) - 1];
    return isSentBy(kind.step, field) ? { ...kind, field: field.name, reference: rewrite(layout, field, example) } : [];
  });
}
