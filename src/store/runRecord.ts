import type { Operation, Plan, Step } from '../model/plan.js';

/** A step's rows, once its source has been read whole. */
export type StoredRows = {
  /** The row file's name in the run's folder. */
  fileName: string;
  header: string[];
  count: number;
  /** Equal for loads of the same rows into the same fields, in any order and file form. */
  fingerprint: string;
  /** What reading decided about the columns. */
  profile: unknown;
  /** Oldest first. */
  earlierReadings?: EarlierReading[];
};

/** How a step's cells were read up to a commit, after which a retry was told to read them otherwise. */
export type EarlierReading = { lastCommit: number; settings: Partial<Step>; profile: unknown };

export type LoadTarget = { orgId: string; object: string; operation: Operation };

/** One step of one run. */
export type StepLoad = LoadTarget & { runId: string; step: number; fingerprint: string };

export type Stop = { reason: string; message: string; actions: string[] };

/** Figures that only the driving process knows. */
export type LiveFigures = { rowsPerMinute: number; running: number; secondsLeft?: number };

export type OrgLogin = { id: string; username: string; apiVersion: string };

/** The run is the undo of another. */
export type UndoRecord = {
  runId: string;
  /** It was begun with leave to take others' later work back too. */
  isForced: boolean;
  /** For the steps that it has yet to plan. */
  settings?: Partial<Step>;
  /** Whose saves may be those of the run. */
  usernames?: string[];
  /** It has judged the records, and the user has agreed. */
  isPlanned?: boolean;
};

/** All that a run keeps about itself, apart from rows, outcomes and batches. */
export type RunRecord = {
  /** With the plan file that its steps were read from, if any. */
  plan: Plan & { file?: string };
  org: OrgLogin;
  /** The org that a migration reads. */
  source?: OrgLogin;
  /** The fields to which a migration has given stand-ins, as Contact.Email. */
  masked?: string[];
  createdAt: string;
  /** The user's answers, so that `resume` needs no flags. */
  consent: { force: boolean; noPrompt: boolean };
  /** Its provider sends only what the org lacks, so it needs no guard against repeats. */
  isIdempotent?: boolean;
  undo?: UndoRecord;
  /** The run that undoes this one, from before that one's first write. */
  undoneBy?: string;
  /** "reading" lasts until all checks have passed; nothing is sent before. */
  phase: 'reading' | 'loading' | 'finished' | 'cancelled';
  stop?: Stop;
  steps: Array<{ rows?: StoredRows; earlyStops?: number; reopenFailed?: boolean }>;
  notes: string[];
  apiCalls: number;
  /** Time spent driving the run. */
  elapsedMs: number;
  /** Of the process that drove it last. */
  pid?: number;
  live?: LiveFigures;
};

type Session = { orgId: string; username: string; apiVersion: string };

const loginOf = ({ orgId, username, apiVersion }: Session): OrgLogin => ({ id: orgId, username, apiVersion });

export const newRunRecord = (plan: Plan, target: Session, source?: Session): RunRecord => ({
  plan,
  org: loginOf(target),
  source: source && loginOf(source),
  createdAt: new Date().toISOString(),
  consent: { force: false, noPrompt: false },
  phase: 'reading',
  steps: plan.steps.map(() => ({})),
  notes: [],
  apiCalls: 0,
  elapsedMs: 0,
});

type Format1 = Omit<RunRecord, 'consent' | 'steps'> & {
  consent: { repeat: boolean; delete: boolean };
  steps: Array<{ rows?: Omit<StoredRows, 'profile'> & { survey: unknown } }>;
};

export function fromFormat1(stored: unknown): RunRecord {
  const { consent, steps, ...record } = stored as Format1;
  return {
    ...record,
    consent: { force: consent.repeat, noPrompt: consent.delete },
    isIdempotent: record.plan.migration !== undefined,
    steps: steps.map(({ rows, ...step }) => {
      if (!rows) return step;
      const { survey, ...rest } = rows;
      return { ...step, rows: { ...rest, profile: survey } };
    }),
  };
}
