import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { DELIMITERS } from '../../model/choices.js';
import type { ColumnDetails, StepDraft } from '../../model/plan.js';
import { quoted } from '../../model/quoted.js';
import { sameName } from '../../salesforce/describe.js';
import { SEPARATORS } from '../../source/csvLayout.js';
import { openFile } from '../../source/openFile.js';
import type { Conversion } from '../conversion.js';
import { messages } from '../messages.js';
import type { Entry, Script } from './script.js';

const NULL_TOKENS = ['null', 'NULL', 'undefined', 'UNDEFINED', '#n/a', '#ERROR!', '#VALUE!'];

/** The folder of an export.json: its CSV files, how they are read, and the two that hold mappings. */
export class CsvFolder {
  public readonly options: Partial<StepDraft>;
  private readonly path: string;

  public constructor(
    private readonly keys: Script['keys'],
    private readonly conversion: Conversion,
  ) {
    this.path = dirname(resolve(conversion.path));
    const separator = keys.csvFileDelimiter ?? keys.csvReadFileDelimiter;
    const delimiter = DELIMITERS.find((name) => SEPARATORS[name] === separator || sameName(name, separator ?? ''));
    if (separator && !delimiter) conversion.refuse('csvFileDelimiter', 'delimiter', quoted(separator));
    this.options = {
      ...(delimiter && { delimiter }),
      ...(keys.csvFileEncoding && { encoding: keys.csvFileEncoding.replace(/^utf(?=\d)/i, 'utf-') }),
      ...(keys.csvUseEuropeanDateFormat && { dateFormat: 'DMY' }),
      ...(keys.concurrencyMode === 'serial' && { serial: true }),
      ...(keys.csvInsertNulls !== false && { blankClears: true }),
      nullTokens: NULL_TOKENS,
    };
  }

  /** Where the file is, in any letter case. */
  public find(stem: string, set = 1): string {
    const isApart = set > 1 && this.keys.useSeparatedCSVFiles;
    const folder = isApart ? join(this.path, 'objectset_source', `object-set-${set}`) : this.path;
    const found = existsSync(folder) ? readdirSync(folder).filter((name) => sameName(name, `${stem}.csv`)) : [];
    if (found.length === 0) throw messages.createError('error.noCsv', [join(folder, `${stem}.csv`)]);
    return join(folder, found.find((name) => name === `${stem}.csv`) ?? found[0]);
  }

  /** The entry's target object, and the target of each renamed field, by its name in lower case. */
  public async renamesOf(entry: Entry): Promise<{ object: string; fields: Map<string, string> }> {
    const hasFile =
      entry.keys.useFieldMapping && readdirSync(this.path).some((name) => sameName(name, 'FieldMapping.csv'));
    const pairs = [
      ...(hasFile ? await this.rowsFor(entry, 'FieldMapping', ['FieldName', 'Target']) : []),
      ...entry.mappings.flatMap(({ sourceField, targetField, targetObject }) => [
        ['', targetObject ?? ''],
        ...(sourceField ? [[sourceField, targetField ?? '']] : []),
      ]),
    ];
    const fields = new Map(pairs.filter(([, to]) => to).map(([from, to]) => [from.toLowerCase(), to]));
    const object = fields.get('') ?? entry.object;
    fields.delete('');
    return { object, fields };
  }

  /** The table of each field, by its name in lower case. */
  public async tablesOf(entry: Entry): Promise<Map<string, ColumnDetails>> {
    const rows = entry.keys.useValuesMapping
      ? await this.rowsFor(entry, 'ValueMapping', ['FieldName', 'RawValue', 'Value'])
      : [];
    const tables = new Map<string, ColumnDetails>();
    for (const [field, raw, value] of rows) {
      if (/^\/.*\/$/s.test(raw) || /eval\s*\(/i.test(value))
        this.conversion.refuse('ValueMapping.csv', 'valueCode', `${entry.object}.${field}`, quoted(raw));
      if (value === '') continue;
      const [table = {}, result] = [tables.get(field.toLowerCase()), /^(?:null|#N\/A)$/i.test(value) ? '#N/A' : value];
      // SFDMU writes a blank as #N/A, and reads it back as a blank.
      const values = { ...(table.values as Record<string, string>), [raw || '#N/A']: result };
      tables.set(field.toLowerCase(), { ...table, values, keepOthers: true, ...(raw === '' && { default: result }) });
    }
    return tables;
  }

  private async rowsFor({ object }: Entry, stem: string, names: string[]): Promise<string[][]> {
    const path = this.find(stem);
    const file = await openFile(path, { encoding: this.options.encoding });
    const wanted = ['ObjectName', ...names];
    const places = wanted.map((name) => file.header.findIndex((column) => sameName(column, name)));
    if (places.includes(-1)) throw messages.createError('error.mappingHeader', [path, wanted.join(', ')]);
    const rows: string[][] = [];
    await file.read((cells) => {
      const [own, ...rest] = places.map((place) => cells[place].trim());
      if (sameName(own, object)) rows.push(rest);
    });
    return rows;
  }
}
