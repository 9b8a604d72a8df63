import { BigNumber } from 'bignumber.js';
import { isDelete } from '../../model/plan.js';
import { count } from '../../model/text.js';
import { isFinished } from '../../run/report.js';
import type { Verification } from '../../verify/verify.js';
import { counted } from '../counted.js';
import { countsOf, fieldName, headerOf, say, type ViewOf } from './view.js';

export const verifyView: ViewOf<Verification> = (verification, nameOf) => {
  const { steps, runId, org, agrees } = verification;
  const fields = steps.flatMap((step) =>
    step.fields.map((each) => ({ ...each, name: fieldName(steps, step.name, each.field) })),
  );
  const totals = steps.flatMap((step) =>
    step.totals.map(({ field, sent, stored }) => [fieldName(steps, step.name, field), ...amounts(sent, stored)]),
  );
  return {
    kind: say('verify.kind'),
    headline: headlineOf(verification),
    subtitle: say('verify.run', runId, nameOf(org.username)),
    isGood: agrees,
    ...countsOf(steps, 3, {
      same: ({ records }) => records.same,
      different: ({ records }) => records.different,
      missing: ({ records }) => records.missing,
      unknown: ({ rows }) => rows.unknown,
    }),
    tables: [
      {
        title: say('title.totals'),
        header: headerOf('total', 'sent', 'stored', 'difference'),
        rows: totals,
        hasAmounts: true,
      },
      {
        title: say('title.fields'),
        header: headerOf('field', 'different'),
        rows: fields.map(({ name, different }) => [name, different]),
      },
    ],
    examples: {
      columns: ['sent', 'stored'],
      wording: 'example.verify',
      fields: fields.map(({ name, examples }) => ({
        name,
        examples: examples.map(({ line, id, org: stored, file }) => ({ line, id, values: [file, stored] })),
      })),
    },
    notes: notesOf(verification),
  };
};

/** With the same number of decimal places, and none lost. */
function amounts(sent: string, stored: string): string[] {
  const numbers = [new BigNumber(sent), new BigNumber(stored), new BigNumber(stored).minus(sent)];
  const places = Math.max(...numbers.map((number) => number.decimalPlaces() ?? 0));
  return numbers.map((number) => number.toFormat(places === 1 ? 2 : places));
}

function headlineOf({ records: { same, different, missing }, steps, agrees }: Verification): string {
  const all = counted(same + different + missing, 'record');
  if (different + missing > 0) return say('verify.differs', all, count(different), count(missing));
  if (!agrees) return say('verify.unproven', all);
  if (same === 0) return say('verify.nothing');
  if (steps.every(({ operation }) => isDelete(operation))) return say('verify.deleted', all);
  return say(steps.some(({ uncompared }) => uncompared.length > 0) ? 'verify.agreesInPart' : 'verify.agrees', all);
}

function notesOf({ runId, state, undoneBy, rows, rowsInFlight, records, settled, steps }: Verification): string[] {
  const unknown = rows.unknown - rowsInFlight;
  return [
    !isFinished(state) && say('verify.unfinished', state),
    undoneBy !== undefined && say('verify.undone', undoneBy),
    ...steps.map(({ name, notDeleted }) => notDeleted > 0 && say('verify.present', name, count(notDeleted))),
    records.missing > 0 && say('verify.missing'),
    ...steps.flatMap(({ name, uncompared }) =>
      uncompared.map(({ field, reason }) => say('verify.uncompared', name, field, say(`reason.${reason}`))),
    ),
    rows.failed + rows.unprocessed > 0 && say('verify.unsaved', count(rows.failed), count(rows.unprocessed)),
    settled > 0 && say('verify.settled', count(settled)),
    unknown > 0 && say('verify.unknown', count(unknown)),
    rowsInFlight > 0 && state !== 'running' && say('verify.inFlight', count(rowsInFlight), runId),
  ].filter((note) => note !== false);
}
