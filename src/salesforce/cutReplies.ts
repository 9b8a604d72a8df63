import { LostReply } from '../model/errors.js';

const MOST_TRIES = 5;

let callsUnderWay = 0;

/** No call into sf's libraries can be aborted, and one that was given up on may keep the process for half an hour. */
export const hasCallsIntoSf = (): boolean => callsUnderWay > 0;

/**
 * For a call into sf's libraries that may ask the org something. When a reply breaks off, jsforce never settles the
 * call, and throws where nobody can catch it, which would end the process.
 */
export async function failingOnCutReply<T>(call: () => Promise<T>): Promise<T> {
  const { promise: uncaught, reject } = Promise.withResolvers<never>();
  const onUncaught = (error: Error): void =>
    reject(error.message === 'terminated' ? new LostReply("the org's reply broke off") : error);
  process.once('uncaughtException', onUncaught);
  callsUnderWay++;
  try {
    return await Promise.race([call(), uncaught]);
  } finally {
    callsUnderWay--;
    process.off('uncaughtException', onUncaught);
  }
}

export async function despiteCutReplies<T>(call: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await failingOnCutReply(call);
    } catch (error) {
      if (!(error instanceof LostReply) || tries === MOST_TRIES) throw error;
    }
  }
}
