export const BAD_FLAGS_EXIT_CODE = 2;

/** How oclif starts the message of whatever a flag's parser throws. */
const PARSING = /^Parsing --(\S+)/;

/** Gives a bad value the exit code of bad flags. An org that is known but cannot be reached is no bad value. */
export function asBadFlag(error: Error): Error {
  const flag = PARSING.exec(error.message)?.[1];
  const isBad = flag !== undefined && (!flag.endsWith('-org') || error.name === 'NamedOrgNotFoundError');
  return isBad ? Object.assign(error, { oclif: { exit: BAD_FLAGS_EXIT_CODE } }) : error;
}
