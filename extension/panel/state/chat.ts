// One chat as the panel draws it, built from the host's events. It does no I/O.
import type { AssistantMessage, Body, ChatEvent, Entry, RunState, ToolResult } from '../../protocol.gen';

/** A reply keeps the results of its own calls, because some models use the same call ids in every turn. */
export type ReplyRow = { id: number; type: 'assistant'; results: ToolResult[] } & Pick<
  AssistantMessage,
  'blocks' | 'finish'
>;
export type Row = ReplyRow | ({ id: number } & Extract<Body, { type: 'user' | 'approval' | 'notice' }>);

export class Chat {
  /** A row that changes is replaced, so an unchanged one need not be drawn again. */
  readonly rows: Row[] = [];
  lastId = 0;
  queued: string[] = [];
  run: RunState | null = null;
  replayed = false;

  /** `name` is `null` until the first message is sent. */
  constructor(readonly name: string | null) {}

  apply(event: ChatEvent): void {
    switch (event.type) {
      case 'replay':
        for (const entry of event.entries) this.#add(entry);
        this.queued = event.queued;
        this.run = event.run;
        this.replayed = true;
        return;
      case 'entry':
        this.#add(event.entry);
        return;
      case 'queued':
        this.queued = event.queued;
        return;
      case 'runStarted':
        this.run = { text: '', reasoning: '', progress: null, tools: [], approvals: [] };
        return;
      case 'runEnded':
        this.run = null;
        return;
    }
    const { run } = this;
    if (!run) return;
    if (event.type === 'progress') run.progress = event.progress;
    else if (event.type === 'toolStarted') run.tools.push(event.tool);
    else if (event.type === 'approvalNeeded') run.approvals.push(event.approval);
    else {
      run[event.type] += event.text;
      run.progress = null;
    }
  }

  #add({ id, body }: Entry): void {
    // Panels share a connection, so entries can come twice, or ahead of this panel's own replay.
    if (id !== this.lastId + 1) return;
    this.lastId = id;
    if (body.type === 'assistant') {
      this.rows.push({ id, ...body, results: [] });
    } else if (body.type === 'toolResult') {
      const index = this.rows.findLastIndex(row => row.type === 'assistant');
      const reply = this.rows[index] as ReplyRow;
      this.rows[index] = { ...reply, results: [...reply.results, body] };
    } else if (body.type === 'user' || body.type === 'approval' || body.type === 'notice') {
      this.rows.push({ id, ...body });
    }
    if (this.run) settle(this.run, body);
  }
}

/** Drops from a run what an entry now holds. */
function settle(run: RunState, body: Body): void {
  run.progress = null;
  if (body.type === 'assistant') {
    run.text = '';
    run.reasoning = '';
  } else if (body.type === 'toolResult') {
    run.tools = run.tools.filter(tool => tool.callId !== body.callId);
    run.approvals = run.approvals.filter(approval => approval.callId !== body.callId);
  } else if (body.type === 'approval') {
    run.approvals = run.approvals.filter(approval => approval.id !== body.approval.id);
  }
}
