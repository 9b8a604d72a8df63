import { detached } from './detached.js';

/** For texts that recur. It starts afresh once it has `most` answers, and never keeps an undefined one. */
export function remembering<T>(most: number, answerTo: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let answer = known.get(text);
    if (answer !== undefined) return answer;
    const kept = detached(text);
    answer = answerTo(kept);
    if (known.size >= most) known.clear();
    if (answer !== undefined) known.set(kept, answer);
    return answer;
  };
}
