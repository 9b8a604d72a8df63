import { recordsBy } from '../migration/files/findFiles.js';
import type { OrgClient } from '../salesforce/client.js';
import type { RecordStore } from './recordStore.js';

const CREATED_VERSIONS = "object = 'ContentVersion' AND effect = 'created' AND obstacle IS NOT 'unknownRecord'";

/** A version cannot be deleted, so a file that the run made goes as its document. One that it only added to stays. */
export async function enterDocuments(records: RecordStore, client: OrgClient): Promise<void> {
  const request = { object: 'ContentVersion', by: 'Id', fields: ['Id', 'ContentDocumentId', 'VersionNumber'] };
  const versions = await recordsBy({ client }, request, records.ids(CREATED_VERSIONS).values());
  // The `min` is null once any version is the first, so a file that the run made goes with all its versions.
  const enter = `INSERT INTO record (id, object, effect, obstacle, savedAt)
    SELECT ?, 'ContentDocument', 'created', ?, savedAt FROM record WHERE id = ?
    ON CONFLICT DO UPDATE SET savedAt = max(savedAt, excluded.savedAt), obstacle = min(obstacle, excluded.obstacle)`;
  for (const [id, document, number] of versions) {
    records.run(enter, document, number === '1' ? null : 'laterVersion', id);
    records.run('DELETE FROM record WHERE id = ?', id);
  }
  // One that the org does not show may still be there, so it is accounted for.
  records.run(`UPDATE record SET obstacle = 'outOfSight' WHERE ${CREATED_VERSIONS}`);
  records.run("UPDATE record SET object = 'ContentDocument' WHERE object = 'ContentVersion' AND effect = 'created'");
}
