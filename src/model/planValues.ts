import { z } from 'zod';

export const name = z.string().min(1);
export const count = z.int().positive();

const renamingKey =
  (from: string, to: string) =>
  <T>(table: T): T =>
    table && typeof table === 'object' && Object.hasOwn(table, from)
      ? (Object.fromEntries(Object.entries(table).map(([key, value]) => [key === from ? to : key, value])) as T)
      : table;

/** A table with the user's own keys. Zod drops the key `__proto__`, so that one is checked under another name. */
export const byName = <Value extends z.ZodType>(
  key: z.ZodString,
  value: Value,
): z.ZodType<Record<string, z.output<Value>>> =>
  z
    .preprocess(renamingKey('__proto__', '__proto__ '), z.record(key, value))
    .transform(renamingKey('__proto__ ', '__proto__'));
