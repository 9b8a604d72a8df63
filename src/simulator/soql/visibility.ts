import type { Table } from '../data/table.js';
import type { Org } from '../org.js';

/** Which of an object's records sharing lets the user see. */
export function sharedWithUser({ database, settings }: Org, table: Table): (row: number) => boolean {
  const owner = table.field('OwnerId');
  if (!owner || settings.permissions.viewAllData || settings.sharingModels[table.name] !== 'Private') return () => true;
  return (row) => table.get(row, owner) === database.user;
}
