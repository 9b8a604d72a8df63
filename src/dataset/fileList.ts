// A dataset's files lie in a folder of their own, beside a list that has one row for each record that has a file.

export const FILE_LIST = 'files.csv';
export const FILE_FOLDER = 'files';

export const FILE_COLUMNS = [
  ...(['Object', 'Key', 'Path', 'Title', 'FileName', 'ContentType', 'Description'] as const),
  ...(['RecordObject', 'RecordKey', 'ShareType', 'Visibility'] as const),
];

export type FileRow = Record<(typeof FILE_COLUMNS)[number], string>;
