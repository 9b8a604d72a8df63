import { type OrgRefusal, ResumableStop } from '../../model/errors.js';
import { messages } from '../messages.js';

export const isTimeout = (batchMessage: string): boolean =>
  /time ?out|timed out|too long|time limit|tried more than|exceeded.*(retr|attempt)/i.test(batchMessage);

export const isBatchQuota = (text: string): boolean =>
  /ExceededQuota|ApiBatchItems|DailyBulkApi|LIMIT_?EXCEEDED.*batch/i.test(text);

/** The org could not read the batch at all, and would say the same again. */
export const isRejection = (batchMessage: string): boolean =>
  /^(InvalidBatch|ClientInputError|FeatureNotEnabled|InvalidEntity|InvalidUser)\b/.test(batchMessage) &&
  !isTimeout(batchMessage) &&
  !isBatchQuota(batchMessage) &&
  !/(?<![a-z])lock(?![a-z_])|LockFailure|UNABLE_TO_LOCK/i.test(batchMessage);

export const isUnsupportedObject = ({ errorCode, reason }: OrgRefusal): boolean =>
  /^INVALID_?ENTITY$/i.test(errorCode) || /not supported by the Bulk API/i.test(reason);

export const refusalToStop = (message: string): Error =>
  isBatchQuota(message)
    ? new ResumableStop(messages.createError('error.batchesUsedUp', [message]))
    : messages.createError('error.loadRefused', [message]);
