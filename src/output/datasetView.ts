import { dirname } from 'node:path';
import type { DatasetResult } from '../dataset/exportDataset.js';
import { messages } from '../dataset/messages.js';
import { printable } from '../model/text.js';
import { counted } from './counted.js';
import { shellWord } from './shellWord.js';
import { table } from './table.js';
import { sections } from './wrap.js';

export const datasetText = ({ planFile, objects, totalSize, notes }: DatasetResult): string =>
  sections(
    [
      table(
        ['file', 'records'].map((name) => messages.getMessage(`column.${name}`)),
        objects.map(({ file, records }) => [file, records]),
      ),
    ],
    notes.map(printable),
    [
      messages.getMessage('info.written', [counted(totalSize, 'record'), dirname(planFile)]),
      messages.getMessage('info.next', [shellWord(planFile)]),
    ].map(printable),
  );
