export const BAD_FLAGS_EXIT_CODE = 2;

/** How oclif starts the message of whatever a flag's parser throws. */
const PARSING = /^Parsing --(\S+)/;

/** oclif dims its list of what is wrong with the flags, and an error's control characters are shown as text. */
// eslint-disable-next-line no-control-regex
const DIMMING = /\x1b\[22?m/g;

/** Gives a bad value the exit code of bad flags. An org that is known but cannot be reached is no bad value. */
export function asBadFlag(error: Error): Error {
  if (error.message.includes('\x1b')) error.message = error.message.replace(DIMMING, '');
  const flag = PARSING.exec(error.message)?.[1];
  const isBad = flag !== undefined && (!flag.endsWith('-org') || error.name === 'NamedOrgNotFoundError');
  return isBad ? Object.assign(error, { oclif: { exit: BAD_FLAGS_EXIT_CODE } }) : error;
}
