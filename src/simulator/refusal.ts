/** A request that the org turns down. Each API wraps the code and message in its own way. */
export class Refusal extends Error {
  public constructor(
    public readonly code: string,
    message: string,
    public readonly status = 400,
  ) {
    super(message);
  }
}

export const notFound = (): Refusal => new Refusal('NOT_FOUND', 'The requested resource does not exist', 404);

export function refuse(code: string, message: string, status?: number): never {
  throw new Refusal(code, message, status);
}
