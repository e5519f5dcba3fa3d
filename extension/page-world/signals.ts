// The names by which the page script and the scripts in the page's own world talk. The page can
// forge all of it, so it is only ever taken as the page's word about itself.

export const ASK_HANDLERS = 'sideclaw-ask-handlers';
/** Sent at each element that has one. */
export const HAS_HANDLER = 'sideclaw-has-handler';
export const ASK_CAPTIONS = 'sideclaw-ask-captions';
/** Its detail is the address of the captions. */
export const HAS_CAPTIONS = 'sideclaw-has-captions';
/** Names the symbol under which an element keeps the listeners that were seen being added. */
export const LISTENERS = 'sideclaw-listeners';
