import { type ApiCall, type Measured, printTable, whole, type Workbench } from './workbench.ts';

/** Commands that take a second or so, where one run would mostly show noise. */
export const SHORT = { times: 9 };

export const INTERFACES = ['terminal', 'json', 'api'] as const;
export type Interface = (typeof INTERFACES)[number];

/** One piece of work, as each interface asks for it. A peer has no `call`. With several `times`, each figure is the median. */
export type Task = { command: string | string[]; call?: ApiCall; times?: number };

const median = (values: number[]): number => values.toSorted((one, other) => one - other)[values.length >> 1];

/** What commands cost the computer that runs them. */
export class CostTable {
  private readonly rows: string[][] = [];

  public constructor(private readonly via: Interface) {}

  public add(...row: string[]): void {
    this.rows.push(row);
    console.error(row.join('  '));
  }

  public async measure(bench: Workbench, name: string, { command, call, times = 1 }: Task): Promise<void> {
    if (this.via === 'api' && !call) return;
    const words = [...(typeof command === 'string' ? command.split(' ') : command)];
    if (this.via === 'json') words.push('--json');
    const runs: Measured[] = [];
    while (runs.length < times) runs.push(await (this.via === 'api' && call ? bench.api(call) : bench.sf(words)));
    this.add(
      `\`sf ${name}\``,
      median(runs.map(({ seconds }) => seconds)).toFixed(2),
      median(runs.map(({ cpuSeconds }) => cpuSeconds)).toFixed(2),
      whole(median(runs.map(({ peakMb }) => peakMb))),
    );
  }

  public print(): void {
    printTable([`Command, through ${this.via}`, 'Seconds', 'CPU s', 'Peak MB'], this.rows);
  }
}
