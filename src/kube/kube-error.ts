/** The API server's `Status` object, as far as we read it. */
export interface Status {
  readonly code?: number;
  readonly message?: string;
  readonly details?: { readonly causes?: readonly StatusCause[] };
}

interface StatusCause {
  readonly reason?: string;
  readonly message?: string;
}

/** A refusal by the API server, in its own words. A request that got no answer fails with a plain `Error`. */
export class KubeError extends Error {
  override readonly name = "KubeError";
  readonly causes: readonly StatusCause[];

  constructor(
    readonly status: number,
    { message, details }: Status,
  ) {
    super(message || `The Kubernetes API server answered ${status}`);
    this.causes = details?.causes ?? [];
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeError {
  return error instanceof KubeError && statuses.includes(error.status);
}
