import { fieldNamed, type Field } from '../../salesforce/describe.js';
import type { Binding } from '../columns/binding.js';
import { bindLayout } from '../columns/bindLayout.js';
import type { Layout } from '../columns/layout.js';
import type { Reader } from '../formulas/term.js';
import { Evidence } from '../values/readings.js';
import { addObjects, objectReader } from './objectFrom.js';
import type { Scan, Shaping } from './shaping.js';
import { refuseSwappedTables } from './swappedTables.js';

/**
 * Adds to the layout what only all the rows can tell: how the numbers and dates that formulas read are written, and
 * which objects a lookup's rows name. Gives the bindings that follow from it.
 */
export async function learnFromRows(shaping: Shaping, layout: Layout, scan: Scan): Promise<Binding[]> {
  const { table } = shaping;
  // The filter comes first, since the rows that it leaves out have no say in the rest.
  await learnFormats(shaping.filter?.readers ?? [], layout, scan);
  const informed = (await bindLayout(table, layout))[0].shaping as Shaping;
  const scanKept: Scan = async (visit) => scan((cells, line) => informed.keeps(cells) && visit(cells, line));
  await learnFormats(
    informed.formulas.flatMap(({ readers }) => readers),
    layout,
    scanKept,
  );
  const isCorrected = layout.keptFormats !== undefined;
  // Corrections may have replaced the only values that a table changed.
  if (!isCorrected) await refuseSwappedTables(informed, scanKept);

  for (const { field: name, objectFrom } of layout.fills) {
    if (!objectFrom) continue;
    const field = fieldNamed(table.object, name) as Field;
    const objectOf = objectReader(table, field, objectFrom);
    const names = new Set<string | undefined>();
    await scanKept((cells) => names.add(objectOf(cells)));
    await addObjects(table, field, objectFrom, new Set([...names].filter((each) => each !== undefined)));
  }
  return bindLayout(table, layout);
}

/** Where the values leave a format open, those with two readings fail. What is known stays, also for corrected rows. */
async function learnFormats(readers: Reader[], layout: Layout, scan: Scan): Promise<void> {
  const formats = (layout.formats ??= {});
  const open = readers
    .filter(({ key }) => !formats[key])
    .map((reader) => ({ reader, evidence: new Evidence(reader.formats) }));
  if (open.length === 0) return;
  await scan((cells) => {
    for (const { reader, evidence } of open) evidence.add(reader.readingsOf(cells) ?? [], '', 0);
  });
  for (const { reader, evidence } of open) {
    const verdict = evidence.verdict();
    if (verdict.kind === 'settled' && verdict.format) formats[reader.key] = verdict.format;
  }
}
