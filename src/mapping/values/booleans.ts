// -1 is how Access writes true. The rest are what Excel and reports write in the commonest languages.
const TRUE = 'true 1 yes y t on x checked -1 1.0 ja wahr waar oui vrai sí si sì sim verdadero verdadeiro vero';
const FALSE = 'false 0 no n f off unchecked 0.0 nein nee falsch onwaar non faux não falso';

const WORDS = new Map([
  ...TRUE.split(' ').map((word) => [word, 'true'] as const),
  ...FALSE.split(' ').map((word) => [word, 'false'] as const),
]);

export const parseBoolean = (text: string): 'true' | 'false' | undefined =>
  WORDS.get(text) ?? WORDS.get(text.toLowerCase());
