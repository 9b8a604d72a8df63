import { standIn } from '../analysis/standIns.js';
import { SKIPPED } from '../model/outcome.js';
import { isDelete } from '../model/plan.js';
import { count } from '../model/text.js';
import type { StartListing } from '../results/listing.js';
import { keyTextFor } from '../rows/current/currentValues.js';
import { recordKeysOf } from '../rows/current/recordKeys.js';
import { KeyIndex } from '../rows/keyIndex.js';
import { findParents } from '../rows/references/findParents.js';
import { mainPass } from '../rows/rounds/pass.js';
import { scopeOf } from '../rows/rounds/roundStage.js';
import type { StepRows } from '../rows/stepRows.js';
import { withArchived } from '../salesforce/archived.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { streamQuery } from '../salesforce/query/streamQuery.js';
import { messages } from './messages.js';

/** The keys in a step's file, whatever becomes of its rows. */
type FileKeys = { rows: StepRows; names: string[]; has(key: string[]): boolean };

type Absence = { org: ConnectedOrg; warnings: string[]; list?: StartListing };

/** As in a result file, they keep the list from being loaded into another org, such as a sandbox's production. */
const ORIGIN_COLUMNS = ['sf__Line', 'sf__Id', 'sf__Run', 'sf__OrgId'];

/** The records that a delete lacks are those to keep, and those that a condition lacks were never in a file. */
const isKeyed = ({ identity, step }: StepRows): boolean => !!identity && !isDelete(step.operation) && !step.where;

/** Counts and lists, for each step with a key, the records that have such a key and that no step on their object names. */
export async function findAbsent(steps: StepRows[], absence: Absence): Promise<Map<number, number>> {
  if (!steps.some(isKeyed)) throw messages.createError('error.absentNeedsKey', [], [], 2);
  const counts = new Map<number, number>();
  for (const sameObject of Map.groupBy(steps.filter(isKeyed), ({ object }) => object.name).values()) {
    const files: FileKeys[] = [];
    for (const rows of sameObject) files.push(await keysOf(rows, absence));
    (await absentFrom(files, absence)).forEach((absent, place) => counts.set(sameObject[place].index, absent));
  }
  return counts;
}

async function keysOf(rows: StepRows, { org, warnings }: Absence): Promise<FileKeys> {
  const pass = { ...mainPass(rows), columns: rows.match?.flat() ?? [] };
  const everyRow = {
    firstRows: new Uint32Array(rows.count).map((_, row) => row),
    repeats: new Map(),
    isCut: () => false,
  };
  const scope = scopeOf(pass, everyRow, org, () => true);
  const keys = recordKeysOf(pass, await findParents(scope, standIn));
  // Only hashes are held. One that misleads can spare a record, but never list one.
  const [index, textOf] = [new KeyIndex(rows.count, () => ''), keyTextFor(keys.by)];
  let keyless = 0;
  await rows.file.scan((cells, row, line) => {
    const key = keys.of(cells, row);
    if (Array.isArray(key)) return index.add(textOf(key), row, false);
    const column = key?.column ?? rows.identity;
    const cell = key?.cell ?? column?.valueOf(cells, row);
    if (typeof cell === 'object' && !(rows.outcomes.byRow[row] & SKIPPED))
      throw messages.createError('error.absentBadKey', [rows.step.name, line, column?.column, cell.reason]);
    // A row that is left out is never mended, so its key counts as it is written.
    if (typeof cell === 'object' && keys.by.length === 1) index.add(textOf([column?.read(cells) ?? '']), row, false);
    keyless++;
  });
  if (keyless > 0) warnings.push(messages.getMessage('warning.keylessRows', [rows.step.name, count(keyless)]));
  return { rows, names: keys.by.map(({ name }) => name), has: (key) => index.last(textOf(key), false) >= 0 };
}

/** A record is listed once, under the first step whose key it has. */
async function absentFrom(files: FileKeys[], { org, warnings, list }: Absence): Promise<number[]> {
  const { object } = files[0].rows;
  const label = object.fields.filter(({ nameField }) => nameField).map(({ name }) => name);
  const fields = [...new Set(['Id', ...files.flatMap(({ names }) => names), ...label])];
  const places = files.map(({ names }) => names.map((name) => fields.indexOf(name)));
  const header = [...fields, ...ORIGIN_COLUMNS];
  const tallies = files.map(({ rows }) => ({ keyed: 0, absent: 0, add: list?.(rows.step.name, 'absent', header) }));

  const { where, allRows } = withArchived(object.name);
  const selection = { object: object.name, fields, clauses: where ? `WHERE ${where}` : '', allRows };
  await streamQuery(org, selection, (record) => {
    const keys = places.map((own) => own.map((place) => record[place]));
    const tally = tallies.find((_, place) => isKey(keys[place]));
    if (!tally) return;
    tally.keyed++;
    if (files.some((file, place) => isKey(keys[place]) && file.has(keys[place]))) return;
    tally.absent++;
    tally.add?.([...record, '', record[0], 'diff', org.client.session.orgId]);
  });

  return tallies.map(({ keyed, absent }, place) => {
    const tokens = [files[place].rows.step.name, count(absent), count(keyed)];
    if (absent * 2 > keyed) warnings.push(messages.getMessage('warning.mostAbsent', tokens));
    return absent;
  });
}

const isKey = (values: string[]): boolean => values.some((value) => value !== '');
