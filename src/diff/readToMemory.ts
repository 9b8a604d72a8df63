import { keyTextFor, type RecordReader } from '../rows/current/currentValues.js';
import { withArchived } from '../salesforce/archived.js';
import { fetchRecords } from '../salesforce/query/fetchRecords.js';

/** For records whose values must stay off the disk. They are found by one field, which is an Id or unique. */
export const readToMemory: RecordReader = async (org, request) => {
  const { object, by, fields } = request;
  const columns = [...new Set(['Id', ...fields, by[0].name])];
  const [textOf, textOfRecord] = [keyTextFor(by), keyTextFor(by, [columns.indexOf(by[0].name)])];
  const wanted = new Map(Iterator.from(request.keys()).map((key) => [textOf(key), key[0]]));
  const records = new Map<string, string[][]>();
  const query = { object: object.name, by: by[0], fields: columns, ...withArchived(object.name) };
  await fetchRecords(org, { ...query, count: wanted.size, values: () => wanted.values() }, (record) => {
    if (wanted.has(textOfRecord(record))) records.set(textOfRecord(record), [record]);
  });
  return { columns, find: (key) => records.get(textOf(key)) ?? [], dispose: () => records.clear() };
};
