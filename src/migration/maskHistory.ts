import { messages } from '../masking/messages.js';
import type { Dataset } from '../model/dataset.js';
import type { MigrationContext } from './context.js';
import type { Layout } from './layout.js';

const replacedFields = ({ masks }: Layout): string[] =>
  masks.listing.maskedFields.flatMap(({ field, as }) => (as === 'invalid' ? [] : field));

/** The fields that have stand-ins. An address that only has ".invalid" appended matches as it is. */
export function maskedFieldsOf(layouts: Layout[]): Dataset['masked'] {
  const fields = layouts.flatMap(({ source, masks }) =>
    masks.listing.maskedFields.flatMap(({ field, as }) =>
      as === 'invalid' ? [] : [[`${source.name}.${field}`, as] as const],
    ),
  );
  return fields.length > 0 ? Object.fromEntries(fields.sort(([one], [other]) => (one < other ? -1 : 1))) : undefined;
}

/** The fields of an object that every run so far has masked. */
function alwaysMasked({ map }: MigrationContext, layout: Layout): string[] {
  const known = map.setting(`masked ${layout.source.name}`);
  const isFirst = map.targets(layout.target.keyPrefix ?? '').count === 0;
  return replacedFields(layout).filter((field) => isFirst || known?.split(',').includes(field));
}

/** For an object that has copies in the target. Once they are gone, their key no longer matters. */
export function refuseOtherKey({ map, masking: { usedKey } }: MigrationContext, object: string): void {
  const earlier = map.setting(`key ${object}`);
  if (usedKey && earlier && earlier !== usedKey.fingerprint)
    throw messages.createError('error.otherKey', [earlier, usedKey.origin, usedKey.fingerprint]);
}

/** A record to update may hold what is now masked, as in a full sandbox. Its old values must then stay off the disk. */
export function mayHoldRealValues(context: MigrationContext, layout: Layout): boolean {
  const fields = replacedFields(layout);
  if (fields.length === 0) return false;
  const isAlwaysMasked = alwaysMasked(context, layout).length === fields.length;
  const doubtful = context.subset.targets(
    layout.source.name,
    isAlwaysMasked ? 'isCopied AND isMapped IS NULL' : 'isCopied',
  );
  for (const id of doubtful.values()) if (!isAlwaysMasked || context.map.sourceOf(id) === undefined) return true;
  return false;
}

export function rememberMasking(context: MigrationContext): void {
  const { map, masking, layouts } = context;
  map.atomically(() => {
    for (const [object, layout] of layouts.known) {
      map.saveSetting(`masked ${object}`, alwaysMasked(context, layout).join());
      if (masking.usedKey && replacedFields(layout).length > 0)
        map.saveSetting(`key ${object}`, masking.usedKey.fingerprint);
    }
  });
}
