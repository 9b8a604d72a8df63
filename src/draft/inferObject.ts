import pLimit from 'p-limit';
import { matchColumn } from '../mapping/columns/matchColumn.js';
import { looksLikeId } from '../model/ids.js';
import { type ObjectDescribe, type ObjectSummary, type OrgSchema, sameName } from '../salesforce/describe.js';
import { namedLike } from '../salesforce/namespaces.js';
import { type FileOptions, openFile } from '../source/openFile.js';
import { bare, type DraftColumn, sampleColumns } from './draftStep.js';
import { stemsOf } from './listFiles.js';
import { messages } from './messages.js';

/** Each is a describe call, so an org with more custom objects is not searched by columns. */
const MOST_TRIED_BY_COLUMNS = 60;
const USUAL_OBJECTS =
  /^(Account|Asset|Campaign|CampaignMember|Case|Contact|Contract|Event|Lead|Opportunity|OpportunityLineItem|Order|OrderItem|PricebookEntry|Product2|Task)$/;

/** What other systems call these objects. "Customers" and "People" may be either of two, and are left out. */
const OTHER_NAMES: Record<string, RegExp> = {
  Account: /^(?:compan(?:y|ies)|organi[sz]ations?)$/,
  Case: /^tickets?$/,
  Opportunity: /^deals?$/,
};

export type ObjectClue = 'name' | 'otherName' | 'ids' | 'columns';

/** By the name of the sheet or file, else by its Ids, else by its columns. Where several objects fit a clue, the columns decide. */
export async function inferObject(
  path: string,
  options: FileOptions,
  schema: OrgSchema,
): Promise<{ object: string; clue: ObjectClue }> {
  const file = await openFile(path, { ...options, keepResultId: true });
  const columns = await sampleColumns(file);
  const all = await schema.objects();
  const stems = stemsOf({ file: path, sheet: options.sheet });
  const stem = stems.find((each) => each.endsWith('__c') || namedIn(each, all).length > 0) ?? stems[0];
  const alike = namedLike(stem, all, ({ name }) => name);
  const exact = alike.length === 1 ? alike[0] : undefined;
  if (exact?.createable) return { object: exact.name, clue: 'name' };
  const objects = all.filter(({ createable }) => createable);
  const named = namedIn(stem, objects);
  // A file that bears an API name is for no other object, whatever its columns fit.
  if (named.length === 0 && (exact ?? /^\w+__c$/.test(stem)))
    throw messages.createError('error.noSuchObject', [file.name, stem]);
  const ids = columns
    .filter(({ name }) => /^(sf__)?id$/i.test(name))
    .flatMap(({ values }) => values.filter(looksLikeId));
  const usual = objects.filter(({ name, custom }) => custom || USUAL_OBJECTS.test(name));
  const clues: Array<[ObjectClue, ObjectSummary[]]> = [
    ['name', named],
    ['ids', objects.filter(({ keyPrefix }) => keyPrefix === ids.at(0)?.slice(0, 3))],
    ['columns', usual.length <= MOST_TRIED_BY_COLUMNS ? usual : usual.filter(({ custom }) => !custom)],
  ];

  let tied: string[] = [];
  for (const [clue, candidates] of clues) {
    // An old system's "Company" and "City" fit Lead, and are no reason to doubt a sheet named Accounts.
    if (clue === 'columns' && named.length === 1 && spellings(named[0]).includes(bare(stem))) break;
    const described = await pLimit(4).map(candidates, async ({ name }) => (await schema.find(name)) ?? []);
    const scores = described.flat().map((object) => ({ object: object.name, score: fittingColumns(columns, object) }));
    const most = Math.max(...scores.map(({ score }) => score));
    if (most < (clue === 'columns' ? columns.length / 2 : 1)) continue;
    tied = scores.filter(({ score }) => score === most).map(({ object }) => object);
    if (tied.length === 1) return { object: tied[0], clue };
  }
  // A file with an old system's headers has only its name to go by.
  if (named.length === 1) return { object: named[0].name, clue: 'name' };
  const called = objects.find(({ name }) => Object.hasOwn(OTHER_NAMES, name) && OTHER_NAMES[name].test(bare(stem)));
  if (called) return { object: called.name, clue: 'otherName' };
  const hint = tied.length > 0 ? ` ${messages.getMessage('info.mayBe', [tied.slice(0, 5).join(', ')])}` : '';
  throw messages.createError('error.whichObject', [file.name, hint]);
}

const fittingColumns = (columns: DraftColumn[], object: ObjectDescribe): number =>
  columns.filter(({ name }) => sameName(name, 'sf__Id') || matchColumn(name, object).length > 0).length;

const spellings = ({ name, label, labelPlural }: ObjectSummary): string[] =>
  [name, label, labelPlural].map(bare).flatMap((text) => (text ? [text, `${text}s`, text.replace(/y$/, 'ies')] : []));

/** The objects that the whole name stands for, or else some of its words, as in "02 New contacts (March)". */
function namedIn(stem: string, objects: ObjectSummary[]): ObjectSummary[] {
  const words = stem.replace(/__c(?![a-z])/gi, ' ').split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\p{N})/u);
  const phrases = new Set(words.flatMap((_, from) => words.map((__, to) => bare(words.slice(from, to + 1).join('')))));
  const whole = objects.filter((object) => spellings(object).includes(bare(stem)));
  return whole.length > 0 ? whole : objects.filter((object) => spellings(object).some((text) => phrases.has(text)));
}
