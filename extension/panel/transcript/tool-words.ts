// Tools in the user's words. A tool with no row here is shown under its own name.
import type { JsonValue, ToolCall } from '../../protocol.gen';
import { type MessageKey, t } from '../../ui/i18n';
import type { IconName } from '../../ui/icon';

const TOOLS = new Map<string, [icon: IconName, action: MessageKey, done: MessageKey]>([
  ['page_snapshot', ['page', 'toolSnapshot', 'toolSnapshotDone']],
  ['page_click', ['pointer', 'toolClick', 'toolClickDone']],
  ['page_type', ['keyboard', 'toolType', 'toolTypeDone']],
  ['page_navigate', ['globe', 'toolNavigate', 'toolNavigateDone']],
  ['page_screenshot', ['camera', 'toolScreenshot', 'toolScreenshotDone']],
  ['tabs_list', ['tabs', 'toolListTabs', 'toolListTabsDone']],
  ['tabs_create', ['tabs', 'toolOpenTab', 'toolOpenTabDone']],
  ['web_fetch', ['globe', 'toolFetch', 'toolFetchDone']],
  ['file_read', ['file', 'toolReadFile', 'toolReadFileDone']],
  ['file_write', ['pencil', 'toolWriteFile', 'toolWriteFileDone']],
  ['file_edit', ['pencil', 'toolEditFile', 'toolEditFileDone']],
  ['file_list', ['folder', 'toolListFiles', 'toolListFilesDone']],
  ['file_rename', ['file', 'toolRenameFile', 'toolRenameFileDone']],
  ['file_delete', ['trash', 'toolDeleteFile', 'toolDeleteFileDone']],
  ['propose_plan', ['plan', 'toolPlan', 'toolPlanDone']],
  ['tool_describe', ['info', 'toolDescribe', 'toolDescribeDone']],
]);

export function toolWords(name: string): { icon: IconName; action: string; done: string } {
  const [icon, action, done] = TOOLS.get(name) ?? ['bolt', 'toolOther', 'toolOtherDone'];
  const shown = name.slice(0, 80);
  return { icon, action: t(action, shown), done: t(done, shown) };
}

/** The tool that a call really runs. Arguments that are not JSON come back as the text they are. */
export function resolveCall(call: ToolCall): { name: string; payload: JsonValue } {
  try {
    const payload = JSON.parse(call.arguments);
    const dispatched = call.name === 'tool_call' && typeof payload?.name === 'string';
    return dispatched ? { name: payload.name, payload: payload.arguments ?? {} } : { name: call.name, payload };
  } catch {
    return { name: call.name, payload: call.arguments };
  }
}
