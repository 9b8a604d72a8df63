import type { Migration } from '../plan/schema.js';
import type { Orgs } from './orgs.js';
import type { MigrationPreview } from './summary.js';
import { checkTemplate } from './template.js';

/** Counts what a migration would do, from the Ids and keys of its records. It changes neither org. */
export async function previewMigration(migration: Migration, orgs: Orgs): Promise<MigrationPreview> {
  await checkTemplate(migration, orgs);
  throw new Error('Counting a migration is not implemented yet.');
}
