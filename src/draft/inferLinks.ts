import { isValue } from '../mapping/matchKey.js';
import { detached } from '../model/detached.js';
import { shortIfId } from '../model/ids.js';
import { isDelete } from '../model/plan.js';
import { quoted } from '../model/quoted.js';
import { bare, type DraftColumn, type DraftStep, isStated, listed } from './draftStep.js';
import { idColumnOf } from './inferOperation.js';
import { linkByName } from './linkByName.js';
import { adopt, adoptAsPath, isNamedAsLookup, keyRank, LEAST_SHARE, type Link, linksTo } from './links.js';

const valuesOf = ({ values }: DraftColumn): string[] => values.filter(isValue).map(shortIfId);

/** Finds the columns that name rows of the files by an old system's key, or by the Ids of the org that they came from. */
export async function inferLinks(drafts: DraftStep[]): Promise<void> {
  const saving = drafts.filter(({ step }) => !isDelete(step.operation ?? 'insert') && !step.mapping);
  const exported = saving.filter(hasForeignIds);
  for (const draft of exported) {
    const { name } = idColumnOf(draft) as DraftColumn;
    draft.infer({ key: name }, 'key.exportedIds', quoted(name));
  }

  const keysOf = new Map(saving.map((parent) => [parent, possibleKeys(parent, saving)]));
  const links = saving.flatMap((child) => saving.flatMap((parent) => linksTo(child, parent, keysOf.get(parent) ?? [])));
  const found = new Map<DraftColumn, Set<string>>();
  for (const [parent, toParent] of Map.groupBy(links, (link) => link.parent)) await findKeys(parent, toParent, found);
  const hits = (column: DraftColumn, some: Link[]): number =>
    valuesOf(column).filter((value) => some.some(({ key }) => found.get(key)?.has(value))).length;

  for (const [column, ofColumn] of Map.groupBy(links, (link) => link.column)) {
    // A step has one key, so an earlier link may have chosen it.
    const open = ofColumn.filter(({ parent, key }) => (parent.step.key ?? key.name) === key.name);
    const enough = valuesOf(column).length * LEAST_SHARE;
    // Numbers such as 1, 2, 3 fit several columns, so among those that fit, the name counts first.
    const rank = (link: Link): number => (hits(column, [link]) >= enough ? keyRank(link) : -1);
    const order = (a: Link, b: Link): number => rank(b) - rank(a) || hits(column, [b]) - hits(column, [a]);
    const best = open.filter((link) => hits(column, [link]) > 0).sort(order);
    const chosen = best.filter((link) => link === best.find(({ parent }) => parent === link.parent));
    const isClear = best.every(({ field }) => field === best[0].field);
    if (chosen.length === 0 || !isClear || hits(column, chosen) < enough) {
      const byField = ofColumn.filter(
        (link) => link.key.field?.externalId && rank(link) >= 0 && hits(column, [link]) > 0,
      );
      if (byField.length === 1) adoptAsPath(byField[0]);
      continue;
    }
    adopt(chosen);
    for (const link of chosen) {
      const { child, parent, key } = link;
      const rival = best.find((other) => other.parent === parent && order(link, other) === 0 && differ(key, other.key));
      if (rival) child.mark('todo.twoKeys', quoted(column.name), parent.name, quoted(key.name), quoted(rival.key.name));
    }
  }
  await linkByName(saving);
  for (const draft of exported) warnOfForeignIds(draft);
}

const differ = (one: DraftColumn, other: DraftColumn): boolean =>
  one.values.some((value, row) => shortIfId(value) !== shortIfId(other.values[row]));

const hasForeignIds = (draft: DraftStep): boolean =>
  draft.step.operation !== 'update' && bare(draft.step.externalId ?? '') !== 'id' && idColumnOf(draft) !== undefined;

const possibleKeys = (draft: DraftStep, all: DraftStep[]): DraftColumn[] =>
  draft.columns.filter((key) => {
    const [values, chosen] = [valuesOf(key), draft.step.key];
    const mayBeKey =
      key.name === chosen || (key.field ? key.field.externalId : !chosen && !isNamedAsLookup(key, draft, all));
    return mayBeKey && values.length > 0 && new Set(values).size > values.length * LEAST_SHARE;
  });

/** Reads the parent's whole file, and keeps only the keys that its children's samples name. */
async function findKeys(parent: DraftStep, links: Link[], found: Map<DraftColumn, Set<string>>): Promise<void> {
  const wanted = new Set(links.flatMap(({ column }) => valuesOf(column)));
  const keys = [...new Set(links.map(({ key }) => key))];
  for (const key of keys) found.set(key, new Set());
  await parent.read((cells) => {
    for (const key of keys) {
      const value = shortIfId(cells[key.place].trim());
      if (wanted.has(value)) found.get(key)?.add(detached(value));
    }
  });
}

function warnOfForeignIds(draft: DraftStep): void {
  const unlinked = draft.columns.filter(
    (column) =>
      column.field?.type === 'reference' &&
      column.field.createable &&
      column.target === column.field.name &&
      column.values.some(isValue) &&
      !isStated(draft, column),
  );
  if (unlinked.length > 0) draft.infer({}, 'look.foreignIds', listed(unlinked.map(({ name }) => name)));
}
