// Every word that the pages show. A key that the English locale lacks does not compile.
import type messages from '../public/_locales/en/messages.json';

export type MessageKey = keyof typeof messages;

export function t(key: MessageKey, ...substitutions: string[]): string {
  return chrome.i18n.getMessage(key, substitutions);
}

/** The language of the messages in use, which is not the browser's where we have no translation. */
export const language: string = t('language');
