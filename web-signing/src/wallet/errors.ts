export const USER_REJECTED = 4001;
const UNAUTHORIZED = 4100;
const UNSUPPORTED_METHOD = 4200;
const PROMPT_ALREADY_OPEN = -32002;
/** A node's answer to a wallet that tries a transaction out. Wallets pass it on as it is, or as their error's `data`. */
const EXECUTION_REVERTED = 3;

/** A failure, in words for the person, at a point where our own code knows that nothing can have been sent. */
export class NothingSentError extends Error {}

export function isUserRejection(error: unknown): boolean {
  return codeOf(error) === USER_REJECTED;
}

/** Why nothing was sent, if the error's code promises that nothing was. Its wording proves nothing. */
export function whyUnsent(error: unknown): string | null {
  if (error instanceof NothingSentError) return error.message;
  const code = codeOf(error);
  if (code === UNAUTHORIZED) {
    return "Your wallet is locked, or not connected to this page, so nothing was sent. Unlock it and try again.";
  }
  if (code === UNSUPPORTED_METHOD) {
    return "Your wallet does not support this kind of request, so nothing was sent. Try another wallet app.";
  }
  const isRevert = [code, codeOf((error as { data?: unknown } | null)?.data)].includes(EXECUTION_REVERTED);
  return isRevert
    ? "Your wallet expects this to fail, so nothing was sent. The price may have moved: check the figures and try again."
    : null;
}

/** Words for a failure to connect or to sign a message, neither of which can move money. */
export function explainWalletError(error: unknown): Error {
  if (error instanceof NothingSentError) return error;
  if (isUserRejection(error)) return new Error("You cancelled the request in your wallet.");
  if (codeOf(error) === PROMPT_ALREADY_OPEN) {
    return new Error("Your wallet already has a request open. Answer it there, then try again.");
  }
  return new Error("Your wallet did not answer. Unlock it and try again.", { cause: error });
}

function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | null | undefined)?.code;
}
