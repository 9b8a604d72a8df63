import { isValue } from '../../mapping/matchKey.js';
import { detached } from '../../model/detached.js';
import { quoted } from '../../model/quoted.js';
import { count } from '../../model/text.js';
import type { Conversion } from '../conversion.js';
import type { FileStep } from './fileStep.js';

/** SFDMU inserts each row that the target lacks, while an upsert makes one record of the rows that share a key. */
export async function tellOfSharedKeys({ draft, key }: FileStep, conversion: Conversion): Promise<void> {
  const { operation, columns, nullTokens } = draft.step;
  if (operation !== 'upsert') return;
  const parts = draft.columns.filter(
    ({ name, field }) => columns?.[name] !== null && key.some((part) => part.field === field),
  );
  const seen = new Set<string>();
  let [repeats, example] = [0, ''];
  await draft.read((cells) => {
    const values = parts.map(({ place }) => cells[place].trim());
    if (!values.some((value) => isValue(value) && !nullTokens?.includes(value))) return;
    // Letter case counts in an Id.
    const folded = values.map((value, at) => (parts[at].field?.type === 'reference' ? value : value.toLowerCase()));
    const whole = folded.join('\0');
    if (!seen.has(whole)) seen.add(detached(whole));
    else if (repeats++ === 0) example = values.join(';');
  });
  if (repeats > 0) conversion.tell(draft.name, 'look.sharedKeys', count(repeats), quoted(example));
}
