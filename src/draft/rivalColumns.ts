import { quoted } from '../model/quoted.js';
import { type DraftColumn, type DraftStep, listed, skipping } from './draftStep.js';

/**
 * Of several columns for one field, keeps one that holds all that the others do in every row. Where there is none, only
 * the user knows which is right.
 */
export async function settleRivalColumns(draft: DraftStep, loaded: DraftColumn[]): Promise<void> {
  const groups = [...Map.groupBy(loaded, ({ target }) => target).values()].filter((group) => group.length > 1);
  if (groups.length === 0) return;

  const lacking = new Set<DraftColumn>();
  await draft.read((cells) => {
    for (const group of groups) {
      const values = group.map(({ place }) => cells[place].trim());
      const filled = values.filter(Boolean);
      for (const [at, column] of group.entries()) if (filled.some((value) => value !== values[at])) lacking.add(column);
    }
  });

  for (const group of groups) {
    const [{ target = '' }] = group;
    const names = group.map(({ name }) => name);
    const whole = group.find((column) => !lacking.has(column));
    if (new Set(names).size < names.length) draft.mark('todo.sameName', target);
    else if (!whole) draft.mark('todo.rivals', listed(names), target);
    else {
      const others = names.filter((name) => name !== whole.name);
      draft.infer({ columns: skipping(others) }, 'column.repeated', listed(others), quoted(whole.name));
    }
  }
}
