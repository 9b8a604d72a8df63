import { dirname, join, relative, resolve, sep } from 'node:path';
import { pinnedFormats } from '../mapping/values/formats.js';
import { type Migration, planJsonSchema, type StepDraft, stepSchema } from '../model/plan.js';
import { profileOf } from '../rows/readStep.js';
import { digestOfFile } from '../store/fileDigest.js';
import { type ConfirmReplace, writeOutputs } from '../store/outputSet.js';
import type { RunRecord, StoredRows } from '../store/runRecord.js';
import type { StateFolder } from '../store/stateFolder.js';
import type { DraftStep } from './draftStep.js';

/** A copy beside the plan is found by any editor, offline, and on any computer that the folder moves to. */
const SCHEMA_FILE = 'bulkload-plan.schema.json';
/** Version 0.1.0 kept no digests of what it wrote. */
const FIRST_SCHEMA_DIGEST = 'ab5557447a819f7b7e546717ed9b6246510a62836734ccca055a06c5bf211c19';

/** `agreedDigest` is that of a file there which the user has agreed to lose. */
export type PlanTarget = { state: StateFolder; path: string; agreedDigest?: string; confirm: ConfirmReplace };

/** Only a step with a `todo` lacks its object. */
export type WrittenStep = Partial<StepDraft> & { file: string };

/** Makes the step say how its file was read, so that tomorrow's file is read the same way or not at all. */
export function pinFormats(draft: DraftStep, { rows }: RunRecord['steps'][number]): void {
  const { delimiter, encoding } = draft.file;
  const formats = {
    ...(delimiter && { delimiter }),
    ...(encoding && encoding !== 'utf-8' && { encoding }),
    ...pinnedFormats(profileOf(rows as StoredRows).formats),
  };
  const found = Object.entries(formats).filter(([option]) => !(option in draft.step));
  const said = found.map(([option, value]) => `${option} ${JSON.stringify(value)}`).join(', ');
  if (found.length > 0) draft.infer(Object.fromEntries(found), 'formats', said);
}

export async function writePlan(
  { state, path, agreedDigest, confirm }: PlanTarget,
  content: { steps: WrittenStep[] } | { migration: Migration },
): Promise<void> {
  const folder = dirname(resolve(path));
  const body = 'steps' in content ? { steps: content.steps.map((step) => asWritten(step, folder)) } : content;
  await writeOutputs(
    state,
    (open) => {
      const write = (file: string, json: object, digest?: string): void =>
        open(file, { flag: '--plan', isUnedited: () => digestOfFile(file) === digest }).write(
          `${JSON.stringify(json, null, 2)}\n`,
        );
      write(join(folder, SCHEMA_FILE), planJsonSchema(), FIRST_SCHEMA_DIGEST);
      write(path, { $schema: `./${SCHEMA_FILE}`, version: 1, ...body }, agreedDigest);
    },
    confirm,
  );
}

/** In the schema's order, and with paths that hold on any system. */
function asWritten(step: WrittenStep, folder: string): object {
  const fromPlan = (path: string): string => relative(folder, path).split(sep).join('/');
  const written = { ...step, file: fromPlan(step.file), mapping: step.mapping && fromPlan(step.mapping) };
  return Object.fromEntries(stepSchema.keyof().options.map((key) => [key, written[key]]));
}
