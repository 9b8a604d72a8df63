// Someone at a terminal, who types commands and pastes the ones that are suggested.
import { expect } from 'chai';

/** Runs `sf bulkload ...`, checks its exit code, and gives what it printed, with the command that it suggests. */
export const userAt =
  (home, env = {}) =>
  async (command, exitCode = 0, more = {}) => {
    const { code, stdout, stderr } = await home.bulkload(command, { env: { ...env, ...more } });
    expect(code, `${command}\n${stdout}${stderr}`).to.equal(exitCode);
    return { text: stdout + stderr, next: /^Next: sf bulkload (.*)/m.exec(stdout)?.[1] };
  };

export function edit(home, name, before, after) {
  expect(home.read(name)).to.include(before);
  home.write(name, home.read(name).replace(before, after));
}
