import { messages as maskingMessages } from '../masking/messages.js';
import { maskingNotes } from '../masking/notes.js';
import type { Layout } from '../migration/layout.js';
import { messages as migrationMessages } from '../migration/messages.js';
import type { SpecialCase } from '../migration/summary.js';
import { fieldOf } from '../migration/template.js';
import { count } from '../model/text.js';
import { messages } from './messages.js';
import type { ReadOrg } from './readOrg.js';
import { HAS_ROW, unwrittenKeysOf } from './writeTable.js';

/** Every way in which the files differ from the org's records. */
export function exportNotes(read: ReadOrg, layouts: Layout[]): string[] {
  const { subset, masking, names } = read;
  const objects = layouts.map(({ source, masks }) => ({ object: source.name, ...masks.listing }));
  const emptied = subset.all<{ object: string; field: string; records: number }>(
    `SELECT object, field, count(*) AS records FROM link JOIN record ON seq = child
     WHERE isCopied AND field <> '' AND parent NOT IN (SELECT value FROM json_each(?))
       AND NOT (SELECT ${HAS_ROW} FROM record WHERE id = parent) GROUP BY 1, 2`,
    JSON.stringify([...names.keys()]),
  );
  const users = [...names.values()].filter(({ kind }) => kind.object === 'User').length;
  return [
    ...maskingNotes({ mask: masking.level, masksInDoubt: false, objects }),
    ...(masking.level === 'personal' && users > 0
      ? [maskingMessages.getMessage('note.usernames', [count(users)])]
      : []),
    ...subset
      .all<SpecialCase>('SELECT * FROM special ORDER BY object, kind')
      .map(({ object, kind, records }) =>
        (kind === 'convertedLead' ? messages : migrationMessages).getMessage(`note.${kind}`, [object, count(records)]),
      ),
    ...emptied.map(({ object, field, records }) =>
      messages.getMessage('note.emptied', [object, field, count(records)]),
    ),
    ...layouts.flatMap(leftOutFields),
    ...objects.flatMap(({ object }) => {
      const keys = unwrittenKeysOf(read, object).join(', ');
      return keys ? messages.getMessage('note.unwrittenKeys', [object, keys]) : [];
    }),
  ];
}

/** Those that a load could have written. */
function leftOutFields({ source, skipped }: Layout): string[] {
  const lists = Object.groupBy(skipped, ({ field, reason }) => {
    const { custom, calculated, defaultedOnCreate } = fieldOf(source, field);
    return reason === 'computed' && custom && !calculated && !defaultedOnCreate ? 'readOnly' : reason;
  });
  return (['readOnly', 'binary'] as const).flatMap((reason) => {
    const fields = lists[reason]?.map(({ field }) => field).join(', ');
    return fields ? messages.getMessage(`skipped.${reason}`, [source.name, fields]) : [];
  });
}
