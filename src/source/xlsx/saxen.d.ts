/** The part of saxen's API that is used. The package has no types of its own. */
declare module 'saxen' {
  export class Parser {
    public on(
      event: 'openTag',
      listener: (name: string, attributes: () => Partial<Record<string, string>>) => void,
    ): this;
    public on(event: 'closeTag' | 'text' | 'cdata' | 'attention', listener: (text: string) => void): this;
    public on(event: 'error' | 'warn', listener: (error: Error) => void): this;
    public write(xml: string): this;
    public end(): Error | null;
  }
  export function decode(text: string): string;
}
