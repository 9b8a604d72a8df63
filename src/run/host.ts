import type { Step } from '../model/plan.js';
import type { ConnectedOrg } from '../salesforce/connect.js';
import type { RunRecord } from '../store/runRecord.js';
import type { RunStore } from '../store/runStore.js';
import type { StateFolder } from '../store/stateFolder.js';
import type { ChangeQuestion } from './consent.js';
import type { EditedQuestion } from './editedInputs.js';
import type { EraseQuestion } from './erasing.js';
import type { PlanProvider } from './planProvider.js';
import type { RunReport } from './report.js';

export type LoaderEvent =
  | { type: 'started'; report: RunReport }
  | { type: 'reading'; step: Pick<Step, 'name' | 'file' | 'sheet'> }
  | { type: 'warning'; message: string }
  /** About once a second. */
  | { type: 'progress'; report: RunReport }
  /** A request has failed, and is about to be tried again. */
  | { type: 'trouble'; reason: string }
  /** A change that needs no answer is about to start. */
  | ChangeQuestion;

/** What the engine gets from whoever started it. It never prints, and reads no setting of the process. */
export type Host = {
  state: StateFolder;
  signal?: AbortSignal;
  onEvent?: (event: LoaderEvent) => void;
  /** What it took to get to this call's work, which a run spends again. */
  startMs?: number;
  /** Absent where nobody can answer. */
  confirm?: (question: ChangeQuestion | EraseQuestion | EditedQuestion) => Promise<boolean>;
  providerOf(record: RunRecord): Promise<PlanProvider>;
  /** The org that a stored run loads into. */
  orgOf(store: RunStore): Promise<ConnectedOrg>;
};
