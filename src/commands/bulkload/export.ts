import { readFile } from 'node:fs/promises';
import { type Connection, Messages } from '@salesforce/core';
import { Flags, toHelpSection } from '@salesforce/sf-plugins-core';
import { askerFor } from '../../cli/asking.js';
import { BAD_FLAGS_EXIT_CODE } from '../../cli/badFlags.js';
import { BulkloadCommand } from '../../cli/bulkloadCommand.js';
import { datasetFlags, selectionFromFlags } from '../../cli/datasetFlags.js';
import { INTERRUPTED_EXIT_CODE, interruption } from '../../cli/interruption.js';
import { connectionOf } from '../../cli/runFlags.js';
import { usageOf } from '../../cli/usage.js';
import { type ExportResult } from '../../export/exportQuery.js';
import { DEFAULT_CHUNK_SIZE, formatOf, RESULT_FORMATS } from '../../export/formats.js';
import { createLoader, type DatasetResult, type Loader } from '../../index.js';
import { BULK_APIS, DELIMITERS } from '../../model/choices.js';
import { printable } from '../../model/text.js';
import { counted } from '../../output/counted.js';
import { datasetText } from '../../output/datasetView.js';
import { writtenText } from '../../plan/writtenText.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'bulkload.export');

const SOURCES = ['query', 'query-file', 'output-dir'];

export type ExportOutcome = ExportResult | DatasetResult;

export default class BulkloadExport extends BulkloadCommand<ExportOutcome> {
  public static override readonly summary = messages.getMessage('summary');
  public static override readonly description = messages.getMessage('description');
  public static override readonly usage = usageOf(messages);
  public static override readonly examples = messages.getMessages('examples');

  public static override readonly errorCodes = toHelpSection('ERROR CODES', {
    '0': messages.getMessage('exitCode.whole'),
    '1': messages.getMessage('exitCode.error'),
    '2': messages.getMessage('exitCode.badFlags'),
    '69': messages.getMessage('exitCode.tryLater'),
    '130': messages.getMessage('exitCode.interrupted'),
  });

  public static override readonly flags = {
    'target-org': Flags.requiredOrg(),
    'api-version': Flags.orgApiVersion(),
    query: Flags.string({
      summary: messages.getMessage('flags.query.summary'),
      char: 'q',
      exactlyOne: SOURCES,
    }),
    'query-file': Flags.file({
      summary: messages.getMessage('flags.query-file.summary'),
      exists: true,
      exactlyOne: SOURCES,
    }),
    'output-file': Flags.file({
      summary: messages.getMessage('flags.output-file.summary'),
      exactlyOne: ['output-file', 'output-dir'],
    }),
    'all-rows': Flags.boolean({ summary: messages.getMessage('flags.all-rows.summary') }),
    'result-format': Flags.option({
      summary: messages.getMessage('flags.result-format.summary'),
      char: 'r',
      options: RESULT_FORMATS,
      default: 'csv' as const,
    })(),
    'column-delimiter': Flags.option({
      summary: messages.getMessage('flags.column-delimiter.summary'),
      options: DELIMITERS,
    })(),
    'line-ending': Flags.option({
      summary: messages.getMessage('flags.line-ending.summary'),
      options: ['LF', 'CRLF'] as const,
    })(),
    bom: Flags.boolean({ summary: messages.getMessage('flags.bom.summary') }),
    wait: Flags.integer({
      summary: messages.getMessage('flags.wait.summary'),
      char: 'w',
      helpValue: '<minutes>',
    }),
    restart: Flags.boolean({ summary: messages.getMessage('flags.restart.summary'), exclusive: ['output-dir'] }),
    api: Flags.option({
      summary: messages.getMessage('flags.api.summary'),
      options: BULK_APIS,
      default: 'bulk2' as const,
    })(),
    'chunk-size': Flags.integer({
      summary: messages.getMessage('flags.chunk-size.summary'),
      description: messages.getMessage('flags.chunk-size.description'),
      min: 1,
      max: 250_000,
      default: DEFAULT_CHUNK_SIZE,
    }),
    ...datasetFlags,
  };

  public async run(): Promise<ExportOutcome> {
    const { flags, metadata } = await this.parse(BulkloadExport);
    const connection = connectionOf(flags['target-org'], flags['api-version']);
    const { 'output-dir': folder, 'output-file': filePath = '', force } = flags;
    if (folder !== undefined) {
      const migration = await selectionFromFlags(flags);
      const dataset = await this.exporting(connection, async (loader) =>
        loader.exportDataset({ migration, folder, force }),
      );
      this.log(datasetText(dataset));
      return dataset;
    }

    if ((flags.wait ?? 1) < 1) throw messages.createError('error.mustWait', [], [], BAD_FLAGS_EXIT_CODE);
    if (!metadata.flags['chunk-size']?.setFromDefault && flags.api !== 'bulk1') {
      throw messages.createError('error.chunksNeedBulk1', [], [], BAD_FLAGS_EXIT_CODE);
    }
    const format = metadata.flags['result-format']?.setFromDefault ? formatOf(filePath) : flags['result-format'];
    if (format !== 'csv' && (flags['column-delimiter'] ?? flags['line-ending'] ?? flags.bom)) {
      throw messages.createError('error.onlyForCsv', [], [], BAD_FLAGS_EXIT_CODE);
    }

    const soql = flags.query ?? (await readQuery(flags['query-file']!));
    const result = await this.exporting(connection, async (loader, show) =>
      loader.export({
        soql,
        filePath,
        api: flags.api,
        allRows: flags['all-rows'],
        chunkSize: flags['chunk-size'],
        format,
        columnDelimiter: flags['column-delimiter'],
        lineEnding: flags['line-ending'],
        bom: flags.bom,
        waitMinutes: flags.wait,
        restart: flags.restart,
        onResume: (queriedAt) => this.warn(messages.getMessage('warning.resumed', [queriedAt])),
        onProgress: (records) => show(counted(records, 'record')),
      }),
    );
    this.log(messages.getMessage('info.written', [counted(result.totalSize, 'record'), result.filePath]));
    return result;
  }

  private async exporting<T>(
    connection: Connection | undefined,
    work: (loader: Loader, show: (status: string) => void) => Promise<T>,
  ): Promise<T> {
    // A log would get a line for every change.
    const spinner = process.stderr.isTTY ? this.spinner : undefined;
    const show = (status: string): void => {
      if (spinner) spinner.status = printable(status);
    };
    spinner?.start(messages.getMessage('info.exporting'), messages.getMessage('info.waiting'));
    const loader = createLoader({
      connection,
      confirm: askerFor(this),
      signal: interruption(() => messages.createError('error.interrupted', [], [], INTERRUPTED_EXIT_CODE)),
      onEvent(event) {
        if (event.type === 'trouble') show(messages.getMessage('info.tryingAgain', [event.reason]));
        if (event.type === 'reading') show(event.step.name);
      },
    });
    const result = await work(loader, show);
    spinner?.stop();
    return result;
  }
}

const readQuery = async (path: string): Promise<string> =>
  readFile(path)
    .then(writtenText)
    .catch(({ message }: Error) => {
      throw messages.createError('error.unreadableQuery', [path, message], [], BAD_FLAGS_EXIT_CODE);
    });
