import type { OrgClient } from './client.js';

type FileObject = { content: string; size: string; marks: string[]; mostBytes: number };

/** The objects whose files can be uploaded one by one. `marks` tell apart records with the same content. */
export const FILE_OBJECTS: Record<string, FileObject> = {
  ContentVersion: {
    content: 'VersionData',
    size: 'ContentSize',
    marks: ['Title', 'ContentDocumentId'],
    mostBytes: 2 ** 31 - 1,
  },
  Attachment: { content: 'Body', size: 'BodyLength', marks: ['Name', 'ParentId'], mostBytes: 500 * 2 ** 20 },
};

export const contentPath = (client: OrgClient, object: string, id: string): string =>
  client.rest(`sobjects/${object}/${id}/${FILE_OBJECTS[object].content}`);
