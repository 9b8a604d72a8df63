import {
  checkbox,
  externalKey,
  field,
  lookup,
  owner,
  picklist,
  READ_ONLY,
  text,
  type FieldSpec,
  type ObjectSpec,
} from './spec.js';

const related = { locks: true, onDelete: 'cascade' } as const;

/** What Task and Event have for series, and for age. */
export const seriesFields = (object: string): FieldSpec[] => [
  checkbox('IsArchived', { ...READ_ONLY, label: 'Archived' }),
  checkbox('IsRecurrence', { updateable: false }),
  lookup('RecurrenceActivityId', object, { ...READ_ONLY, onDelete: 'cascade' }),
  picklist('RecurrenceType', ['RecursDaily'], { restricted: true }),
  object === 'Task' ? field('RecurrenceStartDateOnly', 'date') : field('RecurrenceStartDateTime', 'datetime'),
  field('RecurrenceEndDateOnly', 'date'),
];

const view = (keyPrefix: string, name: string): ObjectSpec => ({
  keyPrefix,
  access: 'view',
  fields: [lookup(name, 'Account', { ...READ_ONLY, onDelete: 'cascade' })],
});

export const ACTIVITY_OBJECTS: Record<string, ObjectSpec> = {
  Event: {
    keyPrefix: '00U',
    fields: [
      lookup('WhoId', ['Contact', 'Lead'], { label: 'Name ID', ...related }),
      lookup('WhatId', ['Account', 'Case', 'Opportunity'], { label: 'Related To ID', ...related }),
      field('Subject', 'combobox'),
      field('StartDateTime', 'datetime'),
      field('DurationInMinutes', 'int'),
      checkbox('IsChild', READ_ONLY),
      ...seriesFields('Event'),
      text('Recurrence2PatternText', 512, { updateable: false }),
      { ...owner(), label: 'Assigned To ID' },
      externalKey,
    ],
  },
  ActivityHistory: view('0v1', 'AccountId'),
  OpenActivity: view('0v2', 'AccountId'),
  NoteAndAttachment: view('0v3', 'ParentId'),
};
