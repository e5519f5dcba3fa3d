// Reads a video through its captions.
import { tidy } from './names';

/** Within the time that a frame has to answer. */
const LOAD_MS = 1000;
const PARAGRAPH_SECONDS = 30;

export interface Cue {
  seconds: number;
  text: string;
}

/** The track that shows, or else the one in the user's language, or else the first. */
export async function captionsOf(player: HTMLMediaElement): Promise<string> {
  const tracks = [...player.textTracks].filter(({ kind }) => kind === 'captions' || kind === 'subtitles');
  const track =
    tracks.find(({ mode }) => mode === 'showing') ??
    tracks.find(({ language }) => language.slice(0, 2) === navigator.language.slice(0, 2)) ??
    tracks[0];
  if (!track) return '';
  // A track that is off has no cues, and a hidden one is loaded but not drawn.
  const wasOff = track.mode === 'disabled';
  if (wasOff) track.mode = 'hidden';
  const source = [...player.querySelectorAll('track')].find(element => element.track === track);
  if (source && source.readyState < source.LOADED) {
    await new Promise(done => {
      for (const type of ['load', 'error']) source.addEventListener(type, done, { once: true });
      setTimeout(done, LOAD_MS);
    });
  }
  const cues = Array.from(track.cues ?? [], cue => ({
    seconds: cue.startTime,
    text: (cue as VTTCue).getCueAsHTML().textContent ?? '',
  }));
  if (wasOff && track.mode === 'hidden') track.mode = 'disabled';
  return cues.length ? transcript(cues) : '\n(The captions of this video have not loaded.)\n';
}

/** Paragraphs of half a minute, each with its time. */
export function transcript(cues: Cue[]): string {
  let text = '\n(captions)';
  let next = 0;
  for (const { seconds, text: words } of cues.filter(cue => cue.text.trim())) {
    if (seconds >= next) {
      text += `\n${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;
      next = seconds + PARAGRAPH_SECONDS;
    }
    text += ` ${tidy(words)}`;
  }
  return `${text}\n(end of captions)\n`;
}
