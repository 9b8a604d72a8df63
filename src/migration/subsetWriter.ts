import { holdsPersonAccounts, isPolymorphic } from '../salesforce/describe.js';
import type { MigrationContext } from './context.js';
import { SERIES_MARKS } from './exclusions.js';
import { hasPersons, type Layout } from './layout.js';

/** An owner may be a queue even where describe names only User. */
const OWNER_PREFIXES = [
  ['005', 'User'],
  ['00G', 'Group'],
] as const;

/** Puts a record that was read into the subset, masked, with its lookups. */
export type SubsetWriter = (seq: number, cells: string[]) => void;

export async function subsetWriterFor({ source, subset }: MigrationContext, layout: Layout): Promise<SubsetWriter> {
  const { read, lookups } = layout;
  const needsPrefixes = lookups.some(({ field }) => isPolymorphic(field) && field.name !== 'OwnerId');
  const objects = new Map<string | null, string>([
    ...(needsPrefixes ? await source.schema.objects() : []).map(({ keyPrefix, name }) => [keyPrefix, name] as const),
    ...OWNER_PREFIXES,
  ]);
  const [personFlag, personContact, account] = ['IsPersonAccount', 'PersonContactId', 'AccountId'].map((name) =>
    read.indexOf(name),
  );
  const isAccount = holdsPersonAccounts(layout.source);
  const keepsPersons = hasPersons(layout.target) && (isAccount || layout.source.name === 'Contact');
  const exclusions = layout.exclusions.map(({ flag, kind }) => ({ place: read.indexOf(flag), kind }));
  const seriesMarks = SERIES_MARKS.map((name) => read.indexOf(name)).filter((place) => place >= 0);
  const mask = layout.masks.maskerOf(read);

  return (seq, cells) => {
    const exclusion = exclusions.find(({ place }) => cells[place] === 'true');
    if (exclusion) return subset.leaveOut(cells[0], exclusion.kind);
    if (seriesMarks.some((place) => cells[place])) subset.countCase(layout.source.name, 'occurrence');
    const isPerson = cells[personFlag] === 'true';
    mask(cells);
    cells.fill('', layout.stored);
    // The target makes a person's contact itself, along with the account.
    const isImplied = isPerson && keepsPersons && !isAccount;
    // In a dataset, a contact may name no account. The account's row then pairs the two.
    if (isPerson && keepsPersons && (isAccount || cells[account])) {
      const ids = isAccount ? [cells[personContact], cells[0]] : [cells[0], cells[account]];
      subset.run('INSERT OR IGNORE INTO person VALUES (?, ?)', ...ids);
      if (isImplied) subset.addLink(seq, cells[account], 'Account', { field: '', isVia: false, isRequired: true });
    }
    const kind = isPerson && keepsPersons ? '-person' : '';
    subset.addContent(seq, cells, isImplied ? undefined : kind);

    for (const { field, place, isCopied, isVia, isRequired } of lookups) {
      const parent = cells[place];
      if (parent === '' || (isImplied && !isVia)) continue;
      const parentObject = objects.get(parent.slice(0, 3)) ?? field.referenceTo[0];
      subset.addLink(seq, parent, parentObject, { field: isCopied ? field.name : '', isVia, isRequired });
    }
  };
}
