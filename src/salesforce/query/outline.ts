import { Messages } from '@salesforce/core';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'query');

export type QueryOutline = {
  object: string;
  fields: string[];
  /** PK chunking runs the query on each range of Ids in turn, and so allows no clause but a plain WHERE. */
  canBeChunked: boolean;
};

export async function outlineOf(soql: string): Promise<QueryOutline> {
  const { parseQuery, getFlattenedFields } = await import('@jetstreamapp/soql-parser-js');
  try {
    const query = parseQuery(soql);
    const hasSubquery = /\(\s*SELECT\s/i.test(soql);
    const canBeChunked =
      !hasSubquery && [query.limit, query.offset, query.orderBy].every((clause) => clause === undefined);
    return { object: query.sObject ?? '', fields: getFlattenedFields(query), canBeChunked };
  } catch (error) {
    throw messages.createError('error.malformedQuery', [(error as Error).message.split('\n')[0]]);
  }
}
