import { hasRecord } from '../../model/outcome.js';
import type { StepRows } from '../../rows/stepRows.js';
import type { OrgSchema } from '../../salesforce/describe.js';
import { fieldOf } from '../template.js';

/** A link names the row that uploads its file. No result tells that file's document, so the org is asked once it is saved. */
export async function linkToDocuments(steps: StepRows[], schema: OrgSchema): Promise<void> {
  for (const column of steps.flatMap(({ columns }) => columns)) {
    const parent = column.parents.find(({ rows }) => rows.object.name === 'ContentVersion');
    if (!parent || column.field.name !== 'ContentDocumentId') continue;
    const { rows, key } = parent;
    const versions = await rows.indexBy(key);
    const document = await schema.describe('ContentDocument');
    const keyOf = column.valueOf.bind(column);

    column.lookup = { object: document, by: fieldOf(document, 'LatestPublishedVersionId') };
    column.valueOf = (cells, row) => {
      const value = keyOf(cells, row);
      const version = typeof value === 'string' ? versions.last(key.match(value)) : -1;
      return version >= 0 && hasRecord(rows.outcomes.byRow[version]) ? rows.outcomes.idOf(version) : value;
    };
  }
}
