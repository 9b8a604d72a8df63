import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Step } from '../model/plan.js';
import { remembering } from '../model/remembering.js';
import type { ProvidedStep } from '../run/planProvider.js';
import type { Field } from '../salesforce/describe.js';
import type { RowSource } from '../source/rowSource.js';
import { asCell, PERSON_CONTACT_KEY, PERSON_SUFFIX, TEXT_TYPES } from './columns.js';
import { MOST_PARENTS_REMEMBERED } from './context.js';
import { hasPersons, type Layout } from './layout.js';
import { isSentBy, type Reference } from './references.js';
import type { MigrationScan } from './scan.js';
import { ACTIVATED_OBJECTS, DRAFT_SUFFIX, SOURCE_SUFFIX, STATUS_SUFFIX } from './statusSteps.js';

/** The first column of every step. It is not named Id, so that a target's Id is never taken for a source's. */
export const SOURCE_KEY = 'Source Id';

/** Standard prices go before the others. Steps on one object run in the order of the plan. */
const KINDS = ['-standard', '', '-person'];

/** Ctrl-C is heard only between turns of the event loop. */
const ROWS_IN_A_TURN = 5000;

type Row = { cells: string[]; target: string | null };
export type SourcedStep = { step: Step; source: RowSource };
type StepColumn = { header: string; target?: NonNullable<Step['columns']>[string]; cellOf(row: Row): string };

const SOURCE_ID: StepColumn = { header: SOURCE_KEY, target: null, cellOf: ({ cells }) => cells[0] };
const TARGET_ID: StepColumn = { header: 'Id', cellOf: ({ target }) => target ?? '' };

/** The ordinary steps that make a migration: for each object, an insert of new records and an update of known ones. */
export function stepsOf(scan: MigrationScan): SourcedStep[] {
  const { subset, layouts } = scan;
  const inUse = subset.all<{ step: string }>('SELECT DISTINCT step FROM record WHERE isCopied').map(({ step }) => step);
  const saves = [...layouts.known].flatMap(([object, layout]) =>
    ['', '-update']
      .flatMap((suffix) => KINDS.map((kind) => object + kind + suffix))
      .filter((name) => inUse.includes(name))
      .map((name) => stepOf(scan, layout, name)),
  );
  return [...statusSteps(scan, DRAFT_SUFFIX), ...saves, ...statusSteps(scan, STATUS_SUFFIX)];
}

export const asProvided = ({ step, source }: SourcedStep): ProvidedStep => ({
  step,
  open: async () => Promise.resolve(source),
  isRegular: true,
});

function statusSteps(scan: MigrationScan, suffix: string): SourcedStep[] {
  const condition = suffix === DRAFT_SUFFIX ? 'isReopened' : 'setsStatus';
  return ACTIVATED_OBJECTS.flatMap((object) => {
    const layout = scan.layouts.known.get(object);
    if (!layout?.status || scan.subset.ids(`object = ? AND ${condition}`, object).count === 0) return [];
    const { draft, of } = layout.status;
    const columns: StepColumn[] = [
      SOURCE_ID,
      TARGET_ID,
      { header: 'Status', cellOf: ({ cells }) => (suffix === DRAFT_SUFFIX ? draft : of(cells)) },
    ];
    const rows = (): Iterable<Row> => scan.subset.rows(`object = ? AND ${condition}`, object);
    return sourcedStep(scan, { name: object + suffix, object, operation: 'update' }, columns, rows);
  });
}

function stepOf(scan: MigrationScan, layout: Layout, name: string): SourcedStep {
  const isUpdate = name.endsWith('-update');
  const plain = (header: string, field: string, isText = false): StepColumn => {
    const place = layout.read.indexOf(field);
    return { header, cellOf: ({ cells }) => (isText ? asCell(cells[place]) : cells[place]) };
  };
  const columns: StepColumn[] = isUpdate ? [SOURCE_ID, TARGET_ID] : [SOURCE_ID];
  if (name === 'Account-person') columns.push({ ...plain(PERSON_CONTACT_KEY, 'PersonContactId'), target: null });
  // With this column, neither kind is missing the other's name.
  if (layout.target.name === 'Account' && hasPersons(layout.target))
    columns.push({ header: 'IsPersonAccount', cellOf: () => String(name.startsWith('Account-person')) });
  layout.copied.forEach((field, place) => {
    if (!isSentBy(name, field)) return;
    if (field.type === 'reference') columns.push(...lookupColumns(scan, layout, name, field, place + 1));
    else columns.push(plain(field.name, layout.read[place + 1], TEXT_TYPES.test(field.type)));
  });

  const constants = Object.fromEntries(
    layout.constants.filter(({ field }) => isSentBy(name, field)).map(({ field, value }) => [field.name, value]),
  );
  if (layout.status && !isUpdate) constants.Status = layout.status.draft;
  const rows = (): Iterable<Row> => scan.subset.rows('object = ? AND step = ?', layout.source.name, name);
  const operation = isUpdate ? 'update' : 'insert';
  return sourcedStep(scan, { name, object: layout.target.name, operation, constants }, columns, rows);
}

function sourcedStep(
  scan: MigrationScan,
  own: Pick<Step, 'name' | 'object' | 'operation' | 'constants'>,
  columns: StepColumn[],
  rows: () => Iterable<Row>,
): SourcedStep {
  // Old values that are not masked must not reach the disk.
  const holdsRealValues =
    own.name.endsWith('-update') &&
    scan.summary.objects.some((each) => each.object === own.object && each.mayHoldRealValues);
  const step: Step = {
    ...scan.template.tuning,
    ...own,
    file: `${own.object} in ${scan.summary.source.username}`,
    key: SOURCE_KEY,
    columns: Object.fromEntries(
      columns.flatMap(({ header, target }) => (target === undefined ? [] : [[header, target]])),
    ),
    decimalSeparator: '.',
    blankClears: true,
    verbatim: true,
    skipUnchanged: true,
    undo: holdsRealValues ? false : scan.template.undo,
  };
  const read: RowSource['read'] = async (onRow) => {
    let line = 1;
    for (const row of rows()) {
      const cells = columns.map((column) => column.cellOf(row));
      onRow(cells, ++line);
      if (line % ROWS_IN_A_TURN === 0) await nextTurn();
    }
  };
  return { step, source: { name: step.file, header: columns.map(({ header }) => header), read } };
}

/** One column for each way in which the step's rows name the parent. A row fills one of them at most. */
function lookupColumns(scan: MigrationScan, layout: Layout, step: string, field: Field, place: number): StepColumn[] {
  const references = scan.references
    .filter((count) => count.step === step && count.field === field.name)
    .map(({ reference }) => reference);
  const stepsFor = (way: Reference['way']): string[] => [
    ...new Set(references.flatMap((each) => (each.way === way && 'step' in each ? each.step : []))),
  ];
  const referenceTo = remembering(MOST_PARENTS_REMEMBERED, (id) => scan.rewrite(layout, field, id));
  const cellFor =
    (way: Reference['way']) =>
    ({ cells }: Row): string => {
      const reference = cells[place] === '' ? undefined : referenceTo(cells[place]);
      return reference?.way === way ? reference.value : '';
    };

  const ways = {
    target: { header: field.name },
    source: { header: field.name + SOURCE_SUFFIX, target: { field: field.name, from: stepsFor('source') } },
    // The steps are named twice, because two columns of one lookup must differ in them.
    person: {
      header: field.name + PERSON_SUFFIX,
      target: { field: field.name, from: stepsFor('person').flatMap((name) => [name, name]) },
    },
    name: { header: 'RecordType.DeveloperName' },
  };
  const used = (['target', 'source', 'person', 'name'] as const).filter((way) =>
    references.some((each) => each.way === way),
  );
  // It cannot be cleared, and the org fills it in where it is left out.
  if (used.length === 0 && field.name === 'BusinessHoursId' && !field.nillable) return [];
  return (used.length > 0 ? used : (['target'] as const)).map((way) => ({ ...ways[way], cellOf: cellFor(way) }));
}
