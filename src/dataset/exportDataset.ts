import { basename, dirname, join, resolve } from 'node:path';
import { findFiles } from '../migration/files/findFiles.js';
import { messages as fileMessages } from '../migration/files/messages.js';
import { maskedFieldsOf } from '../migration/maskHistory.js';
import type { Dataset } from '../model/dataset.js';
import type { MaskLevel } from '../model/masks.js';
import type { Migration, Plan, WrittenStep } from '../model/plan.js';
import { DEFAULT_PLAN_FILE, readPlanFile } from '../plan/planFile.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import { removePartialFiles } from '../store/outputFile.js';
import { type ConfirmReplace, type OpenOutput, writeOutputs } from '../store/outputSet.js';
import type { StateFolder } from '../store/stateFolder.js';
import { exportNotes } from './exportNotes.js';
import { FILE_FOLDER } from './fileList.js';
import { KEY_COLUMN } from './format.js';
import { datasetIdOf } from './heldMasks.js';
import { messages } from './messages.js';
import { type ReadOrg, withRecordsOf } from './readOrg.js';
import { staleFilesOf, writeFiles } from './writeFiles.js';
import { unwrittenKeysOf, writeTable, type WrittenTable } from './writeTable.js';

const OUTPUT = { flag: '--output-dir' };

export type DatasetResult = {
  planFile: string;
  totalSize: number;
  objects: Array<{ object: string; file: string; records: number }>;
  mask: MaskLevel;
  /** What is masked, and what is left out. */
  notes: string[];
};

type Destination = {
  folder: string;
  state: StateFolder;
  confirm: ConfirmReplace;
  /** Files may be written beside masked records. */
  force?: boolean;
  signal?: AbortSignal;
  onReading?: (object: string) => void;
};

/** Writes the records that a migration would copy as CSV files and their plan, all or none. */
export async function exportDataset(org: ConnectedOrg, migration: Migration, to: Destination): Promise<DatasetResult> {
  const planFile = join(to.folder, DEFAULT_PLAN_FILE);
  // One that cannot be read has been edited, and is asked about with the other files.
  const earlier = await readPlanFile(planFile).catch(() => undefined);
  if (earlier && !earlier.dataset && !(await to.confirm([planFile])))
    throw messages.createError('error.otherPlan', [planFile]);

  return withRecordsOf(org, migration, to, async (read) => {
    const dataset = datasetOf(read);
    const [before, now] = [earlier?.dataset?.maskFingerprint, read.masking.usedKey];
    if (before && now && before !== now.fingerprint && !(await to.confirm([planFile])))
      throw messages.createError('error.exportedWithOtherKey', [to.folder, before, now.origin, now.fingerprint]);

    const files = migration.files ? await findFiles(read) : undefined;
    const unmasked = read.masking.level === 'none' ? 0 : Object.values(files ?? {}).flat().length;
    if (unmasked > 0 && !to.force) throw fileMessages.createError('error.unmaskedExport', [unmasked], [], 2);

    const fill = async (open: OpenOutput): Promise<DatasetResult> => {
      const layouts = await Promise.all(read.objects.map(async (object) => read.layouts.of(object)));
      const [objects, steps]: [DatasetResult['objects'], WrittenStep[]] = [[], []];
      for (const layout of layouts) {
        const object = layout.source.name;
        const file = join(to.folder, fileNameOf(object));
        const table = await writeTable(read, layout, open(file, OUTPUT), to.signal);
        objects.push({ object, file, records: table.records });
        steps.push(stepOf(read, object, table));
      }
      open(planFile, OUTPUT).write(`${JSON.stringify({ version: 1, dataset, steps }, null, 2)}\n`);
      const fileNotes = files ? await writeFiles(read, files, { ...to, open: (path) => open(path, OUTPUT) }) : [];
      const stale = [
        ...staleFiles(earlier, to.folder, read.objects),
        ...(earlier?.dataset?.files ? staleFilesOf(to.folder, files) : []),
      ];
      for (const file of stale) Object.assign(open(file, OUTPUT), { isDropped: true }).finish();
      const totalSize = objects.reduce((sum, { records }) => sum + records, 0);
      return {
        planFile,
        totalSize,
        objects,
        mask: read.masking.level,
        notes: [...exportNotes(read, layouts), ...fileNotes],
      };
    };
    // What a killed export has left may not be masked, and would be committed with the rest.
    [to.folder, join(to.folder, FILE_FOLDER)].forEach(removePartialFiles);
    return writeOutputs(to.state, fill, to.confirm);
  });
}

const fileNameOf = (object: string): string => `${object}.csv`;

function datasetOf({ source, template, masking, layouts }: ReadOrg): Dataset {
  return {
    id: datasetIdOf(source.client.session.orgId, template.roots[0].object),
    mask: masking.level,
    maskFingerprint: masking.usedKey?.fingerprint,
    masked: maskedFieldsOf([...layouts.known.values()]),
    ...(template.files && { files: true }),
  };
}

function stepOf(read: ReadOrg, object: string, { keyColumns, verbatim }: WrittenTable): WrittenStep {
  const { objects, fallbackOwner, undo, maxFailures, tuning } = read.template;
  const columns: WrittenStep['columns'] = { [KEY_COLUMN]: null };
  for (const [header, from] of keyColumns) columns[header] = { from: from.length > 1 ? from : from[0] };
  const matchOn = unwrittenKeysOf(read, object).length > 0 ? undefined : objects?.[object]?.matchOn;
  const settings = { matchOn, fallbackOwner, undo, maxFailures, ...tuning };
  return {
    object,
    file: fileNameOf(object),
    key: KEY_COLUMN,
    columns,
    ...(verbatim.length > 0 && { verbatim }),
    ...settings,
  };
}

/** What an earlier export wrote for objects that this one lacks. It may not have been masked. */
const staleFiles = (earlier: Plan | undefined, folder: string, objects: string[]): string[] =>
  (earlier?.dataset ? earlier.steps : [])
    .filter(({ object, file }) => dirname(file) === resolve(folder) && basename(file) === fileNameOf(object))
    .filter(({ object }) => !objects.some((each) => each.toLowerCase() === object.toLowerCase()))
    .map(({ file }) => file);
