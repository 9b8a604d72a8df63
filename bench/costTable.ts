import { type Measured, printTable, whole, type Workbench } from './workbench.ts';

/** Commands that take a second or so, where one run would mostly show noise. */
export const SHORT = { times: 9 };

const median = (values: number[]): number => values.toSorted((one, other) => one - other)[values.length >> 1];

/** What commands cost the computer that runs them. */
export class CostTable {
  private readonly rows: string[][] = [];
  private readonly extraWords: string[];

  public constructor({ json }: { json: boolean }) {
    this.extraWords = json ? ['--json'] : [];
  }

  public add(...row: string[]): void {
    this.rows.push(row);
    console.error(row.join('  '));
  }

  /** With several `times`, each figure is the median. */
  public async measure(bench: Workbench, name: string, command: string | string[], { times = 1 } = {}): Promise<void> {
    const words = [...(typeof command === 'string' ? command.split(' ') : command), ...this.extraWords];
    const runs = [];
    while (runs.length < times) runs.push(await bench.sf(words));
    this.addRuns(`sf ${name}`, runs);
  }

  public addRuns(name: string, runs: Measured[]): void {
    this.add(
      `\`${name}\``,
      median(runs.map(({ seconds }) => seconds)).toFixed(2),
      median(runs.map(({ cpuSeconds }) => cpuSeconds)).toFixed(2),
      whole(median(runs.map(({ peakMb }) => peakMb))),
    );
  }

  public print(): void {
    printTable(['Command', 'Seconds', 'CPU s', 'Peak MB'], this.rows);
  }
}
