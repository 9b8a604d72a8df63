import { Messages } from '@salesforce/core';
import { OrgRefusal } from '../model/errors.js';
import { quoted } from '../model/quoted.js';
import { printable } from '../model/text.js';
import { countRecords, withArchived } from '../salesforce/archived.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { streamQuery } from '../salesforce/query/streamQuery.js';
import type { RowSource } from '../source/rowSource.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'where');

/** The Ids of the org's own records that meet `condition`, as rows. The first one's line is 1. */
export async function openOrgRecords(org: ConnectedOrg, objectName: string, condition: string): Promise<RowSource> {
  const { name: object } = await org.schema.describe(objectName);
  const count = await countRecords(org.client, object, `(${condition})`).catch((error: unknown) => {
    if (!(error instanceof OrgRefusal)) throw error;
    throw messages.createError('error.refused', [quoted(condition), object, printable(error.message)]);
  });
  const { where, allRows } = withArchived(object, `(${condition})`);
  const selection = { object, fields: ['Id'], clauses: `WHERE ${where}`, count, allRows };
  return {
    name: object,
    header: ['Id'],
    warnings: count === 0 ? [messages.getMessage('warning.noMatch', [object, quoted(condition)])] : [],
    async read(onRow) {
      let line = 0;
      if (count > 0) await streamQuery(org, selection, (cells) => onRow(cells, ++line));
    },
  };
}
