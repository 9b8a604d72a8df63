export type Example = { text: string; line: number };

/** What a value means in each of a column's possible formats: undefined in one that it does not fit. */
export type Readings = ReadonlyArray<string | undefined>;

/** The meaning in `format`, or with no format, the one that all fitting formats agree on. Null where they differ. */
export function meaningOf(readings: Readings, format: number): string | undefined | null {
  if (format >= 0) return readings[format];
  const first = readings.find((reading) => reading !== undefined);
  return readings.every((reading) => reading === undefined || reading === first) ? first : null;
}

export type Verdict<Format> =
  /** Undefined when the values read the same in every format that fits. */
  | { kind: 'settled'; format: Format | undefined }
  | { kind: 'ambiguous'; formats: Format[]; example: Example; meanings: string[] }
  | { kind: 'mixed'; formats: Format[]; examples: Example[] };

/** Narrows down a column's format from its values. A value that fits no format is a bad cell, and no evidence. */
export class Evidence<Format> {
  /** For each format, the first value that does not fit it, and how many formats that value ruled out. */
  private readonly against: Array<(Example & { ruledOut: number }) | undefined>;
  /** For each pair of formats, the first value that they read differently. */
  private readonly disputes = new Map<number, Example & { readings: Readings }>();

  public constructor(private readonly formats: readonly Format[]) {
    this.against = formats.map(() => undefined);
  }

  public add(readings: Readings, text: string, line: number): void {
    if (readings.every((reading) => reading === readings[0])) return;
    for (let one = 0; one < readings.length; one++) {
      if (readings[one] === undefined) {
        const ruledOut = readings.filter((reading) => reading === undefined).length;
        if (ruledOut > (this.against[one]?.ruledOut ?? 0)) this.against[one] = { text, line, ruledOut };
      }
      for (let other = one + 1; other < readings.length; other++) {
        const pair = (1 << one) | (1 << other);
        if (readings[one] !== readings[other] && !this.disputes.has(pair))
          this.disputes.set(pair, { text, line, readings });
      }
    }
  }

  public verdict(): Verdict<Format> {
    const fitting = [...this.formats.keys()].filter((index) => !this.against[index]);
    if (fitting.length === 0) {
      const examples = new Map(this.against.flatMap((example) => (example ? [[example.line, example]] : [])));
      return {
        kind: 'mixed',
        formats: [...this.formats],
        examples: [...examples.values()].sort((one, other) => one.line - other.line),
      };
    }
    const mask = fitting.reduce((bits, index) => bits | (1 << index), 0);
    const example = [...this.disputes].find(([pair]) => (pair & mask) === pair)?.[1];
    const formats = fitting.map((index) => this.formats[index]);
    if (!example) return { kind: 'settled', format: formats.length === 1 ? formats[0] : undefined };
    return {
      kind: 'ambiguous',
      formats,
      example,
      meanings: [...new Set(fitting.map((index) => example.readings[index] ?? ''))],
    };
  }
}
