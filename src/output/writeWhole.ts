import { OutputFile } from '../export/outputFile.js';

/** Writes all of `content` or nothing, and makes missing folders. */
export function writeWhole(path: string, content: string): void {
  const file = new OutputFile(path);
  try {
    file.write(content);
    file.complete();
  } finally {
    file.discard();
  }
}
