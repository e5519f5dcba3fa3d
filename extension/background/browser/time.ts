// Waiting with a limit.

export const LATE = Symbol('late');

export async function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | typeof LATE> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    return await Promise.race([promise, new Promise<typeof LATE>(late => (timer = setTimeout(late, ms, LATE)))]);
  } finally {
    clearTimeout(timer);
  }
}
