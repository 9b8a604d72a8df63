import { fetchBy, type MigrationContext } from '../migration/context.js';
import type { MigrationScan } from '../migration/scan.js';
import type { Dataset } from '../model/dataset.js';
import { messages } from './messages.js';
import { keylessId } from './recordIds.js';

const FINGERPRINT = 'fingerprint';

/** How many of the records that earlier loads made of the rows which `isWanted` picks are still in the target. */
async function countAlive(
  { target, map }: MigrationContext,
  object: string,
  isWanted: (source: string) => boolean,
): Promise<number> {
  const { keyPrefix } = await target.schema.describe(object);
  const isCounted = (id: string): boolean => {
    const source = map.sourceOf(id);
    return source !== undefined && isWanted(source);
  };
  const values = (): Iterable<string> => Iterator.from(map.targets(keyPrefix ?? '').values()).filter(isCounted);
  const count = Iterator.from(values()).reduce((sum) => sum + 1, 0);
  let alive = 0;
  const request = { object, by: 'Id', fields: ['Id'] };
  await fetchBy(target, request, { count, values }, ([id]) => (alive += Number(isCounted(id))));
  return alive;
}

/** The earlier key matters for as long as the target has records that were masked with it. */
export async function refuseOtherKey(context: MigrationContext, { maskFingerprint }: Dataset): Promise<void> {
  const earlier = context.map.setting(FINGERPRINT);
  if (!earlier || !maskFingerprint || earlier === maskFingerprint) return;
  for (const { object } of context.template.roots)
    if ((await countAlive(context, object, () => true)) > 0)
      throw messages.createError('error.otherKey', [maskFingerprint, earlier]);
}

export function rememberKey({ map }: MigrationContext, { maskFingerprint }: Dataset): void {
  if (maskFingerprint) map.saveSetting(FINGERPRINT, maskFingerprint);
}

/** A row without a key that has been edited looks like a new one, so its record counts among those that may be doubled. */
export async function countLostRows(scan: MigrationScan): Promise<void> {
  for (const counts of scan.summary.objects.filter(
    ({ toInsert, unmatchedInTarget }) => toInsert > 0 && unmatchedInTarget === 0,
  )) {
    const isLost = (source: string): boolean =>
      source.startsWith(keylessId(counts.object)) && !scan.subset.find(source);
    if (!scan.template.objects?.[counts.object]?.matchOn)
      counts.unmatchedInTarget = await countAlive(scan, counts.object, isLost);
  }
}
