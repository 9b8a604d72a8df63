import { isValue } from '../mapping/matchKey.js';
import { quoted } from '../model/quoted.js';
import { DistinctKeys } from '../rows/distinctKeys.js';
import type { DraftColumn, DraftStep } from './draftStep.js';
import { adopt, adoptAsPath, LEAST_SHARE, type Link, linksTo } from './links.js';

type Match = { link: Link; isUnique: boolean; isExact: boolean };

/** Links the columns that no key explains, where they hold the names of one other step's records. */
export async function linkByName(drafts: DraftStep[]): Promise<void> {
  const matches: Match[] = [];
  for (const parent of drafts) {
    const key = parent.columns.find(({ field }) => field?.nameField && field.createable);
    const links = key ? drafts.flatMap((child) => linksTo(child, parent, [key])) : [];
    const open = links.filter(({ column }) => column.values.some(isValue));
    if (key && open.length > 0) matches.push(...(await matchNames(parent, key, open)));
  }

  for (const [{ link, isUnique, isExact }, ...others] of Map.groupBy(matches, (match) => match.link.column).values()) {
    const { child, column, parent, key } = link;
    if (others.length > 0 || !isUnique) child.mark('todo.repeatedNames', quoted(column.name), parent.name);
    // The letter case of a step's key counts.
    else if (isExact && (parent.step.key ?? key.name) === key.name) adopt([link]);
    else adoptAsPath(link);
  }
}

/** Reads the parent's whole file, and gives the links most of whose sampled values are names in it. */
async function matchNames(parent: DraftStep, key: DraftColumn, links: Link[]): Promise<Match[]> {
  const wanted = new Set(links.flatMap(({ column }) => column.values.map((value) => value.toLowerCase())));
  const spellings = new Map<string, string>();
  const all = new DistinctKeys();
  await parent.read((cells) => {
    const name = cells[key.place].trim();
    if (!isValue(name)) return;
    const folded = name.toLowerCase();
    all.add(folded);
    if (wanted.has(folded)) spellings.set(folded, name);
  });
  const isUnique = all.areDistinct();
  return links.flatMap((link) => {
    const values = link.column.values.filter(isValue);
    const found = values.filter((value) => spellings.has(value.toLowerCase()));
    const isExact = found.every((value) => spellings.get(value.toLowerCase()) === value);
    return found.length >= values.length * LEAST_SHARE ? [{ link, isUnique, isExact }] : [];
  });
}
