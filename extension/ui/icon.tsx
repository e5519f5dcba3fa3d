// Line icons on a 20-unit grid, and the logo. They are decoration: the text beside them names things.
import type { VNode } from 'preact';

const RING = 'M10 2.75a7.25 7.25 0 1 0 0 14.5 7.25 7.25 0 0 0 0-14.5Z';
const SHEET = 'M11.5 2.75H6.5a2 2 0 0 0-2 2v10.5a2 2 0 0 0 2 2h7a2 2 0 0 0 2-2V6.75Z';

const PATHS = {
  alert: `${RING}M10 6.5v4M10 13.5v.01`,
  at: 'M13 10a3 3 0 1 0-6 0 3 3 0 0 0 6 0Zm0-3v4a2.1 2.1 0 0 0 4.25 0v-1a7.25 7.25 0 1 0-3.25 6',
  back: 'M16 10H4m5-5-5 5 5 5',
  bolt: 'M11 2.5 4.5 11.25h5L9 17.5l6.5-8.75h-5Z',
  camera:
    'M3 8a2 2 0 0 1 2-2h1.5l1-2h5l1 2H15a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2Zm9.5 2.75a2.5 2.5 0 1 0-5 0 2.5 2.5 0 0 0 5 0Z',
  check: 'm4.5 10.5 3.75 3.75L15.5 6',
  chevron: 'm8 5.5 4.5 4.5L8 14.5',
  clock: `${RING}M10 6v4l2.5 2`,
  close: 'm5.5 5.5 9 9m0-9-9 9',
  computer: 'M4 13V6a1.5 1.5 0 0 1 1.5-1.5h9A1.5 1.5 0 0 1 16 6v7M2 15.5h16',
  copy: 'M9 7h6a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V9a2 2 0 0 1 2-2Zm3.75-3A2 2 0 0 0 11 3H5a2 2 0 0 0-2 2v6a2 2 0 0 0 1 1.75',
  down: 'M10 4v12m-5-5 5 5 5-5',
  file: `${SHEET}M7.5 10.5h5m-5 3h3`,
  folder: 'M2.75 6a2 2 0 0 1 2-2H8l2 2.25h5.25a2 2 0 0 1 2 2V14a2 2 0 0 1-2 2H4.75a2 2 0 0 1-2-2Z',
  globe: `${RING}M3 10h14M10 2.75c-4 4-4 10.5 0 14.5 4-4 4-10.5 0-14.5Z`,
  info: `${RING}M10 9.5v4M10 6.5v.01`,
  key: 'M9.2 10.8a3.65 3.65 0 1 0-5.2 5.2 3.65 3.65 0 0 0 5.2-5.2Zm0 0L16 4m-2 2 2.5 2.5',
  keyboard:
    'M4.5 5h11a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2h-11a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2ZM7 12h6M6.5 8.5v.01m3.5 0v.01m3.5 0v.01',
  page: 'M5 3.5h10a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2v-9a2 2 0 0 1 2-2Zm-2 4h14',
  pencil: 'm3.5 16.5.750-3.5 9-9a1.95 1.95 0 0 1 2.75 2.75l-9 9Z',
  plan: 'M9.5 5.5h7m-7 4.5h7m-7 4.5h7M3.5 5.5l1 1 2-2M5 10v.01M5 14.5v.01',
  plus: 'M10 4v12M4 10h12',
  pointer: 'm4 4 4.5 12.5 2.25-5.75L16.5 8.5Z',
  quote: 'M4 4.5v11M8 6h8m-8 4h8m-8 4h5',
  send: 'M10 16V4m-5 5 5-5 5 5',
  settings:
    'M3 6.5h7m4.5 0H17m-14 7h2.5m4.5 0h7m-2.5-7a2.25 2.25 0 1 0-4.5 0 2.25 2.25 0 0 0 4.5 0Zm-4.5 7a2.25 2.25 0 1 0-4.5 0 2.25 2.25 0 0 0 4.5 0Z',
  shield: 'M10 2.75 4 5v4.75c0 3.5 2.5 6.25 6 7.5 3.5-1.25 6-4 6-7.5V5Zm-2.25 7.25 1.5 1.5 3-3.25',
  spark: 'M10 3c.5 4 3 6.5 7 7-4 .5-6.5 3-7 7-.5-4-3-6.5-7-7 4-.5 6.5-3 7-7Z',
  spinner: 'M10 3.5A6.5 6.5 0 1 1 3.5 10',
  stop: 'M7 5.5h6A1.5 1.5 0 0 1 14.5 7v6a1.5 1.5 0 0 1-1.5 1.5H7A1.5 1.5 0 0 1 5.5 13V7A1.5 1.5 0 0 1 7 5.5Z',
  table: 'M5 3.5h10a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2v-9a2 2 0 0 1 2-2ZM3 8h14M3 12.25h14M8 8v8.5',
  tabs: 'M4.5 7h7.5a2 2 0 0 1 2 2v5.5a2 2 0 0 1-2 2H4.5a2 2 0 0 1-2-2V9a2 2 0 0 1 2-2Zm2-3.5h8a3 3 0 0 1 3 3v6',
  trash: 'M3.5 5.5h13M8 5.5V3h4v2.5m-7 0 .6 9.75A1.75 1.75 0 0 0 7.35 17h5.3a1.75 1.75 0 0 0 1.75-1.75L15 5.5',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Logo({ size }: { size: number }): VNode {
  return <img class="logo" src="/icons/logo.svg" width={size} height={size} alt="" />;
}
