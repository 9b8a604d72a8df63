import { reportOf, type RunReport } from '../run/report.js';
import type { RunStore } from '../store/runStore.js';
import { toSeconds } from './estimate.js';
import { skewInFile } from './fileShape.js';
import { byWeight, type Finding, finding, percent } from './finding.js';
import type { TimedBatch } from './forecast.js';
import { pastTimeline } from './pastTimeline.js';

/** What a run's own store shows, with no org to ask. */
export type RunReview = {
  report: RunReport;
  findings: Finding[];
  timeline: TimedBatch[];
  /** Summed over all batches. */
  orgTime: { processingMs: number; apexMs: number };
};

const NOTABLE_APEX_SHARE = 0.2;

export async function reviewRun(store: RunStore): Promise<RunReview> {
  const report = reportOf(store);
  const findings: Finding[] = [];
  const orgTime = { processingMs: 0, apexMs: 0 };
  for (const [index, { name: step, rows, lockFailures }] of report.steps.entries()) {
    const counts = [
      ['FAILED_ROWS', 'error', rows.failed],
      ['UNKNOWN_ROWS', 'error', rows.unknown - report.steps[index].rowsInFlight],
      ['LOCK_FAILURES', 'warning', lockFailures],
    ] as const;
    for (const [code, severity, count] of counts)
      if (count > 0) findings.push(finding(code, severity, [count], { step, evidence: { rows: count } }));

    const { apexMs, processingMs } = store.journal.totals(index);
    orgTime.apexMs += apexMs;
    orgTime.processingMs += processingMs;
    const share = Math.min(apexMs / processingMs, 1);
    if (share > NOTABLE_APEX_SHARE) {
      const costSeconds = toSeconds((share * processingMs) / Math.max(report.parallelism, 1));
      const evidence = { apexSeconds: toSeconds(apexMs), processingSeconds: toSeconds(processingMs) };
      findings.push(finding('APEX_TIME', 'warning', [percent(share)], { step, evidence, costSeconds }));
    }
    findings.push(...(await storedSkew(store, index)));
  }
  return { report, findings: byWeight(findings), timeline: pastTimeline(store.journal.timeline()), orgTime };
}

async function storedSkew(store: RunStore, index: number): Promise<Finding[]> {
  const stored = store.record.steps[index].rows;
  if (!stored) return [];
  const read = async (onRow: (cells: string[], line: number) => void): Promise<void> =>
    store.rowFile(stored).scan((cells, _, line) => onRow(cells, line));
  return (await skewInFile(store.record.plan.steps[index], { header: stored.header, read })).findings;
}
