import { count } from '../model/text.js';
import { messages } from './messages.js';

/** "1 row", "2,000 rows", and with a `kind`, "1 Account record". */
export const counted = (number: number, noun: 'row' | 'record' | 'batch', kind?: string): string =>
  [count(number), kind ?? [], messages.getMessages(`noun.${noun}`)[number === 1 ? 0 : 1]].flat().join(' ');
