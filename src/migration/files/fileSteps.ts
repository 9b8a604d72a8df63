import { join } from 'node:path';
import type { Step } from '../../model/plan.js';
import type { RowSource } from '../../source/rowSource.js';
import type { RunStore } from '../../store/runStore.js';
import { asCell } from '../columns.js';
import { isScratch } from '../history.js';
import type { MigrationScan } from '../scan.js';
import { SOURCE_SUFFIX } from '../statusSteps.js';
import { SOURCE_KEY, type SourcedStep } from '../steps.js';
import { downloadFiles, fileNameOf, writeBlankFiles } from './downloadFiles.js';
import { COPIED_FIELDS } from './findFiles.js';

type Columns = NonNullable<Step['columns']>;

/**
 * Downloads into the run's folder what the target lacks, and gives the steps that upload and link it. The row of a file that
 * could not be downloaded fails.
 */
export async function fileStepsOf(
  scan: MigrationScan,
  store: RunStore,
): Promise<{ steps: SourcedStep[]; notes: string[] }> {
  if (!scan.missingFiles) return { steps: [], notes: [] };
  const { documents, links, attachments } = scan.missingFiles;
  const [files, folder] = [[...documents, ...attachments], store.pathOf('files')];
  if (isScratch(store)) writeBlankFiles(files, folder);
  const notes = await downloadFiles(scan.source.client, files, folder);

  // A parent is named in one of two columns: by the target's Id, or by the key of the row that makes it.
  const lookup = (field: string, from: string[]): Columns => ({
    [field]: field,
    [field + SOURCE_SUFFIX]: from.length > 0 ? { field, from: [...new Set(from)] } : null,
  });
  const makers = (named: Array<{ record: string }>): string[] =>
    named.map(({ record }) => scan.subset.find(record)).flatMap((found) => (found?.target ? [] : (found?.step ?? [])));
  const parent = (source: string, target?: string | null): string[] => (target ? [target, ''] : ['', source]);
  const recordCells = (id: string): string[] => parent(id, scan.subset.find(id)?.target);
  const plain = (...fields: string[]): Columns => Object.fromEntries(fields.map((field) => [field, field]));

  const stepOf = (object: string, given: Columns, rows: string[][], tuning: Partial<Step> = {}): SourcedStep[] => {
    if (rows.length === 0) return [];
    const columns = { [SOURCE_KEY]: null, ...given };
    const step: Step = {
      ...tuning,
      name: object,
      object,
      operation: 'insert',
      file: join(folder, object),
      key: SOURCE_KEY,
      columns,
      verbatim: true,
      skipUnchanged: true,
      undo: scan.template.undo,
    };
    const read: RowSource['read'] = async (onRow) =>
      Promise.resolve(rows.forEach((cells, row) => onRow(cells.map(asCell), row + 2)));
    return [{ step, source: { name: object, header: Object.keys(columns), read } }];
  };

  const { tuning } = scan.template;
  const oneByOne = { serial: tuning?.serial, maxParallel: tuning?.maxParallel, batchSize: 1 };
  const steps = [
    ...stepOf(
      'ContentVersion',
      plain('VersionData', 'ContentDocumentId', ...COPIED_FIELDS.ContentVersion),
      documents.map((each) => [each.documentId, fileNameOf(each), each.target ?? '', ...each.values]),
      oneByOne,
    ),
    ...stepOf(
      'ContentDocumentLink',
      {
        ...lookup('ContentDocumentId', links.some(({ target }) => !target) ? ['ContentVersion'] : []),
        ...lookup('LinkedEntityId', makers(links)),
        ...plain('ShareType', 'Visibility'),
      },
      links.map((link) => [
        link.id,
        ...parent(link.documentId, link.target),
        ...recordCells(link.record),
        link.shareType,
        link.visibility,
      ]),
      tuning,
    ),
    ...stepOf(
      'Attachment',
      { ...lookup('ParentId', makers(attachments)), ...plain('Body', ...COPIED_FIELDS.Attachment) },
      attachments.map((each) => [each.id, ...recordCells(each.record), fileNameOf(each), ...each.values]),
      oneByOne,
    ),
  ];
  return { steps, notes };
}
