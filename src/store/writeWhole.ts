import { SfError } from '@salesforce/core';
import { OutputFile } from './outputFile.js';
import { words } from '../output/wording.js';

/** Writes all of `content` or nothing, and makes missing folders. An error names `flag`, which chose the path. */
export function writeWhole(path: string, content: string, flag: string): void {
  let file: OutputFile | undefined;
  try {
    file = new OutputFile(path);
    file.write(content);
    file.complete();
  } catch (error) {
    throw Object.assign(SfError.wrap(error), { actions: [words('writablePath', flag)] });
  } finally {
    file?.discard();
  }
}
