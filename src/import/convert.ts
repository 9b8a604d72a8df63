import { resolve } from 'node:path';
import type { Inference } from '../draft/draftStep.js';
import type { Migration } from '../model/plan.js';
import { Conversion, type ConvertedSteps, type Surroundings } from './conversion.js';
import { messages } from './messages.js';
import { isRecord, readJson } from './readJson.js';
import { readScript } from './sfdmu/script.js';
import { migrationOf } from './sfdmu/toMigration.js';
import { stepsOf } from './sfdmu/toSteps.js';
import { stepsOfTree } from './tree/toSteps.js';

export type Converted = { plan: ConvertedSteps | { migration: Migration }; differences: Inference[] };

/** Converts SFDMU's export.json, or a plan or file of `sf data import tree`. Its content tells which it is. */
export async function convert(path: string, given: Surroundings): Promise<Converted> {
  if (resolve(path) === resolve(given.target.path)) throw messages.createError('error.sameFile', [path], [], 2);
  const json = await readJson(path);
  const conversion = new Conversion(path, given);
  const { differences } = conversion;

  if (isRecord(json) && ('objects' in json || 'objectSets' in json)) {
    const script = await readScript(json, conversion);
    const plan = given.source
      ? { migration: await migrationOf(script, given.source, conversion) }
      : await stepsOf(script, conversion);
    return { plan, differences };
  }
  const isTreePlan = Array.isArray(json) && json.some((part) => isRecord(part) && 'sobject' in part);
  if (!isTreePlan && !(isRecord(json) && 'records' in json)) throw messages.createError('error.unknownKind', [path]);
  if (given.source) throw messages.createError('error.treeWithSource', [path], [], 2);
  return { plan: await stepsOfTree(isTreePlan ? json : undefined, conversion), differences };
}
