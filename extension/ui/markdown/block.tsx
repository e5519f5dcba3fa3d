// Block-level Markdown as Preact nodes.
import type { MarkedToken, Token, Tokens } from 'marked';
import { type ComponentChildren, h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { t } from '../i18n';
import { CodeBlock } from './code-block';
import { Inline } from './inline';

export function blocks(tokens: Token[]): ComponentChildren {
  return (tokens as MarkedToken[]).map((token, index) => <Block key={index} token={token} />);
}

function Block({ token }: { token: MarkedToken }): ComponentChildren {
  return useMemo(() => draw(token), [token.type, token.raw]);
}

function draw(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'paragraph':
      return (
        <p dir="auto">
          <Inline text={token.text} />
        </p>
      );
    case 'text':
      return <Inline text={token.text} />;
    case 'heading':
      // A reply sits under the page's own heading, whatever level the model starts at.
      return (
        <h2 class={`level-${token.depth}`} dir="auto">
          <Inline text={token.text} />
        </h2>
      );
    case 'code':
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ''} />;
    case 'blockquote':
      return <blockquote>{blocks(token.tokens)}</blockquote>;
    case 'list':
      return token.ordered ? (
        <ol start={Number(token.start)}>{blocks(token.items)}</ol>
      ) : (
        <ul>{blocks(token.items)}</ul>
      );
    case 'list_item':
      return <li class={token.task ? 'task' : undefined}>{blocks(token.tokens)}</li>;
    case 'checkbox':
      return <input type="checkbox" disabled checked={token.checked} aria-label={t('taskDone')} />;
    case 'table':
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard.
        <div class="table" tabIndex={0}>
          <table>
            <thead>
              <Row cells={token.header} />
            </thead>
            <tbody>
              {token.rows.map((cells, index) => (
                <Row key={index} cells={cells} />
              ))}
            </tbody>
          </table>
        </div>
      );
    case 'hr':
      return <hr />;
    case 'html':
      return <p class="long-text">{token.raw.trim()}</p>;
    default:
      return null;
  }
}

function Row({ cells }: { cells: Tokens.TableCell[] }): VNode {
  const cell = ({ header, align, text }: Tokens.TableCell): ComponentChildren =>
    h(header ? 'th' : 'td', { class: align ?? undefined }, <Inline text={text} />);
  return useMemo(() => <tr>{cells.map(cell)}</tr>, [cells.map(({ align, text }) => `${align} ${text}`).join('\n')]);
}
