import { createHash, type Hash } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { Messages, SfError } from '@salesforce/core';
import { digestOfFile } from './fileDigest.js';
import { KnownOutputs } from './knownOutputs.js';
import { OutputFile } from './outputFile.js';
import type { StateFolder } from './stateFolder.js';

Messages.importMessagesDirectoryFromMetaUrl(import.meta.url);
const messages = Messages.loadMessages('sf-plugin-bulkload', 'outputFiles');

const WRITE_CHARACTERS = 1 << 16;

/** Says whether the user's own work in these files may be lost. */
export type ConfirmReplace = (paths: string[]) => Promise<boolean>;

export type OutputOptions = {
  /** The flag that chose the path, for errors to name. */
  flag: string;
  mode?: number;
  /** Asked about a file that is there and is not known by its digest: whether it holds nobody's work all the same. */
  isUnedited?(path: string): boolean | Promise<boolean>;
};

/** One file of a set. */
export class Output {
  /** There is to be no file of this name, so one from an earlier command is removed. */
  public isDropped = false;
  private readonly before: string | undefined;
  private readonly file: OutputFile;
  private readonly hash: Hash = createHash('sha256');
  private waiting = '';

  public constructor(
    public readonly path: string,
    public readonly options: OutputOptions,
  ) {
    this.file = this.onDisk(() => new OutputFile(path, options.mode));
    this.before = versionOf(path);
  }

  public get digest(): string {
    return this.hash.copy().digest('hex');
  }

  public write(text: string): void {
    this.waiting += text;
    if (this.waiting.length >= WRITE_CHARACTERS) this.flush();
  }

  public writeBytes(bytes: Buffer): void {
    this.flush();
    this.hash.update(bytes);
    this.onDisk(() => this.file.write(bytes));
  }

  public finish(): void {
    this.flush();
    this.onDisk(() => this.file.finish());
  }

  public async wouldLoseWork(known: KnownOutputs): Promise<boolean> {
    if (!statSync(this.path, { throwIfNoEntry: false })?.size) return false;
    const digest = this.onDisk(() => digestOfFile(this.path));
    return digest !== this.digest && !known.isReplaceable(digest) && !(await this.options.isUnedited?.(this.path));
  }

  /** Before any file of the set is replaced, so that old and new ones do not mix. */
  public checkReplaceable(): void {
    this.onDisk(() => this.file.checkReplaceable());
    const now = versionOf(this.path);
    if (now !== undefined && now !== this.before && digestOfFile(this.path) !== this.digest)
      throw messages.createError('error.outputChanged', [this.path], [this.options.flag]);
  }

  public putInPlace(): void {
    this.onDisk(() => (this.isDropped ? rmSync(this.path, { force: true }) : this.file.complete()));
  }

  public discard(): void {
    this.file.discard();
  }

  private flush(): void {
    if (this.waiting === '') return;
    const bytes = Buffer.from(this.waiting);
    this.waiting = '';
    this.writeBytes(bytes);
  }

  private onDisk<T>(act: () => T): T {
    try {
      return act();
    } catch (error) {
      const actions = [messages.getMessage('action.writablePath', [this.options.flag])];
      throw Object.assign(SfError.wrap(error), { actions });
    }
  }
}

export type OpenOutput = (path: string, options: OutputOptions) => Output;

/**
 * Writes the files that `fill` opens, and gives them their names together once all are whole. If that would lose
 * somebody's edits and `confirm` does not agree, or another command has written one meanwhile, none is touched.
 */
export async function writeOutputs<T>(
  state: StateFolder,
  fill: (open: OpenOutput) => T | Promise<T>,
  confirm?: ConfirmReplace,
): Promise<T> {
  const known = new KnownOutputs(state);
  const outputs: Output[] = [];
  const discard = (): void => outputs.forEach((output) => output.discard());
  process.once('exit', discard);
  try {
    const result = await fill((path, options) => outputs[outputs.push(new Output(path, options)) - 1]);
    const edited: Output[] = [];
    for (const output of outputs) {
      output.finish();
      if (await output.wouldLoseWork(known)) edited.push(output);
    }
    const paths = edited.map(({ path }) => path);
    if (edited.length > 0 && !(await confirm?.(paths)))
      throw messages.createError('error.editedOutput', [paths.join(', ')], [edited[0].options.flag]).setData({ paths });
    if (outputs.length > 0) putInPlace(outputs, known);
    return result;
  } finally {
    process.off('exit', discard);
    discard();
  }
}

function putInPlace(outputs: Output[], known: KnownOutputs): void {
  const digests = outputs.filter(({ isDropped }) => !isDropped).map(({ digest }) => digest);
  // Marked first, so that the files which are in place stay replaceable if a later one cannot be.
  known.markReplaceable(digests);
  known.exclusively(() => {
    for (const output of outputs) output.checkReplaceable();
    for (const output of outputs) output.putInPlace();
  });
}

function versionOf(path: string): string | undefined {
  const found = statSync(path, { throwIfNoEntry: false, bigint: true });
  return found && `${found.ino} ${found.size} ${found.mtimeNs}`;
}
