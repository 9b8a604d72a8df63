import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createHome } from '../test/support/harness.js';
import { install, installPlugin, type Installation } from './installation.ts';

export type Measured = { code: number; stdout: string; seconds: number; cpuSeconds: number; peakMb: number };

/** A method of the loader, and its arguments. A load's `source` is an org's alias. */
export type ApiCall = [method: string, ...args: object[]];

const CALL_API = `
import { Org } from '@salesforce/core';
import { createLoader } from 'sf-plugin-bulkload';
const connect = async (aliasOrUsername) => (await Org.create({ aliasOrUsername })).getConnection();
const [method, ...args] = JSON.parse(process.argv[2]);
if (args[0]?.source) args[0].source = await connect(args[0].source);
const loader = createLoader({ connection: await connect('org'), stateDir: process.env.SF_BULKLOAD_DIR });
const { state } = await loader[method](...args);
if (['partial', 'failed', 'stopped'].includes(state)) throw new Error('The run ended as ' + state);`;

let installation: Installation | undefined;

/** A temporary sf home with the plugin installed in the real `sf`, so that every contender starts the same way. */
export class Workbench {
  public readonly home = createHome((installation ??= install()).sf);

  public static async use<T>(work: (bench: Workbench) => Promise<T>): Promise<T> {
    const bench = new Workbench();
    try {
      return await work(bench);
    } finally {
      await bench.home.close();
    }
  }

  /** Adds a peer's plugin to `sf`, for the rest of this process. False if it does not install. */
  public addPlugin(name: string): boolean {
    try {
      installPlugin(installation as Installation, name);
      return true;
    } catch (error) {
      console.error(`${name} does not install: ${(error as Error).message}`);
      return false;
    }
  }

  public async sf(command: string | string[], expectedCodes = [0]): Promise<Measured> {
    return this.measured('sf', typeof command === 'string' ? command.split(' ') : command, expectedCodes);
  }

  /** Runs a script that makes one call of the public API, from beside the installed plugin. */
  public async api(call: ApiCall): Promise<Measured> {
    const script = join((installation as Installation).env.SF_DATA_DIR, 'callApi.mjs');
    writeFileSync(script, CALL_API);
    return this.measured('node', [script, JSON.stringify(call)], [0]);
  }

  private async measured(program: 'sf' | 'node', args: string[], expectedCodes: number[]): Promise<Measured> {
    const env = {
      ...installation?.env,
      // The tests share one, which users do not have.
      NODE_COMPILE_CACHE: undefined,
      BENCH_USAGE_FILE: this.home.path('usage.json'),
      NODE_OPTIONS: `--import ${new URL('reportUsage.js', import.meta.url).href}`,
    };
    const startedAt = performance.now();
    const { code, stdout, stderr } = await this.home[program](args, { env });
    const seconds = (performance.now() - startedAt) / 1000;
    if (code === null || !expectedCodes.includes(code))
      throw new Error(`${program} ${args.join(' ')} exited ${code}:\n${stdout.slice(-2000)}${stderr.slice(-2000)}`);
    const usage = JSON.parse(this.home.read('usage.json')) as NodeJS.ResourceUsage;
    return {
      code,
      stdout,
      seconds,
      cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
      peakMb: usage.maxRSS / 1024,
    };
  }

  public writeCsv(name: string, header: string, rows: Iterable<number>, lineOf: (row: number) => string): void {
    const file = openSync(this.home.path(name), 'w');
    let text = `${header}\n`;
    for (const row of rows) {
      text += `${lineOf(row)}\n`;
      if (text.length < 1 << 20) continue;
      writeFileSync(file, text);
      text = '';
    }
    writeFileSync(file, text);
    closeSync(file);
  }
}

export const range = (count: number): Uint32Array => new Uint32Array(count).map((_, index) => index);

export function printTable(header: string[], rows: string[][]): void {
  const widths = header.map((name, column) => Math.max(name.length, ...rows.map((row) => row[column].length)));
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  console.log(['', line(header), line(widths.map((width) => '-'.repeat(width))), ...rows.map(line), ''].join('\n'));
}

export const whole = (number: number): string => Math.round(number).toLocaleString('en-US');
