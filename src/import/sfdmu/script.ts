import type { z } from 'zod';
import { MATCHED_OBJECTS } from '../../migration/template.js';
import { quoted } from '../../model/quoted.js';
import { sameName } from '../../salesforce/describe.js';
import type { Conversion } from '../conversion.js';
import { placeOf } from '../knownKeys.js';
import { isRecord } from '../readJson.js';
import { KeyReader, mappingKeys, mockKeys, objectKeys, scriptKeys, setKeys } from './keys.js';
import { type Mock, mockOf } from './mocks.js';
import { parseScriptQuery, type ScriptQuery } from './query.js';

/** In the order of their numbers. */
const OPERATIONS = [
  'insert',
  'update',
  'upsert',
  'readonly',
  'delete',
  'deletesource',
  'deletehierarchy',
  'harddelete',
];
const WITH_BODIES = ['Attachment', 'ContentVersion', 'Document'];

type Keys<Schema> = Partial<z.output<Schema>>;

/** One of the file's `objects`. `set` counts from 1. */
export type Entry = ScriptQuery & {
  place: string;
  set: number;
  operation: 'insert' | 'update' | 'upsert' | 'readonly';
  keys: Keys<typeof objectKeys>;
  mocks: Mock[];
  mappings: Array<Keys<typeof mappingKeys>>;
};

/** `excluded` are the objects that no entry is left for. */
export type Script = { keys: Keys<typeof scriptKeys>; entries: Entry[]; excluded: string[] };

/** Reads an export.json, and refuses what neither steps nor a migration can do. */
export async function readScript(json: unknown, conversion: Conversion): Promise<Script> {
  const reader = new KeyReader(conversion);
  const keys = reader.read(scriptKeys, json, '');
  const sets = (keys.objectSets ?? []).map((set, index) => {
    const place = `objectSets[${index}]`;
    if (Array.isArray(set)) return { place, objects: set as unknown[] };
    return { place: placeOf(place, 'objects'), objects: reader.read(setKeys, set, place).objects ?? [] };
  });
  if (keys.objects?.length) sets.unshift({ place: 'objects', objects: keys.objects });

  const script: Script = { keys, entries: [], excluded: [...(keys.excludedObjects ?? [])] };
  for (const [set, { place, objects }] of sets.entries())
    for (const [index, each] of objects.entries())
      await addEntry(script, each, { place: `${place}[${index}]`, set: set + 1, reader }, conversion);
  script.excluded = script.excluded.filter((name) => !script.entries.some(({ object }) => sameName(object, name)));
  conversion.tellOf(reader.dropped, undefined, 'dropped');
  return script;
}

async function addEntry(
  script: Script,
  json: unknown,
  { place, set, reader }: { place: string; set: number; reader: KeyReader },
  conversion: Conversion,
): Promise<void> {
  const isExcluded = isRecord(json) && json.excluded === true;
  const keys = reader.read(objectKeys, json, place, isExcluded);
  const parse = async (key: 'query' | 'deleteQuery'): Promise<ScriptQuery | undefined> =>
    conversion.attempt(`${place}.${key}`, () => parseScriptQuery(keys[key] ?? ''));
  const query = await parse('query');
  if (!query) return;
  const { object } = query;
  const isAmong = (names: string[] = []): boolean => names.some((name) => sameName(name, object));
  if (isExcluded || isAmong(script.keys.excludedObjects)) {
    script.excluded.push(object);
    return conversion.tell(object, 'excluded');
  }

  const stated = keys.operation ?? 'readonly';
  const named = typeof stated === 'number' ? OPERATIONS[stated] : stated.toLowerCase();
  const operation = OPERATIONS.slice(0, 3).includes(named) && !isAmong(MATCHED_OBJECTS) ? named : 'readonly';
  const refuseDelete = async (key: string): Promise<void> => {
    const { where = 'Id != null' } = (keys.deleteQuery ? await parse('deleteQuery') : query) ?? {};
    conversion.refuse(`${place}.${key}`, 'delete', object, where);
  };
  if (!OPERATIONS.includes(named)) conversion.refuse(`${place}.operation`, 'operation', quoted(String(stated)));
  else if (named === 'delete' || named === 'harddelete') await refuseDelete('operation');
  else if (named.startsWith('delete')) conversion.refuse(`${place}.operation`, 'deletes');
  else if (keys.deleteOldData && operation !== 'readonly') await refuseDelete('deleteOldData');
  else reader.dropped.push(...(['deleteOldData', 'deleteQuery'] as const).filter((key) => keys[key]));

  for (const part of query.unsupported) conversion.refuse(`${place}.query`, 'clause', part);
  if (operation !== 'readonly' && isAmong(WITH_BODIES)) return conversion.refuse(`${place}.query`, 'files', object);
  if (script.entries.some((entry) => entry.set === set && sameName(entry.object, object)))
    return conversion.refuse(`${place}.query`, 'twice', object);
  if (keys.mockFields?.length && !keys.updateWithMockData) conversion.refuse(`${place}.mockFields`, 'mockSwitch');
  if (keys.fieldMapping?.length && !keys.useFieldMapping) conversion.tell(object, 'look.mappingOff');

  const mocks = (keys.mockFields ?? []).flatMap((each, index) => {
    const here = `${place}.mockFields[${index}]`;
    return mockOf(reader.read(mockKeys, each, here), here, conversion) ?? [];
  });
  const mappings = (keys.useFieldMapping ? (keys.fieldMapping ?? []) : []).map((each, index) =>
    reader.read(mappingKeys, each, `${place}.fieldMapping[${index}]`),
  );
  script.entries.push({ ...query, place, set, operation: operation as Entry['operation'], keys, mocks, mappings });
}
