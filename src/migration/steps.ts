import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Step } from '../model/plan.js';
import type { Field } from '../salesforce/describe.js';
import type { RowSource } from '../source/rowSource.js';
import { asCell, PERSON_CONTACT_KEY, PERSON_SUFFIX } from './columns.js';
import { hasPersons, type Layout } from './layout.js';
import { isSentBy, type Reference } from './references.js';
import type { MigrationScan } from './scan.js';

/** The first column of every step. It is not named Id, so that a target's Id is never taken for a source's. */
const SOURCE_KEY = 'Source Id';

/** Standard prices go before the others. Steps on one object run in the order of the plan. */
const KINDS = ['-standard', '', '-person'];

/** Ctrl-C is heard only between turns of the event loop. */
const ROWS_IN_A_TURN = 5000;

type Row = { cells: string[]; target: string | null };
type StepColumn = { header: string; target?: NonNullable<Step['columns']>[string]; cellOf(row: Row): string };

/** The ordinary steps that make a migration: for each object, an insert of new records and an update of known ones. */
export function stepsOf(scan: MigrationScan): Array<{ step: Step; source: RowSource }> {
  const { subset, layouts } = scan;
  const inUse = subset.all<{ step: string }>('SELECT DISTINCT step FROM record WHERE isCopied').map(({ step }) => step);
  return [...layouts.known].flatMap(([object, layout]) =>
    ['', '-update']
      .flatMap((suffix) => KINDS.map((kind) => object + kind + suffix))
      .filter((name) => inUse.includes(name))
      .map((name) => stepOf(scan, layout, name)),
  );
}

function stepOf(scan: MigrationScan, layout: Layout, name: string): { step: Step; source: RowSource } {
  const isUpdate = name.endsWith('-update');
  const plain = (header: string, field = header): StepColumn => {
    const place = layout.read.indexOf(field);
    return { header, cellOf: ({ cells }) => asCell(cells[place]) };
  };
  const columns: StepColumn[] = [{ ...plain(SOURCE_KEY, 'Id'), target: null }];
  if (isUpdate) columns.push({ header: 'Id', cellOf: ({ target }) => target as string });
  if (name === 'Account-person') columns.push({ ...plain(PERSON_CONTACT_KEY, 'PersonContactId'), target: null });
  // This column keeps a person's fields from businesses, and the other way round.
  if (layout.target.name === 'Account' && hasPersons(layout.target))
    columns.push({ header: 'IsPersonAccount', cellOf: () => String(name.startsWith('Account-person')) });
  layout.copied.forEach((field, place) => {
    if (!isSentBy(name, field)) return;
    if (field.type === 'reference') columns.push(...lookupColumns(scan, layout, name, field, place + 1));
    else columns.push(plain(field.name, layout.read[place + 1]));
  });

  const constants = layout.constants.filter(({ field }) => isSentBy(name, field));
  const step: Step = {
    ...scan.template.tuning,
    name,
    object: layout.target.name,
    operation: isUpdate ? 'update' : 'insert',
    file: `${layout.source.name} in ${scan.summary.source.username}`,
    key: SOURCE_KEY,
    columns: Object.fromEntries(
      columns.flatMap(({ header, target }) => (target === undefined ? [] : [[header, target]])),
    ),
    constants: Object.fromEntries(constants.map(({ field, value }) => [field.name, value])),
    decimalSeparator: '.',
    blankClears: true,
    verbatim: true,
  };
  const read: RowSource['read'] = async (onRow) => {
    let line = 1;
    for (const row of scan.subset.rows('object = ? AND step = ?', layout.source.name, name)) {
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
  let last: { id: string; reference?: Reference } = { id: '' };
  const cellFor =
    (way: Reference['way']) =>
    ({ cells }: Row): string => {
      const id = cells[place];
      if (id !== last.id) last = { id, reference: id === '' ? undefined : scan.rewrite(layout, field, id) };
      return last.reference?.way === way ? last.reference.value : '';
    };

  const ways = {
    target: { header: field.name },
    source: { header: `${field.name} (source)`, target: { field: field.name, from: stepsFor('source') } },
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
  return (used.length > 0 ? used : (['target'] as const)).map((way) => ({ ...ways[way], cellOf: cellFor(way) }));
}
