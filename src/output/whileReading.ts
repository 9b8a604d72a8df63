import { basename } from 'node:path';
import type { SfCommand } from '@salesforce/sf-plugins-core';
import type { ReadingEvents } from '../rows/readPlan.js';
import { messages } from './messages.js';
import { printable } from '../model/text.js';

/** On a terminal, shows which file `work` is reading. */
export async function whileReading<T>(
  { spinner }: Pick<SfCommand<unknown>, 'spinner'>,
  work: (events: ReadingEvents) => Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY) return work({});
  const onReading: ReadingEvents['onReading'] = ({ file }) =>
    spinner.start(messages.getMessage('progress.reading', [printable(basename(file))]));
  return work({ onReading }).finally(() => spinner.stop());
}
