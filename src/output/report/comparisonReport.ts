import { count } from '../../model/text.js';
import type { OpenOutput } from '../../store/outputSet.js';
import { type ComparisonView, headerOf, say, type ViewOf } from '../comparison/view.js';
import { markup } from './markup.js';
import { type Figure, page, section, table } from './page.js';
import { writePage } from './writePage.js';

/** Undefined when no page is asked for. */
export const pageWriter = <T>(
  path: string | undefined,
  viewOf: ViewOf<T>,
): ((result: T, open: OpenOutput) => void) | undefined =>
  path === undefined ? undefined : (result, open) => writePage(open, path, comparisonReport(viewOf(result, String)));

function comparisonReport({ kind, headline, subtitle, figures, counts, ...view }: ComparisonView): string {
  const examples = {
    title: say('title.examples'),
    header: headerOf('field', 'line', 'id', ...view.examples.columns),
    rows: view.examples.fields.flatMap(({ name, examples: own }) =>
      own.map(({ line, id, values }) => [name, line, id, ...values.map((value) => value || say('blank'))]),
    ),
  };
  const tables = [{ title: say('title.records'), ...counts }, ...view.tables, examples];
  const notes = view.notes.map((note) => markup`<li>${note}</li>`);
  return page(
    { kind, title: headline, subtitle },
    figures.map(([label, value]): Figure => [label, count(value)]),
    [
      notes.length > 0 && section(say('title.notes'), markup`<ul>${notes}</ul>`),
      tables.map((each) => each.rows.length > 0 && section(each.title, table(each))),
    ],
  );
}
