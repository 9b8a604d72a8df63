import { keyOfId } from '../../locks/keys.js';
import { rowsWhere } from '../../model/counting.js';
import { unlessRefused } from '../../model/errors.js';
import type { ConnectedOrg } from '../../salesforce/connect.js';
import { type Field, fieldNamed } from '../../salesforce/describe.js';
import { fetchRecords } from '../../salesforce/query/fetchRecords.js';
import { type Finding, finding, listed, MOST_LISTED, say } from '../finding.js';
import type { Lookup, Target } from '../lookups.js';
import type { StepPreview } from '../preview.js';
import { idsByObject } from '../recordNames.js';

/** Parents given by Id that the org does not have. A run leaves these for the org to refuse. */
export async function unknownIdFindings(
  org: ConnectedOrg,
  { rows, round }: StepPreview,
  { field, named }: Lookup,
  targets: Target[],
): Promise<Finding[]> {
  if (!named || !rows.columns.some((column) => column.field === field && !column.lookup)) return [];
  const given = targets.filter(({ added }) => added > 0).map(({ id }) => id);
  const missing = new Set<number>();
  const about = { step: rows.step.name };
  for (const [object, ids] of await idsByObject(org, field, given)) {
    for (const id of ids) missing.add(keyOfId(id));
    const by = fieldNamed(object, 'Id') as Field;
    const request = { object: object.name, by, fields: ['Id'], count: ids.length, values: () => ids };
    const wasAsked = await unlessRefused(
      fetchRecords(org, request, ([id]) => void missing.delete(keyOfId(id))).then(() => true),
    );
    if (!wasAsked)
      return [
        finding('PARENTS_UNKNOWN', 'warning', [field.name], { ...about, evidence: { field: field.name, rows: null } }),
      ];
  }
  if (missing.size === 0) return [];

  const orphans = rowsWhere(round.work.rows, (row) => missing.has(named.keys[row]));
  const lines = [...orphans.subarray(0, MOST_LISTED)].map((row) => String(rows.file.at(row).line));
  const example = named.names?.get(named.keys[orphans[0]]) ?? '';
  return [
    finding('MISSING_PARENTS', 'error', [orphans.length, rows.count], {
      ...about,
      evidence: { field: field.name, rows: orphans.length, parents: missing.size },
      details: [`${say('data.unknownIds', field.name, example)} ${say('data.lines', listed(lines, orphans.length))}`],
    }),
  ];
}
