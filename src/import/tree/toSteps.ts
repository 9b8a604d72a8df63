import { mkdirSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { inferColumns } from '../../draft/inferColumns.js';
import { CLEAR } from '../../mapping/columns/binding.js';
import { CLEAR_AS_TEXT } from '../../mapping/values/clearAsText.js';
import type { StepDraft } from '../../model/plan.js';
import { fieldNamed } from '../../salesforce/describe.js';
import { writeOutputs } from '../../store/outputSet.js';
import type { Conversion, ConvertedSteps } from '../conversion.js';
import { type FlatTable, REFERENCE, TreeReader } from './readTree.js';

/**
 * An insert for each object of each file of a tree `plan`, or of the one file that is being converted. A step reads flat
 * rows, so those are written to a folder beside the new plan.
 */
export async function stepsOfTree(plan: unknown[] | undefined, conversion: Conversion): Promise<ConvertedSteps> {
  const reader = new TreeReader(conversion);
  await (plan ? reader.readPlan(plan) : reader.readFile(resolve(conversion.path)));
  const { tables, tableOf } = reader;
  const { state, path, confirm } = conversion.given.target;
  const { dir, name: stem } = parse(resolve(path));
  const folder = join(dir, `${stem}-data`);
  const fileOf = ({ name }: FlatTable): string => join(folder, `${name}.json`);
  for (const { file } of tables) if (parse(file).dir === folder) conversion.refuse(file, 'inTheWay');
  conversion.stopIfRefused();
  if (tables.length === 0) throw conversion.nothingToLoad();

  tables.forEach(giveSomeColumn);
  mkdirSync(folder, { recursive: true });
  await writeOutputs(
    state,
    (open) => {
      for (const table of tables)
        open(fileOf(table), { flag: '--plan' }).write(
          `[\n${table.rows.map((row) => JSON.stringify(row, keepText)).join(',\n')}\n]\n`,
        );
    },
    confirm,
  );

  const steps = [];
  for (const table of tables) {
    const { name, object } = table;
    const step: StepDraft = {
      ...(name !== object.name && { name }),
      object: object.name,
      file: fileOf(table),
      operation: 'insert',
      key: REFERENCE,
      columns: { [REFERENCE]: null, ...linksOf(table, tableOf, conversion) },
      decimalSeparator: '.',
      verbatim: true,
    };
    const draft = await conversion.open(step, object);
    await inferColumns(draft);
    steps.push(draft);
  }
  conversion.tell(undefined, 'tree.copied', folder);
  for (const key of ['tree.alone', 'insertAgain']) conversion.tell(undefined, key);
  return { draft: { steps, stubs: [], warnings: [], isOneFile: false } };
}

/** In a tree file #N/A is text, and only null is null. */
const keepText = (_: string, value: unknown): unknown =>
  typeof value === 'string' && value.trim() === CLEAR ? CLEAR_AS_TEXT : value;

/** Records may have no fields at all, but a job needs a column. A blank one leaves its field to the org. */
function giveSomeColumn({ object, rows }: FlatTable): void {
  const field = object.fields.find(({ createable }) => createable);
  if (field && rows.every((row) => Object.keys(row).length === 1)) rows[0][field.name] = '';
}

/** Each lookup takes its parents from every step that holds one of its references. */
function linksOf(
  { name, object, rows }: FlatTable,
  tableOf: Map<string, FlatTable>,
  conversion: Conversion,
): StepDraft['columns'] {
  const links: StepDraft['columns'] = {};
  for (const column of new Set(rows.flatMap((row) => Object.keys(row)))) {
    const field = fieldNamed(object, column);
    const from = [...new Set(rows.flatMap((row) => tableOf.get(row[column] as string)?.name ?? []))];
    if (!field || from.length === 0) continue;
    if (field.type === 'reference') links[column] = { field: column, from: from.length > 1 ? from : from[0] };
    else conversion.tell(name, 'look.referenceInText', column);
  }
  return links;
}
