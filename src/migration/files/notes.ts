import type { MaskLevel } from '../../model/masks.js';
import { count } from '../../model/text.js';
import type { FileSummary } from './matchFiles.js';
import { messages } from './messages.js';

type Facts = { files?: FileSummary; mask?: MaskLevel };

const megabytes = (bytes: number): string =>
  bytes < 100 * 2 ** 20 ? (bytes / 2 ** 20).toFixed(1) : count(bytes / 2 ** 20);

export function fileNotes({ files }: Facts): string[] {
  if (!files) return [];
  const { found, toUpload, bytes, links, versions, storageLeftMb, versionsLeft } = files;
  return [
    messages.getMessage('note.files', [count(toUpload), count(found), megabytes(bytes), count(links)]),
    ...(storageLeftMb === undefined ? [] : [messages.getMessage('note.storage', [count(storageLeftMb)])]),
    ...(versionsLeft === undefined
      ? []
      : [messages.getMessage('note.versions', [count(versions), count(versionsLeft)])]),
  ];
}

export function fileRisks({ files, mask }: Facts): string[] {
  if (!files?.toUpload) return [];
  const { toUpload, bytes, versions, storageLeftMb = Infinity, versionsLeft = Infinity } = files;
  return [
    ...(mask === 'none' ? [] : [messages.getMessage('risk.unmasked', [count(toUpload)])]),
    ...(bytes / 2 ** 20 > storageLeftMb ? [messages.getMessage('risk.storage')] : []),
    ...(versions > versionsLeft ? [messages.getMessage('risk.versions')] : []),
  ];
}
