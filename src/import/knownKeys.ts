import type { z } from 'zod';
import { didYouMean } from '../mapping/columns/columnFaults.js';
import { nearestNames } from '../salesforce/describe.js';
import type { Conversion } from './conversion.js';
import { isRecord } from './readJson.js';

/** `others` deals with a key that the schema lacks, and says whether it knew it. */
type Reading = { place: string; names?: string[]; others?: (key: string, value: unknown, place: string) => boolean };

export const placeOf = (place: string, key: string): string => (place ? `${place}.${key}` : key);

/** The keys of `json` that fit `schema`. Each other is refused by its name; no value is ever repeated. */
export function knownKeys<Schema extends z.ZodObject>(
  schema: Schema,
  json: unknown,
  { place, names = [], others }: Reading,
  conversion: Conversion,
): Partial<z.output<Schema>> {
  const known: Record<string, unknown> = {};
  if (!isRecord(json)) conversion.refuse(place, 'notAnObject');
  for (const [key, value] of Object.entries(isRecord(json) ? json : {})) {
    const here = placeOf(place, key);
    if (Object.hasOwn(schema.shape, key)) {
      const { data, error } = (schema.shape[key] as z.ZodType).nullable().safeParse(value);
      if (error) conversion.refuse(here, 'because', error.issues[0].message);
      else known[key] = data ?? undefined;
    } else if (!others?.(key, value, here)) {
      const near = nearestNames(key, [...Object.keys(schema.shape), ...names]);
      conversion.refuse(here, 'unknownKey', didYouMean(near.slice(0, 1)));
    }
  }
  return known as Partial<z.output<Schema>>;
}
