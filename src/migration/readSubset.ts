import { remembering } from '../model/remembering.js';
import { fetchBy, type MigrationContext, MOST_PARENTS_REMEMBERED } from './context.js';
import { excludePatternRows } from './exclusions.js';
import { bringStandardPrices } from './priceBooks.js';
import { explainFilterError, chooseRoots } from './roots.js';
import { subsetWriterFor } from './subsetWriter.js';
import { type Child, fieldOf, MATCHED_OBJECTS } from './template.js';

/** Reads the roots, their children, and the parents that those need. Records that they only refer to are just noted. */
export async function readSubset(context: MigrationContext): Promise<void> {
  const { template, subset, layouts } = context;
  // A mistake in any object's settings shows before anything is read.
  for (const { object } of [...template.roots, ...template.children]) await layouts.of(object);

  for (const root of template.roots) {
    const lastSeq = subset.number('SELECT max(seq) FROM record');
    context.onReading?.(root.object);
    await chooseRoots(context, root).catch(explainFilterError(context, root));
    await readById(context, root.object, lastSeq);
  }
  for (let depth = 0; subset.ids('depth = ?', depth).count > 0; depth++) {
    for (const child of template.children)
      await readChildren(context, child, depth).catch(explainFilterError(context, child));
  }
  excludePatternRows(context);

  await bringParents(context);
  await bringStandardPrices(context);
  await bringParents(context);
  subset.run("INSERT OR IGNORE INTO record (id, object) SELECT parent, parentObject FROM link WHERE field <> ''");
}

/** Reads the records of `object` that were added to the subset after `lastSeq`. */
async function readById(context: MigrationContext, object: string, lastSeq: number): Promise<void> {
  const { source, subset, layouts } = context;
  const layout = await layouts.of(object);
  const write = await subsetWriterFor(context, layout);
  const ids = subset.ids('object = ? AND +seq > ?', object, lastSeq);
  await fetchBy(source, { object, by: 'Id', fields: layout.read }, ids, (cells) => {
    const seq = subset.seqOf(cells[0]) ?? 0;
    if (seq > lastSeq) write(seq, cells);
  });
}

async function readChildren(context: MigrationContext, { object, via, where }: Child, depth: number): Promise<void> {
  const { source, subset, layouts } = context;
  const layout = await layouts.of(object);
  const write = await subsetWriterFor(context, layout);
  // A record that is no parent yet may become one.
  const isParent = remembering(MOST_PARENTS_REMEMBERED, (id) => subset.bringsChildren(id) || undefined);
  for (const by of via) {
    const parentObjects = JSON.stringify(fieldOf(layout.source, by).referenceTo);
    const parents = subset.ids('depth = ? AND +object IN (SELECT value FROM json_each(?))', depth, parentObjects);
    if (parents.count > 0) context.onReading?.(object);
    const place = layout.read.indexOf(by);
    await fetchBy(source, { object, by, fields: layout.read, where }, parents, (cells) => {
      const seq = isParent(cells[place]) && subset.add(cells[0], object, depth + 1);
      if (seq) write(seq, cells);
    });
  }
}

async function bringParents(context: MigrationContext): Promise<void> {
  const { source, target, subset } = context;
  for (;;) {
    const lastSeq = subset.number('SELECT max(seq) FROM record');
    subset.run('INSERT OR IGNORE INTO record (id, object) SELECT parent, parentObject FROM link WHERE isRequired');
    const added = subset.all<{ object: string }>(
      'SELECT DISTINCT +object AS object FROM record WHERE seq > ?',
      lastSeq,
    );
    if (added.length === 0) return;
    for (const { object } of added.filter((each) => !MATCHED_OBJECTS.includes(each.object))) {
      const [there, here] = await Promise.all([source.schema.find(object), target.schema.find(object)]);
      if (!there || !here?.createable) continue;
      context.onReading?.(object);
      await readById(context, object, lastSeq);
    }
  }
}
