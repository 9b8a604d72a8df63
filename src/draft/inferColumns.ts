import { ColumnFault } from '../mapping/columns/columnFaults.js';
import { personFlagPlace } from '../mapping/columns/conditionalColumns.js';
import { isWritable, lookupNamed, matchColumn } from '../mapping/columns/matchColumn.js';
import { resolveTarget } from '../mapping/columns/resolveTarget.js';
import { isValue } from '../mapping/matchKey.js';
import { isDelete } from '../model/plan.js';
import { quoted } from '../model/quoted.js';
import { type Field, isRequired, type ObjectDescribe, type OrgSchema, sameName } from '../salesforce/describe.js';
import { RESULT_ID } from '../source/csvFile.js';
import { type DraftColumn, type DraftStep, isStated, listed, lookupPath, MOST_NAMED, skipping } from './draftStep.js';
import { settleRivalColumns } from './rivalColumns.js';

/** Finds each column's field as a run would. */
export async function matchColumns({ columns, object }: DraftStep, schema: OrgSchema): Promise<void> {
  for (const column of columns) {
    const match = await resolveTarget(column.name, object, schema);
    if (match instanceof ColumnFault) {
      column.fault = match;
      continue;
    }
    const { field, lookup } = match;
    column.field = field;
    column.target = lookup ? lookupPath(field, lookup.object.name, lookup.by.name) : field.name;
  }
}

/** Writes down the columns that match only by label, and skips those that would stop a run. */
export async function inferColumns(draft: DraftStep): Promise<void> {
  const { step, columns, object, file } = draft;
  const operation = step.operation ?? (step.externalId ? 'upsert' : 'insert');
  if (isDelete(operation) || step.mapping) return;
  const personFlag = personFlagPlace(file.header, object);
  const otherUses = [step.key, step.idColumn, RESULT_ID, ...(step.lockOn ?? [])];
  const keys = fieldsCalled([step.matchOn ?? step.externalId ?? []].flat(), object);
  const open = columns.filter(
    (column) => column.place !== personFlag && column.field?.type !== 'id' && !isStated(draft, column),
  );
  const {
    unmatched = [],
    readOnly = [],
    loaded = [],
  } = Object.groupBy(open, ({ field }) => {
    if (!field) return 'unmatched';
    return isWritable(field, operation) || keys.includes(field) ? 'loaded' : 'readOnly';
  });

  const linked = columns.filter((column) => isStated(draft, column) && step.columns?.[column.name]);
  await settleRivalColumns(draft, [...loaded, ...linked]);
  for (const { name, target = '' } of loaded.filter((column) => !isStated(draft, column))) {
    if (!sameName(name.replace(/^\w+:(?=\w+\.)/, ''), target.replace(/^\w+:/, '')))
      draft.infer({ columns: { [name]: target } }, 'column.mapped', quoted(name), target);
  }
  skipUnmatched(
    draft,
    unmatched.filter(({ name }) => !otherUses.some((use) => sameName(use ?? '', name))),
  );
  skipAll(draft, readOnly, 'column.readOnly');
  if (operation === 'insert' && unmatched.length > 0) markUnfilled(draft);
}

const fieldsCalled = (names: string[], object: ObjectDescribe): Field[] =>
  names.flatMap((name) => matchColumn(name, object).map(({ field }) => field));

function skipAll(draft: DraftStep, columns: DraftColumn[], key: string): void {
  const names = columns.map(({ name }) => name);
  if (names.length > 0) draft.infer({ columns: skipping(names) }, key, listed(names));
}

/** SFDMU joins fields into a key named as in $$Name$Email, and names a parent by it as in Account.$$Name$Site. */
function skipUnmatched(draft: DraftStep, columns: DraftColumn[]): void {
  const { joined = [], others = [] } = Object.groupBy(columns, ({ name }) =>
    name.startsWith('$$') ? 'joined' : 'others',
  );
  skipAll(draft, joined, 'column.joinedKey');
  for (const { name, fault } of others.slice(0, MOST_NAMED))
    draft.infer({ columns: skipping([name]) }, 'look.skipped', quoted(name), fault?.reason ?? '');
  skipAll(draft, others.slice(MOST_NAMED), 'look.skippedToo');

  const lost = others.filter(({ name, values }) => {
    const [, relationship] = /^(\w+)\.\$\$/.exec(name) ?? [];
    const lookup = relationship && lookupNamed(draft.object, relationship);
    return lookup && values.some(isValue) && !isFilledBySomeColumn(draft, lookup);
  });
  if (lost.length > 0) draft.mark('todo.joinedLookup', listed(lost.map(({ name }) => name)));
}

const isFilledBySomeColumn = ({ columns }: DraftStep, field: Field): boolean =>
  columns.some((column) => column.field === field);

/** A file with an old system's headers has its values in columns that only the user can place. */
function markUnfilled(draft: DraftStep): void {
  const set = fieldsCalled(Object.keys(draft.step.constants ?? {}), draft.object);
  const missing = draft.object.fields.filter(
    (field) => isRequired(field) && !set.includes(field) && !isFilledBySomeColumn(draft, field),
  );
  if (missing.length > 0) draft.mark('todo.required', missing.map(({ name }) => name).join(', '));
}
