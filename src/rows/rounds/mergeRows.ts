import type { Line, RoundScope, RoundStage } from './roundStage.js';

/**
 * Gives the line of a record with several rows the effect that they would have one after another: field by field, the last
 * value wins and a blank changes nothing. A field that a later row has already saved is left alone. `convert` fills in
 * the values of one row.
 */
export function mergingRows({ pass, slots, selection }: RoundScope, convert: RoundStage): RoundStage {
  if (selection.repeats.size === 0) return convert;
  const { file, identity } = pass.rows;
  const isKey = slots.map(({ field }) => field.name === 'Id' || field === identity?.field);
  const currencyPlace = slots.findIndex(({ field }) => field.name === 'CurrencyIsoCode');

  const take = (line: Line): boolean => {
    const record = selection.repeats.get(line.row);
    if (!record) return convert.take(line);
    // What later rows saved has gone with their record, so the one that an upsert makes needs every value.
    const isGone = line.matches?.length === 0 && !line.likelyRecord;
    const savedLater = new Set(isGone ? [] : record.savedLater);
    const carried: number[] = [];
    line.values = slots.map(() => '');
    for (const row of [...record.rows, ...savedLater].sort((one, other) => one - other)) {
      const { cells, line: fileLine } = file.at(row);
      const own: Line = {
        ...line,
        row,
        cells,
        fileLine,
        values: [],
        isUnlinked: false,
        currency: line.values[currencyPlace],
      };
      if (savedLater.has(row)) {
        slots.forEach(({ columns }, place) => {
          if (!isKey[place] && columns.some((column) => column.valueOf(cells, row) !== '')) line.values[place] = '';
        });
      } else if (convert.take(own)) {
        own.values.forEach((value, place) => value !== '' && (line.values[place] = value));
        line.isUnlinked ||= own.isUnlinked;
        carried.push(row);
      }
    }
    line.carried = carried;
    return carried.length > 0;
  };
  return { take };
}
