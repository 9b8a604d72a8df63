import { quoted } from '../model/quoted.js';
import { type DraftColumn, type DraftStep, isStated, listed, skipping } from './draftStep.js';

/**
 * Of several columns for one field, keeps one that holds all that the others do in every row. Where there is none, only
 * the user knows which is right.
 */
export async function settleRivalColumns(draft: DraftStep, loaded: DraftColumn[]): Promise<void> {
  const destination = (column: DraftColumn): string =>
    JSON.stringify(isStated(draft, column) ? draft.step.columns?.[column.name] : column.target);
  const groups = [...Map.groupBy(loaded, destination).values()].filter((group) => group.length > 1);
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
    const target = group[0].field?.name ?? '';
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
