import chalk from 'chalk';
import { printable } from '../model/text.js';

/** The colours and weights that the views use, which can neither move the cursor nor hide text. */
// eslint-disable-next-line no-control-regex
const OWN_STYLE = /(\x1b\[(?:[12]|22|3[1-69])m)/;

/** Every control character but the line break, as text. */
export const printableLines = (text: string): string => text.split(/\r?\n/).map(printable).join('\n');

/** The same for a view, which may be in colour. */
export const printableView = (text: string): string =>
  chalk.level === 0
    ? printableLines(text)
    : text
        .split(OWN_STYLE)
        .map((part, place) => (place % 2 === 0 ? printableLines(part) : part))
        .join('');
