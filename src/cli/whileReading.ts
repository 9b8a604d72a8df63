import type { Connection } from '@salesforce/core';
import { createLoader, type Loader, type LoaderEvent } from '../index.js';
import { printable } from '../model/text.js';
import { readingText } from '../output/progress.js';
import { askerFor, type Command } from './asking.js';

/** On a terminal, shows which file `work` is reading. Warnings come once it has ended. */
export async function whileReading<T>(
  command: Command,
  connection: Connection | undefined,
  work: (loader: Loader) => Promise<T>,
): Promise<T> {
  const spinner = process.stderr.isTTY ? command.spinner : undefined;
  const warnings: string[] = [];
  const onEvent = (event: LoaderEvent): void => {
    if (event.type === 'warning') warnings.push(event.message);
    if (event.type === 'reading') spinner?.start(readingText(event.step));
  };
  const loader = createLoader({ connection, onEvent, confirm: askerFor(command), startSeconds: process.uptime() });
  const result = await work(loader).finally(() => spinner?.stop());
  for (const warning of warnings) command.warn(printable(warning));
  return result;
}
