import type { OrgJobs } from '../analysis/orgJobs.js';
import { shortened } from '../model/text.js';
import type { RunReport } from '../run/report.js';
import { messages } from './messages.js';
import { orgName } from './orgName.js';
import { table } from './table.js';
import { WIDTH, widthOf } from './wrap.js';

const MOST_JOBS_SHOWN = 30;
const LEAST_LOAD_WIDTH = 12;

const header = (...names: string[]): string[] => names.map((name) => messages.getMessage(`column.${name}`));

export function runsText(runs: RunReport[]): string {
  if (runs.length === 0) return messages.getMessage('list.noRuns');
  const loadOf = ({ steps }: RunReport): string =>
    steps.length === 1 ? `${steps[0].operation} ${steps[0].name}` : steps.map(({ name }) => name).join(', ');
  const skipped = runs.some(({ rows }) => rows.skipped > 0) ? (['skipped'] as const) : [];
  const withLoadsOf = (width: number): string =>
    table(
      header('run', 'org', 'state', 'load', 'total', 'done', ...skipped),
      runs.map((run) => [
        run.runId,
        orgName(run.org.username),
        run.state,
        shortened(loadOf(run), width),
        ...(['total', 'succeeded', ...skipped] as const).map((name) => run.rows[name]),
      ]),
    );
  const narrowest = widthOf(withLoadsOf(LEAST_LOAD_WIDTH).split('\n')[0]);
  return withLoadsOf(LEAST_LOAD_WIDTH + Math.max(WIDTH - narrowest, 0));
}

export function jobsText({ jobs, allowances }: OrgJobs): string {
  const shown = jobs
    .slice(0, MOST_JOBS_SHOWN)
    .map((job) => [job.id, job.api, `${job.operation} ${job.object}`, job.state, job.runId ?? '']);
  const limits = Object.entries(allowances).flatMap(([name, allowance]) =>
    allowance ? [[messages.getMessage(`allowance.${name}`), allowance.remaining, allowance.max]] : [],
  );
  return [
    jobs.length === 0 ? messages.getMessage('list.noJobs') : table(header('job', 'api', 'load', 'state', 'run'), shown),
    ...(jobs.length > shown.length ? [messages.getMessage('list.moreJobs', [jobs.length - shown.length])] : []),
    limits.length === 0 ? messages.getMessage('list.noAllowances') : table(header('allowance', 'left', 'max'), limits),
  ].join('\n\n');
}
