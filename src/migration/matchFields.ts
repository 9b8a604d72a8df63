import { randomBytes } from 'node:crypto';
import { lookupNamed } from '../mapping/columns/matchColumn.js';
import { matchKeyFor } from '../mapping/matchKey.js';
import { INVALID } from '../masking/invalidated.js';
import { MaskKey } from '../masking/key.js';
import { withArchived } from '../salesforce/archived.js';
import { type Field, fieldNamed, type ObjectDescribe } from '../salesforce/describe.js';
import { streamQuery } from '../salesforce/query/streamQuery.js';
import { fetchBy, type MigrationContext } from './context.js';
import { type Layout, namePartsOf } from './layout.js';
import { selectionMessages } from './messages.js';
import { fieldOf, MATCHED_OBJECTS } from './template.js';

export const UNMATCHED = 'object = ? AND target IS NULL AND id NOT IN (SELECT contact FROM person)';

/** A field of the record, or of a parent by a path such as Account.Name. */
type Part = { path: string; prefix: string; owner: ObjectDescribe; field: Field };

export async function partsOf({ source }: MigrationContext, object: string, paths: string[]): Promise<Part[]> {
  return Promise.all(
    paths.map(async (path) => {
      let [owner, prefix] = [await source.schema.describe(object), ''];
      const steps = path.split('.');
      for (const step of steps.slice(0, -1)) {
        const lookup = lookupNamed(owner, step);
        if (!lookup) throw selectionMessages.createError('error.notALookup', [object, path, step], [], 2);
        [owner, prefix] = [await source.schema.describe(lookup.referenceTo.at(-1) as string), `${prefix}${step}.`];
      }
      const field = fieldOf(owner, steps.at(-1) as string);
      // These are matched after the records, or along with them.
      if (field.referenceTo.some((name) => name === object || MATCHED_OBJECTS.includes(name)))
        throw selectionMessages.createError('error.matchOnLookup', [object, path], [field.relationshipName], 2);
      return { path: prefix + field.name, prefix, owner, field };
    }),
  );
}

/**
 * Finds unmatched records by the values of some fields, real or masked. To ask the target for a real value would give it
 * away, so the object's keys are all read, and compared as digests under a key that ends with this call.
 */
export async function matchByFields(
  context: MigrationContext,
  layout: Layout,
  paths: string[],
  count: number,
): Promise<void> {
  const { source, target, subset, layouts } = context;
  const object = layout.source.name;
  const unmatched = subset.ids(UNMATCHED, object);
  if (unmatched.count === 0) return;
  const parts = await partsOf(context, object, paths);
  const fields = ['Id', ...parts.map(({ path }) => path)];
  const secret = new MaskKey(randomBytes(32).toString('hex'), '');
  const spellings = parts.map(({ field }) => spellingOf(field));
  const digestOf = (cells: string[]): string | undefined => {
    const values = spellings.map((spell, place) => cells[place + 1] && spell(cells[place + 1]));
    return values.some(Boolean) ? secret.digest('', JSON.stringify(values)) : undefined;
  };

  const read = [...fields];
  const maskers = [...Map.groupBy(parts, ({ prefix }) => prefix)].flatMap(([prefix, [{ owner }]]) => {
    const ownerLayout = layouts.known.get(owner.name);
    if (!ownerLayout) return [];
    const name = read.indexOf(`${prefix}Name`);
    const pathsOf = (names: string[]): string[] =>
      names.flatMap((each) => (fieldNamed(owner, each) ? prefix + each : []));
    const nameParts = name < 0 ? [] : pathsOf(namePartsOf(ownerLayout.target));
    read.push(...[...pathsOf(ownerLayout.masks.marks), ...nameParts].filter((path) => !read.includes(path)));
    const mask = ownerLayout.masks.maskerOf(
      read.map((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : '')),
    );
    const places = nameParts.map((path) => read.indexOf(path));
    return (cells: string[]): void => {
      mask(cells);
      // The copy of a person account is named after the stand-ins of its parts.
      const words = places.map((place) => cells[place]).filter(Boolean);
      if (words.length > 0) cells[name] = words.join(' ');
    };
  });
  const lookups = parts.flatMap(({ field }, place) => (field.type === 'reference' ? place + 1 : []));

  const seek = `INSERT OR IGNORE INTO sought SELECT ?, id, ? FROM record WHERE id = ? AND ${UNMATCHED}`;
  subset.run('DELETE FROM sought');
  await fetchBy(source, { object, by: 'Id', fields: read }, unmatched, (cells) => {
    for (const place of lookups) if (cells[place]) cells[place] = subset.find(cells[place])?.target ?? 'none';
    const real = digestOf(cells);
    for (const mask of maskers) mask(cells);
    for (const [isMasked, digest] of [real, digestOf(cells)].entries())
      if (digest) subset.run(seek, digest, isMasked, cells[0], object);
  });

  subset.run('DELETE FROM found');
  const { where, allRows } = withArchived(object);
  const heldMasks = await Promise.all(parts.map(async ({ owner, field }) => source.held?.masks.of(owner.name, field)));
  const find = 'INSERT INTO found SELECT id, ?, coalesce(?, isMasked) FROM sought WHERE digest = ?';
  await streamQuery(target, { object, fields, clauses: where ? `WHERE ${where}` : '', allRows, count }, (cells) => {
    const digest = digestOf(cells);
    if (!digest) return;
    if (!heldMasks.some(Boolean)) return void subset.run(find, cells[0], null, digest);
    // Held records are stand-ins, so the real form is found by masking the target's.
    subset.run(find, cells[0], 1, digest);
    const masked = digestOf(
      cells.map((cell, place) => cell && (heldMasks[place - 1]?.(asInSource(parts[place - 1].field, cell)) ?? cell)),
    );
    if (masked && masked !== digest) subset.run(find, cells[0], 0, masked);
  });
  // A record that is the copy of another is no candidate.
  subset.run('DELETE FROM found WHERE target IN (SELECT target FROM record WHERE target NOT NULL AND isGiven IS NULL)');
  if (parts.length === 1 && !parts[0].prefix && parts[0].field.unique) {
    // No other record could be given the stand-in that one has, whichever source that one came from.
    subset.run('DELETE FROM found WHERE NOT isMasked AND id IN (SELECT id FROM found WHERE isMasked)');
  } else if (!source.held) {
    await dropOthersCopies(context, object);
  }
  refuseAmbiguous(context, object, paths);
  subset.run('UPDATE record SET target = found.target FROM found WHERE record.id = found.id');
}

/** A record outside the subset keeps its copy for as long as the source has it. A dataset has none outside. */
async function dropOthersCopies({ source, subset, map }: MigrationContext, object: string): Promise<void> {
  subset.clearPicks();
  for (const copy of subset.foundTargets().values()) {
    const original = map.sourceOf(copy);
    if (original) subset.pick(original, copy);
  }
  await fetchBy(source, { object, by: 'Id', fields: ['Id'] }, subset.picked(), ([id]) =>
    subset.run('DELETE FROM found WHERE target = (SELECT detail FROM pick WHERE value = ?)', id),
  );
}

/** Text matches as in SOQL. */
function spellingOf(field: Field): (value: string) => string {
  const keyOf = matchKeyFor(field, !(field.unique && field.caseSensitive));
  return (value) => asInSource(field, keyOf(value));
}

/** A sandbox, and the mask "emails", append to an address. */
const asInSource = ({ type }: Field, value: string): string =>
  type === 'email' && value.endsWith(INVALID) ? value.slice(0, -INVALID.length) : value;

function refuseAmbiguous({ subset }: MigrationContext, object: string, paths: string[]): void {
  // A record that is only referred to is not worth a stop: its lookups are left empty, and counted.
  const several = (column: string): string =>
    `${column} IN (SELECT ${column} FROM found GROUP BY 1 HAVING count(*) > 1)`;
  const unclear = `(${several('id')} OR ${several('target')})`;
  const pairs = subset.all<{ id: string; target: string }>(
    `SELECT id, target FROM found WHERE ${unclear} AND id IN (SELECT id FROM record WHERE isCopied) ORDER BY 1, 2 LIMIT 5`,
  );
  const shown = pairs.map(({ id, target }) => `${id} = ${target}`).join(', ');
  if (shown) throw selectionMessages.createError('error.ambiguousMatch', [object, paths.join(', '), shown]);
  subset.run(`DELETE FROM found WHERE ${unclear}`);
}
