// Keeps a site's cookies out of text that its scripts or its server wrote.
import type { Session } from './debugger';
import { LATE, within } from './time';

const COOKIES_MS = 2000;
/** A shorter value, such as `dark`, is an ordinary word unless it follows its cookie's name. */
const TOKEN_LENGTH = 16;

export async function cookieMask(session: Session, addresses: string[]): Promise<(text: string) => string> {
  const urls = [...new Set(addresses)].filter(address => address.startsWith('http'));
  type Jar = { cookies: { name: string; value: string }[] };
  const jar = urls.length ? await within(COOKIES_MS, session.send<Jar>('Network.getCookies', { urls })) : undefined;
  if (jar === LATE) throw new Error('it did not list the cookies that must be masked');
  const cookies = (jar?.cookies ?? []).filter(({ value }) => value);
  return text =>
    cookies.reduce((masked, { name, value }) => {
      const lead = value.length < TOKEN_LENGTH ? `${name}=` : '';
      return masked.replaceAll(lead + value, () => `${lead}****`);
    }, text);
}
