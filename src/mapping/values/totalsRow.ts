const LABEL =
  /^\s*(?:(?:grand )?totals?|sum|summe|gesamt(?:ergebnis|summe)?|ergebnis|totale|totaal|合計|合计)(?!\p{L})/iu;

/** The label alone proves nothing, since a company may be named Total. */
export const isTotalsLabel = (cell: string): boolean => LABEL.test(cell);

/** Tells whether a column's last number is the sum of those before it. */
export class RunningSum {
  private before = 0;
  private last = 0;
  private count = 0;
  private line = 0;

  public add(value: number, line: number): void {
    this.before += this.last;
    this.last = value;
    this.count++;
    this.line = line;
  }

  public hasTotalOn(line: number): boolean {
    // Each figure may have been rounded for display.
    const isSum = Math.abs(this.before - this.last) < Math.abs(this.last) * 1e-4;
    return this.line === line && this.count > 2 && isSum;
  }
}
