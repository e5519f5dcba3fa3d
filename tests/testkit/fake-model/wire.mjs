// What the fake's dialects share.

export class Rejection extends Error {
  constructor(message, status = 400, code = undefined) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export function demand(condition, message, status, code) {
  if (!condition) throw new Rejection(message, status, code);
}

export function demandOnly(object, allowed) {
  const extra = Object.keys(object).find(name => !allowed.includes(name));
  demand(extra === undefined, `${extra}: Extra inputs are not permitted`);
}

export function demandToolName(name) {
  demand(typeof name === 'string' && /^[\w-]{1,64}$/.test(name), `The tool name "${name}" does not match the pattern.`);
}

export function readImage(mediaType, base64) {
  demand(/^image\/(png|jpeg|gif|webp)$/.test(mediaType), `Unsupported image type ${mediaType}.`);
  demand(base64 && Buffer.from(base64, 'base64').toString('base64') === base64, 'The image is not valid base64.');
  return { mediaType, base64 };
}

export const isObject = value => typeof value === 'object' && value !== null && !Array.isArray(value);

/** `{[name]: list}`, or nothing for an empty list. */
export const unlessEmpty = (name, list) => (list.length > 0 ? { [name]: list } : {});

export const argumentText = ({ args = {} }) => (typeof args === 'string' ? args : JSON.stringify(args));

/** Cuts text into a few stream fragments, between characters. */
export function fragments(text = '') {
  return text.match(new RegExp(`.{1,${Math.max(8, Math.ceil(text.length / 16))}}`, 'gsu')) ?? [];
}

export const USAGE = { input: 120, cached: 100, output: 7 };
