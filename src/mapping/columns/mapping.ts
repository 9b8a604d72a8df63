import { readFile } from 'node:fs/promises';
import type { Step } from '../../model/plan.js';
import { hasDetails } from '../../plan/planFile.js';
import { sameName } from '../../salesforce/describe.js';
import { messages } from './columnMessages.js';

/** A column and the names of the fields that get it. With no targets, the column is skipped. */
export type ColumnRule = {
  column: string;
  targets: string[];
  fromSteps?: string[];
  objectFrom?: string;
  isFromSdl?: boolean;
};
export type ConstantRule = { value: string; target: string; isFromSdl?: boolean };
export type Mapping = { columns: ColumnRule[]; constants: ConstantRule[] };

/** What the step and its .sdl file say. Where both name a column, the step wins. */
export async function statedMapping(step: Step): Promise<Mapping> {
  const sdl = step.mapping ? await readSdl(step.mapping) : { columns: [], constants: [] };
  const columns = Object.entries(step.columns ?? {}).map(([column, target]): ColumnRule => {
    if (!hasDetails(target)) return { column, targets: [target ?? []].flat() };
    const listed = sdl.columns.find((rule) => sameName(column.trim(), rule.column) && rule.targets.length > 0);
    return {
      column,
      targets: [target.field ?? listed?.targets ?? column].flat(),
      fromSteps: target.from ? [target.from].flat() : undefined,
      objectFrom: target.objectFrom,
    };
  });
  const constants = Object.entries(step.constants ?? {}).map(([target, value]) => ({ value, target }));
  const kept = sdl.columns.filter((rule) => !columns.some(({ column }) => sameName(column.trim(), rule.column)));
  return { columns: [...columns, ...kept], constants: [...sdl.constants, ...constants] };
}

/** A Data Loader mapping is a Java properties file, which is always ISO-8859-1. */
async function readSdl(path: string): Promise<Mapping> {
  const { Properties } = await import('properties-file/parser');
  const text = await readFile(path, 'latin1').catch((error: Error) => {
    throw messages.createError('error.unreadableMapping', [path, error.message]);
  });
  const mapping: Mapping = { columns: [], constants: [] };
  // A map, since a column may be named __proto__.
  const entries = new Map(new Properties(text).getProperties().map(({ key, value }) => [key, value]));
  for (const [key, fields] of entries) {
    const targets = fields
      .split(',')
      .map((target) => target.trim())
      .filter(Boolean);
    const value = /^"(.*)"$/s.exec(key)?.[1];
    if (value === undefined) mapping.columns.push({ column: key.trim(), targets, isFromSdl: true });
    else mapping.constants.push(...targets.map((target) => ({ value, target, isFromSdl: true })));
  }
  return mapping;
}

// A plan can name each of 5,000 columns.
const indexes = new WeakMap<string[], Record<'exact' | 'folded', Map<string, number>>>();

const firstPlaces = (names: string[]): Map<string, number> =>
  new Map(names.map((name, place) => [name, place] as const).reverse());

/** Where `name` is in the header, or -1. Letter case counts only where it tells two columns apart. */
export function columnIndex(header: string[], name: string): number {
  const index = indexes.get(header) ?? {
    exact: firstPlaces(header),
    folded: firstPlaces(header.map((column) => column.toLowerCase())),
  };
  indexes.set(header, index);
  return index.exact.get(name) ?? index.folded.get(name.trim().toLowerCase()) ?? -1;
}

/** The places in the header of a mapping's column, or of the several that "Line1,Line2" joins. None if one is missing. */
export function placesOf(header: string[], name: string): number[] {
  const whole = columnIndex(header, name);
  const places = whole >= 0 ? [whole] : name.split(',').map((part) => columnIndex(header, part));
  return places.includes(-1) ? [] : places;
}

/** The mapping's columns with their places. One that the step skips is no part of those that its .sdl file joins. */
export function placedRules({ columns }: Mapping, header: string[]): Array<ColumnRule & { places: number[] }> {
  const skipped = columns.filter(({ targets, isFromSdl }) => targets.length === 0 && !isFromSdl);
  const skippedPlaces = new Set(skipped.map(({ column }) => columnIndex(header, column)));
  return columns.flatMap((rule) => {
    const named = placesOf(header, rule.column);
    const places = rule.isFromSdl ? named.filter((place) => !skippedPlaces.has(place)) : named;
    return places.length === 0 && named.length > 0 ? [] : { ...rule, places };
  });
}
