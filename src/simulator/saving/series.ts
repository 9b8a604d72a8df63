import type { Value } from '../data/column.js';
import { addRecord, type ObjectRule, put } from './objectRule.js';

const DAY_MS = 86_400_000;
const OF_OCCURRENCE = ['Subject', 'WhoId', 'WhatId', 'OwnerId', 'Status', 'Priority', 'DurationInMinutes'];

/** A new series makes its occurrences, here one a day. The row of a pattern is the first of them; any other is none. */
export const series: ObjectRule = {
  after(org, table, { event, row }) {
    const read = (name: string): Value => table.read(row, name);
    const pattern = read('Recurrence2PatternText') as string | null;
    if (event !== 'insert' || !(read('IsRecurrence') || pattern)) return;
    const RecurrenceActivityId = table.handle(row);
    put(table, row, { RecurrenceActivityId });

    const first = read('RecurrenceStartDateOnly') ?? read('RecurrenceStartDateTime') ?? read('StartDateTime');
    const start = new Date(first as string | number).getTime();
    const days = pattern
      ? Number(/COUNT=(\d+)/.exec(pattern)?.[1])
      : Math.ceil((Date.parse(read('RecurrenceEndDateOnly') as string) - start) / DAY_MS) + 1;
    const shared = Object.fromEntries(OF_OCCURRENCE.flatMap((name) => (table.field(name) ? [[name, read(name)]] : [])));
    for (let day = pattern ? 1 : 0; day < days; day++) {
      const at = start + day * DAY_MS;
      const when: Record<string, Value> =
        table.name === 'Task' ? { ActivityDate: new Date(at).toISOString().slice(0, 10) } : { StartDateTime: at };
      addRecord(org, table.name, { ...shared, ...when, RecurrenceActivityId });
    }
  },
};
