import { Messages } from '@salesforce/core';
import { quoted } from '../../model/quoted.js';
import { withoutExactMark } from '../../source/typedCell.js';
import type { Example } from './readings.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
export const messages = Messages.loadMessages('sf-plugin-bulkload', 'values');

export const at = ({ text, line }: Example, cell?: string): string =>
  cell
    ? messages.getMessage('info.exampleInCell', [quoted(withoutExactMark(text)), cell])
    : messages.getMessage('info.example', [quoted(withoutExactMark(text)), line]);
