import { z } from 'zod';
import { MASK_LEVELS, STAND_IN_KINDS } from './masks.js';

export const datasetSchema = z.strictObject({
  // It becomes part of a file's name.
  id: z
    .string()
    .regex(/^[a-z0-9-]{1,64}$/)
    .describe('Names the record map. Give a copy that is to make records of its own another.'),
  mask: z.enum(MASK_LEVELS).optional().describe('How the export was masked.'),
  maskFingerprint: z.string().optional().describe('Tells which key masked it, and nothing about the key.'),
  masked: z
    .record(z.string(), z.enum(STAND_IN_KINDS))
    .optional()
    .describe('The kind of stand-in in each masked Object.Field.'),
  files: z.boolean().optional().describe('Loads the files and attachments that files.csv lists.'),
});

export type Dataset = z.infer<typeof datasetSchema>;
