// Starts a page, in the language of its messages.
import { render, type VNode } from 'preact';
import { language } from './i18n';

export function mount(title: string, page: VNode): void {
  document.documentElement.lang = language;
  document.title = title;
  render(page, document.body);
}
